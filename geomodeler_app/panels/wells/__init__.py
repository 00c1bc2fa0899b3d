"""The Wells panel: blocking, and editing a well."""

from ..base import PanelTabs
from .editor import WellEditor

__all__ = ["WellsPanel"]


class WellsPanel(PanelTabs):
    pages = (("Blocking", "blocking"), ("Edit well", WellEditor))
