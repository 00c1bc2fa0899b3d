"""From an ensemble to a decision: rock properties, checks and ranking."""

from ..base import PanelTabs
from .blind_test import BlindTestPanel
from .ranking import RankingPanel
from .statistics import BodiesPanel, StatisticsPanel


class QcPanel(PanelTabs):
    pages = (
        ("Fill", "petrophysics"),
        ("Zones", "combine-zones"),
        ("Statistics", StatisticsPanel),
        ("Bodies", BodiesPanel),
        ("Blind test", BlindTestPanel),
        ("Rank", RankingPanel),
    )
