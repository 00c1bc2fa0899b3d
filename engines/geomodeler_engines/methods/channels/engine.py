"""The channel engine."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core import BareGrid, Context, Engine, Ensemble, Hints, InputError, Items, Output, facies_table
from .declarations import NAMES, ChannelInputs, ChannelSettings
from .site import USUAL_CELLS
from .zones import choose_zones

if TYPE_CHECKING:
    from .preparation import Prepared


class Channels(Engine[ChannelInputs, ChannelSettings, "Prepared"]):
    """Meandering channels with levees and splays, of given sizes in metres, that honour the wells."""

    title = "Channels"
    inputs_type = ChannelInputs
    settings_type = ChannelSettings
    outputs = (
        Output("facies", "Facies", "out"),
        Output("azimuth", "Azimuth", "azimuth-out"),
        Output("offset", "Offset from axis", "offset-out"),
        Output("height", "Height in channel", "height-out"),
        Output("card", "Score card"),
    )

    def hints(self, inputs: ChannelInputs, settings: ChannelSettings) -> Hints:
        grid = inputs.grid or (inputs.hard and inputs.hard.grid)
        settings = settings.model_copy(update={"cells": None}) if grid else settings
        logs = [each for each in inputs.hard.table.columns if not each.is_text] if inputs.hard else []
        named = [each for each in logs if each.facies and settings.variable in (None, each.name)]
        hidden = {
            "cells": grid,
            "cell_size": grid and not isinstance(grid, BareGrid),
            "zone": not (grid and grid.zones),
            "variable": not inputs.hard,
            "facies_mapping": not named,
        }
        choices = {"zone": [zone.name for zone in grid.zones] if grid else [], "variable": [each.name for each in logs]}
        automatic: dict[str, Any] = {"cells": USUAL_CELLS, "zone": "Each in turn"}
        facies = facies_table(NAMES, NAMES)
        try:
            zones, cautions = choose_zones(inputs, settings, Context())
            geologies = [zone.geology for zone in zones if zone.geology.net_to_gross] or [zones[0].geology]
            for name in asdict(geologies[0]):
                values = {float(f"{getattr(each, name):.3g}") for each in geologies}
                automatic[name] = values.pop() if len(values) == 1 else "By zone"
            facies = zones[0].logged.without_wells().table
            hidden |= {"levee_thickness": not automatic["levee_width"]}
            hidden |= dict.fromkeys(("splay_length", "splay_thickness"), not automatic["splay_share"])
        except InputError as error:
            cautions = [str(error)]
        unused = frozenset(name for name, is_hidden in hidden.items() if is_hidden)
        automatic = {name: automatic[name] for name in automatic.keys() & ChannelSettings.model_fields.keys()}
        return Hints(choices, automatic, facies, unused, tuple(cautions), named[0].facies if named else ())

    def prepare(
        self, inputs: ChannelInputs, settings: ChannelSettings, rng: np.random.Generator, context: Context
    ) -> "Prepared":
        from .preparation import prepare

        return prepare(inputs, settings, rng, context)

    def realize(self, prepared: "Prepared", number: int, rng: np.random.Generator, context: Context) -> Items:
        return prepared.realize(number, rng, context)

    def log_likelihood(
        self, inputs: ChannelInputs, settings: ChannelSettings, rng: np.random.Generator, context: Context
    ) -> float | None:
        from .preparation import log_likelihood

        return None if inputs.hard is None else log_likelihood(inputs, settings, rng, context)

    def realization_bytes(self, prepared: "Prepared") -> int:
        from .preparation import BYTES_PER_CELL

        return BYTES_PER_CELL * prepared.grid.size

    def summarise(self, prepared: "Prepared", results: Mapping[str, Ensemble[Any]], context: Context) -> Items:
        from .score_card import score_card

        return {"card": score_card(prepared, results["facies"], context)} if context.wants("card") else {}
