"""The project folder: items and runs, always saved."""

from .project import Project
from .records import Entry, Ref, Run

__all__ = ["Entry", "Project", "Ref", "Run"]
