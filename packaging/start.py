"""The bundle's entry point."""

from multiprocessing import freeze_support

from geomodeler_app.cli import main

freeze_support()
main()
