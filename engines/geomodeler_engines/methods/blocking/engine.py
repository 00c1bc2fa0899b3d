"""The blocking engine."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import model_validator

from ...core import Context, Engine, Grid, Hints, Items, Output, Settings, Well, merge_wells, setting, source
from ...core.facies import has_names, merge_facies
from ...core.settings import facies_mapping
from ..structure.declarations import tops_setting
from ..structure.misties import USUAL_TOLERANCE
from ..structure.picks import picks_of
from .averaging import Mean
from .blocks import Blocks, Rules, block_wells
from .report import blocking_card
from .selection import Variable, at_place_in_band, cut_into_facies, log_names, select, usual_logs
from .tops import TopCheck

# A band is for one depth. The error that all depths share is taken as half of it, in a few steps so that the engines
# that follow are prepared only so many times.
_SHARED_ERROR = "0 | -0.6 | -0.2 | 0.2 | 0.6"


@dataclass(frozen=True, kw_only=True)
class BlockingInputs:
    grid: Grid = source("The grid whose cells take the values; of an ensemble, the first.", once=True)
    wells: tuple[Well, ...] = source("Wells with a position and logs. Those of one name count as one well.")


class BlockingSettings(Settings):
    logs: tuple[str, ...] | None = setting(None, "The logs to block; by default facies and rock properties.")
    permeability_mean: Mean = setting(
        "geometric", "Arithmetic suits flow along layers, harmonic flow across them, geometric a mixture."
    )
    cutoff_log: str | None = setting(None, "A log to cut into facies, such as VSH or GR.", title="Facies from")
    cutoffs: tuple[float, ...] = setting(
        (), "Increasing limits between the facies, in the log's unit; fractions run from 0 to 1.", title="Cut-offs"
    )
    facies_names: tuple[str, ...] = setting((), "A name for each facies, from low values to high ones.")
    facies_mapping: dict[str, str] = facies_mapping()
    mean: Mean = setting("arithmetic", "The mean of other logs.", title="Mean of other logs", advanced=True)
    within_facies: bool = setting(
        False, "Average each log only where the well has the cell's facies.", title="Within facies", advanced=True
    )
    use_predicted: bool = setting(True, "Use predicted logs wherever measured ones are missing.", advanced=True)
    place_in_band: float | None = setting(
        None,
        "Where predicted logs are taken: 0 is the prediction, -1 the P90 end of its band and 1 the P10 end. "
        "By default 0, and in a study drawn for each realization.",
        title="Place in predicted band",
        advanced=True,
        ge=-1,
        le=1,
    )
    minimum_length: float = setting(
        0.0, "Leave out a cell in which a well runs for less than this.", unit="m", advanced=True, ge=0, le=1000
    )
    tops: tuple[str, ...] = tops_setting(advanced=True)
    mistie_tolerance: float = setting(
        USUAL_TOLERANCE,
        "Where the grid misses a top by more than this, the logs between the two are left out.",
        unit="m",
        advanced=True,
        ge=0,
    )

    @model_validator(mode="after")
    def _cutoffs_fit(self) -> Self:
        if bool(self.cutoff_log) != bool(self.cutoffs):
            raise ValueError("Facies from cut-offs need both a log and at least one cut-off")
        if any(low >= high for low, high in pairwise(self.cutoffs)):
            raise ValueError("The cut-offs must increase")
        if self.facies_names and len(self.facies_names) != len(self.cutoffs) + 1:
            raise ValueError(f"{len(self.cutoffs)} cut-offs make {len(self.cutoffs) + 1} facies: give as many names")
        return self


class Blocking(Engine[BlockingInputs, BlockingSettings, Blocks]):
    """Averages logs into the cells that their wells cross, weighted by length."""

    title = "Blocking"
    inputs_type = BlockingInputs
    settings_type = BlockingSettings
    outputs = (Output("hard", "Blocked wells", option="out"), Output("report", "Raw and blocked"))

    def hints(self, inputs: BlockingInputs, settings: BlockingSettings) -> Hints:
        wells = merge_wells(inputs.wells)
        names, unplaced = log_names(wells), [well.name for well in wells if well.path is None]
        continuous = [name for name in names if not any((log := well.log(name)) and log.facies for well in wells)]
        tables = [log.facies for well in wells for log in well.logs if log.quantity == "FACIES"]
        bare = [table for table in tables if not has_names(table)]
        named = [table for table in tables if table not in bare]
        left_out = [f"Without a head position, and so left out: {', '.join(unplaced)}."] if unplaced else []
        banded = any(log.band is not None for well in wells for log in well.logs)
        applies = {"facies_mapping": named and bare, "place_in_band": banded}
        applies |= dict.fromkeys(("tops", "mistie_tolerance"), any(map(picks_of, wells)))
        return Hints(
            facies=merge_facies(named)[0].table if named else (),
            logged=merge_facies(bare)[0].table if named and bare else (),
            unused=frozenset(name for name, used in applies.items() if not used),
            choices={"logs": names, "cutoff_log": continuous},
            automatic={"logs": usual_logs(wells), "cutoff_log": "facies log", "cutoffs": "To cut a log into facies"},
            cautions=(*left_out, *(each.text for well in wells for each in well.conflicts if each.question)),
        )

    def prepare(
        self, inputs: BlockingInputs, settings: BlockingSettings, rng: np.random.Generator, context: Context
    ) -> Blocks:
        in_order = sorted(merge_wells(inputs.wells), key=lambda well: well.name)
        wells = tuple(at_place_in_band(well, settings.place_in_band or 0) for well in in_order)
        rules = Rules(settings.mean, settings.permeability_mean, settings.within_facies, settings.minimum_length)
        variables = _variables(wells, settings, context)
        tops = TopCheck.of(inputs.grid, wells, settings.tops, settings.mistie_tolerance)
        blocks = block_wells(inputs.grid, wells, variables, rules, tops, context)
        banded = {each.name for each in variables if any(log.band is not None for own in each.logs for log in own)}
        marks = [column.predicted for column in blocks.hard.table.columns if column.name in banded]
        if settings.place_in_band is None and any(each is not None and each.any() for each in marks):
            context.band("place_in_band", _SHARED_ERROR)
        return blocks

    def realize(self, prepared: Blocks, number: int, rng: np.random.Generator, context: Context) -> Items:
        results: Items = {"hard": prepared.hard}
        if context.wants("report"):
            results["report"] = blocking_card(prepared)
        return results


def _variables(wells: tuple[Well, ...], settings: BlockingSettings, context: Context) -> list[Variable]:
    names = {name.casefold(): name for name in settings.logs or usual_logs(wells)}
    variables = [
        select(wells, name, settings.use_predicted, settings.facies_mapping, context) for name in names.values()
    ]
    if settings.cutoff_log:
        source_log = select(wells, settings.cutoff_log, settings.use_predicted, settings.facies_mapping, context)
        if "facies" in names:
            context.warn(f"The facies come from the cut-offs on {source_log.name}, not from the wells' facies logs.")
        others = [variable for variable in variables if variable.name.casefold() != "facies"]
        variables = [cut_into_facies(source_log, settings.cutoffs, settings.facies_names), *others]
    return sorted(variables, key=lambda variable: not variable.facies)
