"""The large displays in the centre of the window."""
