"""The real window outside pytest, for benchmarks and screenshots. It needs a display, such as xvfb-run's."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer

from geomodeler_app.state import State
from geomodeler_app.window.application import GarbageCollector, keep_settings_in, prepare_application
from geomodeler_app.window.main import MainWindow
from geomodeler_engines.project import Project


@contextmanager
def open_window(folder):
    """The window at 1366 x 768 on a project, with none of the user's layout and preferences."""
    prepare_application()
    with tempfile.TemporaryDirectory() as settings:
        keep_settings_in(Path(settings))
        state = State()
        collector, window = GarbageCollector(state), MainWindow(state)
        collector.start()
        window.resize(1366, 768)
        window.show()
        state.set_project(Project.open(folder))
        settle(window)
        try:
            yield window
        finally:
            window.close()
            window.deleteLater()
            collector.stop()


def settle(window, calm_turns=15):
    """Run the event loop until no job has run for some turns of 20 ms."""
    loop, calm = QEventLoop(), 0
    while calm < calm_turns:
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        calm = calm + 1 if window.state.idle else 0
