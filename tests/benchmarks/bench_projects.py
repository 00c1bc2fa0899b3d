"""Large projects in the window: how long opening and changing one keeps the user waiting. It needs a display."""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QTimer

from geomodeler_app.panels.base import PanelTabs
from geomodeler_app.window.stalls import StallMeter
from geomodeler_engines.core import BoxGrid, Context, Log, Property, Surface, Well, facies_table
from geomodeler_engines.project import Project, Ref
from geomodeler_engines.runner import perform
from tests.benchmarks.harness import Figure
from tests.session import open_window, settle

ITEMS = 2000
GRID = BoxGrid((4, 12, 12), (50.0, 50.0, 2.0), (0.0, 0.0, 2000.0))


def _well(number):
    porosity = Log("PHIT", np.linspace(1990, 2020, 30), np.full(30, 0.2), "v/v", "PHIT")
    return Well(f"W-{number}", (porosity,), head=(number % 40 * 15.0, number // 40 * 12.0))


def fill(project, wells, surfaces, runs):
    """Wells, surfaces and runs, and then imported properties up to the count."""
    rng = np.random.default_rng(0)
    project.add("Grid", GRID)
    facies = project.add(
        "Facies", Property("Facies", GRID, rng.integers(0, 2, GRID.shape), facies=facies_table([0, 1]))
    )
    for number in range(wells):
        project.add(f"W-{number}", _well(number))
    for number in range(surfaces):
        project.add(f"Top {number}", Surface("Top", np.full((1, 2, 2), 2000.0 + number), BoxGrid((1, 2, 2))))
    for seed in range(runs):
        run = project.start_run(
            "petrophysics",
            {"facies": Ref(facies.id)},
            {"porosity": {0: 0.05, 1: 0.25}, "permeability": {0: 0.1, 1: 500}},
            seed,
        )
        perform(project, run.id, Context())
    for number in range(ITEMS - len(project.entries())):
        project.add(f"PORO {number}", Property("PORO", GRID, rng.random(GRID.shape)).measuring("PHIT"))
    project.remember("window", {"shown": [facies.id]})


def longest_stalls(window, act):
    """In ms by the clock, and in the CPU time of the window's own thread, which other programs do not lengthen."""
    meter, marks = StallMeter(), [time.thread_time()]
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: marks.append(time.thread_time()))
    timer.start()
    act()
    settle(window)
    timer.stop()
    return 1000 * meter.stop(), 1000 * np.diff(marks).max()


def _openings(window):
    for title, dock in window.panel_docks.items():
        yield partial(window.steps.open, title)
        if isinstance(tabs := dock.content(), PanelTabs):
            yield from (partial(tabs.setCurrentIndex, place) for place in range(1, tabs.count()))


def figures():
    mixes = {"of all kinds": (40, 200, 500), "that are nearly all wells": (1990, 0, 0)}
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch) / "small", Path(scratch) / "large"
        with Project.create(small) as project:
            project.remember("window", {"shown": [project.add("Grid", GRID).id]})
        for name, mix in mixes.items():
            with Project.create(large, durable=False) as project:
                fill(project, *mix)
            with open_window(small) as window:
                acts = {
                    "Open": lambda: window.projects.open(large),
                    "Add a well to": lambda: window.state.project.add("New", _well(ITEMS)),
                }
                for verb, act in acts.items():
                    clock, own = longest_stalls(window, act)
                    yield Figure(f"{verb} a project of 2,000 items {name}, longest stall", clock, "ms", "under 100")
                    yield Figure("The same in CPU time of the window's thread", own, "ms", "under 100")
            shutil.rmtree(large)
        with open_window(small) as window:
            clock, own = np.max([longest_stalls(window, act) for act in _openings(window)], axis=0)
            yield Figure(
                "Open each panel and each of its tabs for the first time, longest stall", clock, "ms", "under 100"
            )
            yield Figure("The same in CPU time of the window's thread", own, "ms", "under 100")
