"""Log tracks and the crossplot of the well on display."""

from .view import LogView

__all__ = ["LogView"]
