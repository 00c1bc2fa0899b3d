"""Measures how long the event loop keeps the user waiting."""

import time

from PySide6.QtCore import QObject, Qt, QTimer

_TICK_MS = 5


class StallMeter(QObject):
    """``longest`` is the longest gap in seconds between ticks of a fast timer, beyond the timer's own interval."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.restart()

    def restart(self) -> None:
        self.longest, self._last = 0.0, time.perf_counter()
        self._timer.start()

    def stop(self) -> float:
        self._tick()
        self._timer.stop()
        return self.longest

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last - _TICK_MS / 1000), now
