"""The Logs dock: NMR and velocity prediction, velocity cubes, and retraining of the supermodel."""

from ..base import PanelTabs
from .nmr import NmrPanel
from .retraining import RetrainingPanel
from .velocity import CubesPanel, VelocityPanel


class LogsPanel(PanelTabs):
    pages = (("NMR", NmrPanel), ("Velocity", VelocityPanel), ("Cubes", CubesPanel), ("Retrain", RetrainingPanel))
