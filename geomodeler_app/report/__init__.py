"""A project as one HTML file: inputs, settings, scores and pictures."""

from pathlib import Path

from ..jobs import Job
from ..state import State
from .easel import Easel


def write_report(state: State, path: Path) -> Job:
    """Start the job that writes the report."""
    from .document import Report

    easel = Easel(state)
    report = Report(state.project, state.units, easel.paint)
    job = state.jobs.start(f"Write {path.name}", lambda context: report.write(path, context))
    job.ended.connect(easel.deleteLater)
    return job
