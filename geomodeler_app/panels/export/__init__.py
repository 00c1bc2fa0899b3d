"""Simulator cases: exporting them, and running them in OPM Flow."""

from .panel import ExportPanel

__all__ = ["ExportPanel"]
