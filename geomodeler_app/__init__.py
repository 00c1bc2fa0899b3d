"""The window and the command line of the Geomodeler workbench."""
