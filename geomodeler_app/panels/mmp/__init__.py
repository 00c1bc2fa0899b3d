"""The MMP panel: minimum miscibility pressure of fluids, and the margin over it on a grid."""

from ..base import PanelTabs
from .fluids import FluidsPanel


class MmpPanel(PanelTabs):
    pages = (("Fluids", FluidsPanel), ("Grid", "miscibility"))
