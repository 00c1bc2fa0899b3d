"""Plays the lobes of a realization in the order in which they were laid."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from geomodeler_engines.core import NO_FACIES, Property, facies_table
from geomodeler_engines.project import Project, Ref

from ...jobs import Latest
from ...state import State
from ...widgets.basics import Label, button, row

FRAME_MILLISECONDS = 80
STEPS = 100
# Every lobe has a muddy top, so quality would hide their outlines. They take a few colours in turn instead.
TURN = 12
COLOURS = facies_table(range(1, TURN + 1), {n: f"Lobes {n}, {n + TURN}, …" for n in range(1, TURN + 1)})


class Frame(NamedTuple):
    model: Property
    laid: int
    lobes: int


class StackPlayer(QWidget):
    """``source`` gives the lobe numbers to play. The slider is the share of the lobes laid."""

    def __init__(self, state: State, source: Callable[[], Ref | None]) -> None:
        super().__init__()
        self._state, self._source = state, source
        self.button = button("Stack up", self._toggle, "play")
        self.slider, self.count = QSlider(Qt.Orientation.Horizontal), Label(role="muted", wrap=False)
        self.slider.setAccessibleName("Lobes laid")
        self.slider.setRange(1, STEPS)
        self.slider.setValue(STEPS)
        self.slider.valueChanged.connect(self._request_frame)
        self._frames = Latest(self, state.jobs, finish=True)
        self._clock = QTimer(self, interval=FRAME_MILLISECONDS)
        self._clock.timeout.connect(self._tick)
        self.setLayout(row(self.button, self.slider, self.count))
        state.shown_changed.connect(self._yield_display)

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    def rewind(self) -> None:
        """Back to the finished model, without drawing it."""
        self._pause()
        self._frames.cancel()
        self.slider.blockSignals(True)
        self.slider.setValue(STEPS)
        self.slider.blockSignals(False)
        self.count.setText("")

    def _toggle(self) -> None:
        if self.playing:
            self._pause()
            return
        if self.slider.value() == STEPS:
            self.slider.setValue(1)
        self.button.setText("Pause")
        self._clock.start()

    def _pause(self) -> None:
        self._clock.stop()
        self.button.setText("Stack up")

    def _yield_display(self) -> None:
        """Stop as soon as the user looks at something else."""
        if self._state.shown is None or self._state.shown.entry is not None:
            self.rewind()

    def _tick(self) -> None:
        if self.slider.value() == STEPS:
            self._pause()
        elif not self._frames.busy:
            self.slider.setValue(self.slider.value() + 1)

    def _request_frame(self, step: int) -> None:
        if ref := self._source():
            project = self._state.project
            self._frames.request(lambda context: _frame(project, ref, step / STEPS), self._show, self._state.say)

    def _show(self, frame: Frame) -> None:
        self.count.setText(f"{frame.laid} of {frame.lobes}")
        self._state.show_item("Lobes stacking up", frame.model)


def _frame(project: Project, ref: Ref, share: float) -> Frame:
    """The cells that the oldest lobes fill."""
    numbers = project.load(ref)
    lobe = np.nan_to_num(numbers.values).astype(np.int32)
    laid = max(round(share * int(lobe.max())), 1)
    codes = np.where((lobe > 0) & (lobe <= laid), (lobe - 1) % TURN + 1, NO_FACIES)
    return Frame(Property("Lobe", numbers.grid, codes, facies=COLOURS), laid, int(lobe.max()))
