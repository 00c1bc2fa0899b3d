"""The Patterns dock."""

from .panel import PatternsPanel

__all__ = ["PatternsPanel"]
