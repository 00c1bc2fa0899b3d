"""The waterflood of a model. Ranking, export and history matching build on this folder.

``flood(model)`` gives a model's ``Production``: arrays by report time and well, or a ``series()`` by quantity.
"""

from .completions import Completion, central_well, complete_wells
from .production import Production
from .simulation import flood, storage
from .waterflood import Plan, WaterfloodSettings, plan_flood, waterflood_schedule

__all__ = [
    "Completion",
    "Plan",
    "Production",
    "WaterfloodSettings",
    "central_well",
    "complete_wells",
    "flood",
    "plan_flood",
    "storage",
    "waterflood_schedule",
]
