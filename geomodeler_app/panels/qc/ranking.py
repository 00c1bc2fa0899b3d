"""Ranking, with the facies and permeability that belong to the chosen porosity."""

from geomodeler_engines.project import Ref

from ...state import State
from ..base import EnginePanel


class RankingPanel(EnginePanel):
    engine_name = "ranking"
    run_title = "Rank"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.pickers["porosity"].edited.connect(self._choose_companions)
        if not self.pickers["facies"].chosen_by_user:
            self._choose_companions()

    def _choose_companions(self) -> None:
        porosity = self.pickers["porosity"].value()
        companions = self.state.project.companions(porosity[0].id) if porosity else {}
        self.form.set_values(
            {name: Ref(companions[name].id) if name in companions else None for name in ("facies", "permeability")}
        )
