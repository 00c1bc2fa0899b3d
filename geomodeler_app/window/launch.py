"""Opens the window and runs it until the user quits."""

import signal
from pathlib import Path

from ..state import State
from .application import GarbageCollector, prepare_application
from .log_file import report_uncaught, start_log
from .main import MainWindow
from .warm_up import WarmUp


def launch(project: Path | None) -> int:
    start_log()
    application = prepare_application()
    state = State()
    collector = GarbageCollector(state)
    collector.start()
    state.jobs.report_python_warnings()
    report_uncaught(state.complain)
    window = MainWindow(state)
    warm_up = WarmUp(state, window)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.exit())
    window.show()
    if project is not None and project.is_dir():
        window.projects.open(project)
    elif project is not None:
        window.take_paths([project])
    status = application.exec()
    warm_up.stop()
    window.close()
    return status
