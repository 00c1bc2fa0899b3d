"""What a ``bench_<area>.py`` module is made of.

A module may define ``cases()``, which yields each Case to be timed through Python, the command line and the window,
and ``figures()``, which yields any other Figure: a quality score, a peer's time, the speed of a reader.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Case:
    """An engine on items. ``size`` describes the input, such as "250 x 250, 10 realizations"."""

    engine: str
    size: str
    inputs: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)


class Figure(NamedTuple):
    what: str
    value: float
    unit: str = ""
    target: str = ""


class Unavailable(Exception):
    """The real files or a peer are not at hand; the rest of the module's figures are skipped."""


def data() -> Path:
    """The folder of real public files."""
    if not os.environ.get("GEOMODELER_TEST_DATA"):
        raise Unavailable("GEOMODELER_TEST_DATA is not set")
    return Path(os.environ["GEOMODELER_TEST_DATA"])


def tool(name: str):
    """An independent scorer or peer driver from the folder ``tools`` beside the real files."""
    sys.dont_write_bytecode = True
    sys.path.append(str(data().parent / "tools"))
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Unavailable(str(error)) from error


def seconds(work: Callable[[], object], clock=time.perf_counter, repeats: int = 1) -> float:
    """The shortest of ``repeats`` timings; pass ``time.process_time`` for CPU seconds."""

    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(repeats))
