"""Icons, colour tables, presets and trained weights."""
