"""The list of jobs, newest first, each with its progress, time left, warnings and a button that stops it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QProgressBar, QTreeWidget, QTreeWidgetItem

from ..jobs import Job, Jobs
from ..widgets.basics import holder, row, tip, tool_button
from ..widgets.numbers import format_duration
from ..widgets.theme import colours, icon

_MOST_KEPT = 50
_TITLE, _PROGRESS, _NEWS = range(3)


class _Line(QTreeWidgetItem):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.job = job
        self.bar: QProgressBar | None = QProgressBar(maximum=1000, textVisible=False)

    def refresh(self) -> None:
        job = self.job
        self.setText(_TITLE, job.title)
        self.setToolTip(_TITLE, tip(job.title))
        if self.bar is not None:
            self.bar.setValue(round(1000 * job.fraction))
        for warning in job.warnings[self.childCount() :]:
            child = QTreeWidgetItem(self, [warning])
            child.setFirstColumnSpanned(True)
            child.setIcon(0, icon("alert-outline", colours().caution))
            child.setToolTip(0, tip(warning))
        warnings = f"{len(job.warnings)} warning{'s' * (len(job.warnings) > 1)}" if job.warnings else ""
        left = "" if job.time_left is None else f"about {format_duration(max(1, round(job.time_left)))} left"
        message = {"running": job.message, "stopping": "Stopping…", "failed": job.message}.get(job.status, "")
        self.setText(_NEWS, ", ".join(filter(None, (message, left, warnings))))
        self.setToolTip(_NEWS, tip(self.text(_NEWS)))

    def conclude(self) -> None:
        job, scheme = self.job, colours()
        symbol, colour, words = {
            "done": ("check-circle-outline", scheme.caution if job.warnings else scheme.good, "Done in"),
            "failed": ("alert-circle-outline", scheme.error, "Failed after"),
        }.get(job.status, ("stop-circle-outline", scheme.muted, "Stopped after"))
        self.setIcon(_TITLE, icon(symbol, colour))
        self.setText(_PROGRESS, f"{words} {format_duration(job.elapsed)}")
        if job.status == "failed":
            self.setForeground(_NEWS, QColor(colour))
            self.setExpanded(True)


class JobList(QTreeWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumHeight(40)
        self.setColumnWidth(_TITLE, 190)
        self.setColumnWidth(_PROGRESS, 140)
        self.header().setSectionResizeMode(_NEWS, QHeaderView.ResizeMode.Stretch)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for title, slot in (
            ("Copy", self._copy),
            ("Stop all", jobs.cancel_all),
            ("Clear finished", self.clear_finished),
        ):
            action = QAction(title, self)
            action.triggered.connect(lambda checked=False, slot=slot: slot())
            self.addAction(action)
        self._lines: list[_Line] = []
        jobs.added.connect(self._add)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._lines:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                text = "Runs, imports and exports appear here with their progress and warnings."
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def _add(self, job: Job) -> None:
        self.clear_finished(keep=_MOST_KEPT)
        line = _Line(job)
        self._lines.insert(0, line)
        self.insertTopLevelItem(0, line)
        line.setIcon(_TITLE, icon("progress-clock", colours().accent))
        stop = tool_button("close-circle-outline", "Cancel", job.cancel)
        stop.setFixedSize(20, 20)
        self.setItemWidget(line, _PROGRESS, holder(row(line.bar, stop, spacing=3)))
        line.refresh()
        self.scrollToTop()
        job.changed.connect(self._refresh)

    def _refresh(self) -> None:
        for line in self._lines:
            line.setText(_TITLE, line.job.title)
            if line.bar is not None:
                line.refresh()
                if not line.job.active:
                    line.bar = None
                    self.removeItemWidget(line, _PROGRESS)
                    line.conclude()

    def clear_finished(self, keep: int = 0) -> None:
        for line in [each for each in self._lines if each.bar is None][keep:]:
            self.takeTopLevelItem(self.indexOfTopLevelItem(line))
            self._lines = [each for each in self._lines if each is not line]

    def _copy(self) -> None:
        if (item := self.currentItem()) is not None:
            warnings = item.job.warnings if isinstance(item, _Line) else []
            QGuiApplication.clipboard().setText("\n".join([" ".join(map(item.text, range(3))).strip(), *warnings]))
