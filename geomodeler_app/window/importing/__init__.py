"""The one dialog through which every kind of file comes in."""

from .dialog import ImportDialog

__all__ = ["ImportDialog"]
