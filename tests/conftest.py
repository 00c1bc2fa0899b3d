import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real public files."""
    if not os.environ.get("GEOMODELER_TEST_DATA"):
        pytest.skip("GEOMODELER_TEST_DATA is not set")
    return Path(os.environ["GEOMODELER_TEST_DATA"])
