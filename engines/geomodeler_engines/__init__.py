"""Numerics and files of the Geomodeler workbench. Nothing here imports Qt."""
