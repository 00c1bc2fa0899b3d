"""Work off the GUI thread. This module alone owns QThreads; every callback it makes is on the GUI thread."""

import logging
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from threading import Event
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QObject, QThread, QTimer, Signal
from shiboken6 import isValid

from geomodeler_engines.core import Cancelled, Context, InputError, explain
from geomodeler_engines.core.context import Caution, News, Preview, Progress

Work = Callable[[Context], Any]
Status = Literal["running", "stopping", "done", "failed", "cancelled"]

NEWS_INTERVAL_MS = 50
log = logging.getLogger(__name__)
T = TypeVar("T")


def usual_workers() -> int:
    """All cores but one, which is left to the window."""
    return max(1, QThread.idealThreadCount() - 1)


def in_turn(items: Iterable[T]) -> Iterator[T]:
    """Lets the GUI thread run between them. It can wait long for the GIL behind a loop of short NumPy calls."""
    for item in items:
        time.sleep(2e-4)
        yield item


class _Worker(QThread):
    """Runs one piece of work and keeps only its latest news, so that no flood of it can stall the window."""

    def __init__(self, work: Work, workers: int) -> None:
        super().__init__()
        self.work: Work | None = work
        self.context = Context(self._hear, Event(), workers)
        self.progress = Progress(0.0)
        self.cautions: list[str] = []
        self.previews: dict[str, Any] = {}
        self.result: Any = None
        self.error: BaseException | None = None

    def _hear(self, news: News) -> None:
        match news:
            case Progress():
                self.progress = news
            case Caution() if news.message not in self.cautions:
                self.cautions.append(news.message)
            case Preview():
                self.previews[news.name] = news.item

    def run(self) -> None:
        work, self.work = self.work, None
        assert work is not None
        try:
            self.result = work(self.context)
        except Exception as error:
            if not isinstance(error, InputError | Cancelled):
                log.exception("Work failed")
            # The traceback's frames would keep the work's arrays alive.
            self.error = error.with_traceback(None)


class Job(QObject):
    """One piece of work. ``succeeded`` carries its result and ``failed`` a message; ``ended`` always follows."""

    changed = Signal()
    previewed = Signal(str, object)
    succeeded = Signal(object)
    failed = Signal(str)
    ended = Signal()

    def __init__(self, title: str, work: Work, workers: int) -> None:
        super().__init__()
        self.title = title
        self.status: Status = "running"
        self.fraction = 0.0
        self.message = ""
        self.warnings: list[str] = []
        self.error: BaseException | None = None
        self.elapsed = 0.0
        self._started = time.monotonic()
        self._worker = _Worker(work, workers)
        self._worker.finished.connect(self._finish)

    @property
    def active(self) -> bool:
        return self.status in ("running", "stopping")

    @property
    def time_left(self) -> float | None:
        """Seconds to go at the rate so far, once there is enough progress to judge by."""
        if self.status != "running" or self.fraction < 0.03 or self.elapsed < 1:
            return None
        return self.elapsed * (1 - self.fraction) / self.fraction

    def cancel(self) -> None:
        if self.status == "running":
            self.status = "stopping"
            self._worker.context.cancelled.set()
            self.changed.emit()

    def rename(self, title: str) -> None:
        if title != self.title:
            self.title = title
            self.changed.emit()

    def _relay_news(self) -> None:
        worker = self._worker
        self.elapsed = time.monotonic() - self._started
        self.fraction, self.message = worker.progress.fraction, worker.progress.message
        for message in worker.cautions[len(self.warnings) :]:
            log.warning("%s: %s", self.title, message)
            self.warnings.append(message)
        for name in list(worker.previews):
            self.previewed.emit(name, worker.previews.pop(name))
        self.changed.emit()

    def _finish(self) -> None:
        if not self.active:
            return
        self._worker.wait()
        self._relay_news()
        result, self._worker.result, self.error = self._worker.result, None, self._worker.error
        if isinstance(self.error, Cancelled):
            self.status = "cancelled"
        elif self.error is not None:
            self.status, self.message = "failed", explain(self.error)
            self.failed.emit(self.message)
        else:
            self.status, self.fraction = "done", 1.0
            self.succeeded.emit(result)
        self.changed.emit()
        self.ended.emit()
        # Otherwise Qt holds the connected closures, and through them this job and their arrays, for ever.
        self.deleteLater()


class Jobs(QObject):
    """All running work. ``added`` announces the jobs that the user should see."""

    added = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workers = usual_workers()
        self.running: list[Job] = []
        self._listed: list[Job] = []
        self._closed = False
        self._timer = QTimer(self, interval=NEWS_INTERVAL_MS)
        self._timer.timeout.connect(self._relay_news)

    @property
    def idle(self) -> bool:
        return not self.running

    def start(self, title: str, work: Work, done: Callable[[Any], object] | None = None, *, listed: bool = True) -> Job:
        """Run ``work(context)`` on a thread of its own, then ``done(result)`` if it succeeds."""
        job = Job(title, work, self.workers)
        if self._closed:
            job.status = "cancelled"
            return job
        if done is not None:
            job.succeeded.connect(done)
        job.ended.connect(self._forget_ended)
        self.running.append(job)
        if listed:
            log.info("Started: %s", title)
            job.failed.connect(lambda message: log.error("%s: %s", title, message))
            self._listed.append(job)
            self._timer.start()
            self.added.emit(job)
        job._worker.start()
        return job

    def cancel_all(self) -> None:
        for job in self.running:
            job.cancel()

    def stop_all(self) -> None:
        """Cancel all work and wait for it. Its results are dropped, so none can land in the next project."""
        self.cancel_all()
        was_closed, self._closed = self._closed, True
        for job in list(self.running):
            job._worker.wait()
            job._worker.previews.clear()
            job._worker.error = Cancelled()
            job._finish()
        self._closed = was_closed

    def close(self) -> None:
        """Stop all work and start no more."""
        self._closed = True
        self.stop_all()

    def report_python_warnings(self) -> None:
        """Show Python's warnings, such as NumPy's, on the jobs that are running, and write them to the log."""

        def show(message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: object) -> None:
            log.warning("%s:%d: %s: %s", filename, lineno, category.__name__, message)
            if issubclass(category, RuntimeWarning):
                workers = [job._worker for job in list(self.running)]
                # A pool's thread does not say whose it is, so its warning goes to every job that it could belong to.
                own = [worker for worker in workers if worker.isCurrentThread()]
                for worker in own or workers:
                    worker.context.warn(f"{category.__name__}: {message}")

        warnings.showwarning = show  # type: ignore[assignment]
        warnings.filterwarnings("always", category=RuntimeWarning)

    def _relay_news(self) -> None:
        for job in list(self._listed):
            job._relay_news()

    def _forget_ended(self) -> None:
        self.running = [job for job in self.running if job.active]
        self._listed = [job for job in self._listed if job.active]
        if not self._listed:
            self._timer.stop()


class Latest(QObject):
    """Unlisted work of which only the newest request matters, such as a preview. It stops delivering with its owner.

    A new request cancels the one that is running. With ``finish`` it lets that one deliver instead, which suits an
    animation: some frames are skipped, but they keep coming.
    """

    def __init__(self, owner: QObject, jobs: Jobs, *, finish: bool = False) -> None:
        super().__init__(owner)
        self._jobs, self._finish = jobs, finish
        self._job: Job | None = None
        self._waiting: tuple[Work, Callable[[Any], object], Callable[[str], object] | None] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def request(self, work: Work, done: Callable[[Any], object], failed: Callable[[str], object] | None = None) -> None:
        """Run ``work(context)``, then ``done(result)`` or ``failed(message)``."""
        self._waiting = (work, done, failed)
        if self._job is None:
            self._start_waiting()
        elif not self._finish:
            self._job.cancel()

    def cancel(self) -> None:
        self._waiting = None
        if self._job is not None:
            self._job.cancel()

    def _start_waiting(self) -> None:
        self._job = None
        if self._waiting is None:
            return
        (work, self._done, self._failed), self._waiting = self._waiting, None
        job = self._jobs.start("Background work", work, listed=False)
        if job.active:
            self._job = job
            job.succeeded.connect(self._deliver)
            job.failed.connect(self._deliver_failure)
            job.ended.connect(self._start_waiting)

    def _wanted(self) -> bool:
        return isValid(self) and self._job is not None and not self._job._worker.context.cancelled.is_set()

    def _deliver(self, result: Any) -> None:
        if self._wanted():
            self._done(result)

    def _deliver_failure(self, message: str) -> None:
        if self._wanted() and self._failed is not None:
            self._failed(message)
