"""The Lobes dock: the rule-based builder, and the network that learns from it."""

from ..base import PanelTabs
from .builder import BuilderPanel
from .network import TABS


class LobesPanel(PanelTabs):
    pages = (("Rules", BuilderPanel), *TABS)
