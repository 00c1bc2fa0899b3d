"""The log file, which takes every traceback so that none reaches the screen."""

import faulthandler
import logging
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from platformdirs import user_log_path

from geomodeler_engines.core import InputError, explain

log = logging.getLogger("geomodeler_app")


def log_path() -> Path:
    return user_log_path("geomodeler", appauthor=False) / "geomodeler.log"


def start_log() -> None:
    """Without a folder to write in, the log goes to standard error instead."""
    handler: logging.Handler
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=2_000_000, backupCount=1, encoding="utf-8")
        faulthandler.enable(log_path().with_name("crash.log").open("a"))
    except OSError:
        handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    logging.getLogger().addHandler(handler)
    log.setLevel(logging.INFO)


def report_uncaught(complain: Callable[[str], None]) -> None:
    """Log an error that escapes from the window's own code, and tell the user in one line."""

    def report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        log.error("Uncaught error", exc_info=(kind, error, traceback))
        complain(explain(error) + ("" if isinstance(error, InputError) else " Help > Log file has the details."))

    sys.excepthook = report
