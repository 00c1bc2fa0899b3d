import pytest

from geomodeler_engines.project import Project
from tests import toy_engine


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    toy_engine.register(monkeypatch.setattr)


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "field") as project:
        yield project
