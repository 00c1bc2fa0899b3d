"""Window tests run on an Xvfb display of their own, with settings and logs in a temporary folder.

Each test fails if it leaves a thread running or a window open.
"""

import os
import shutil
import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

from geomodeler_app.state import State
from geomodeler_app.window.application import GarbageCollector, keep_settings_in, prepare_application
from geomodeler_engines.project import Project
from tests.app.driver import Driver


@pytest.fixture(scope="session")
def display():
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        yield
        return
    reader, writer = os.pipe()
    # Qt aborts if its server goes first, so the server ends by itself some seconds after its last client.
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate", "9"]
    subprocess.Popen(command, pass_fds=[writer], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(writer)
    with os.fdopen(reader) as announced, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{announced.readline().strip()}")
        patch.setenv("QT_QPA_PLATFORM", "xcb")
        yield


@pytest.fixture(scope="session")
def qapp(display):
    application = prepare_application()
    application.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    return application


@pytest.fixture(autouse=True)
def _isolated(qapp, tmp_path, monkeypatch):
    keep_settings_in(tmp_path / "settings")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    collector, threads = GarbageCollector(qapp), set(threading.enumerate())
    collector.start()
    yield
    collector.stop()
    collector.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [each for each in set(threading.enumerate()) - threads if not each.daemon], "a thread is still running"
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()], "a window is still open"


@pytest.fixture
def state(qapp, tmp_path):
    """A State with an empty project."""
    state = State()
    state.set_project(Project.create(tmp_path / "project", durable=False))
    yield state
    state.jobs.close()
    state.set_project(None)


@pytest.fixture
def drive(qtbot, state):
    """Clicks, types and waits as a user does."""
    driver = Driver(qtbot, state)
    yield driver
    driver.close()


@pytest.fixture
def window(drive, state):
    """The main window at 1366 x 768, on the project of ``state``."""
    from geomodeler_app.window.main import MainWindow

    return drive.open(MainWindow(state), 1366, 768)
