"""The dockable panels, one per job."""
