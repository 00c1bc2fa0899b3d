"""From an ensemble to a decision: rock properties, checks and ranking."""

from ..base import PanelTabs
from .blind_test import BlindTestPanel
from .ranking import RankingPanel


class QcPanel(PanelTabs):
    pages = (
        ("Fill", "petrophysics"),
        ("Zones", "combine-zones"),
        ("Statistics", "statistics"),
        ("Bodies", "bodies"),
        ("Blind test", BlindTestPanel),
        ("Rank", RankingPanel),
    )
