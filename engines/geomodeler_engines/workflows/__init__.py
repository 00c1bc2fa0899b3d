"""Jobs that chain several runs of a project."""
