"""The window and the command line of the Geomodeler workbench."""

import os

# Work is spread over realizations and folds. OpenBLAS's own threads would only compete with those and with the window.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
