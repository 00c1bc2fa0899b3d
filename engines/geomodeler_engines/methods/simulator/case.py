"""One realization as a simulator takes it: a reservoir model that is checked, and has every keyword of a deck."""

from dataclasses import dataclass, fields, replace

import numpy as np

from ...core import Context, Grid, InputError, Property, ReservoirModel, require_memory
from ...core.quantities import BY_KEYWORD, MULTIPLIERS, REGIONS
from ...formats.grids.grdecl import KEYWORDS
from ...formats.grids.keywords import checked, legal_names
from ..reservoir import zone_numbers
from .scheduled_wells import scheduled_wells
from .settings import CaseInputs, CaseSettings
from .transplanting import assembly_of

_IF_EMPTY = "Fill them, or tick Deactivate empty cells under Advanced (--deactivate-empty)."
# Pore volumes are alike within the first share of the cases' range, or the second of their mean.
_OF_THE_RANGE, _ROUNDING = 0.1, 1e-4
_BYTES_PER_CELL = 300
_CHECKED_AT_ONCE = ("PORO", "PERMX", *MULTIPLIERS)


@dataclass(frozen=True, eq=False)
class Case(ReservoirModel):
    realization: int = 1


def chosen_realizations(inputs: CaseInputs, settings: CaseSettings, context: Context) -> list[tuple[str, int]]:
    """The name and the realization number of each case."""
    given = assembly_of(inputs, settings).ensembles
    longest = max(given, key=len)
    # A realization that was taken out of its ensemble brings the same one of the others.
    singled = [each.numbers[0] for each in given if len(each) == 1 and each.numbers != (1,)]
    if settings.realizations:
        chosen = [(f"Realization {number}", number) for number in dict.fromkeys(settings.realizations)]
    elif inputs.cases is not None and len(inputs.cases):
        names, numbers = inputs.cases["Case"].values.astype(str), inputs.cases["Realization"].to("")
        if not (numbers % 1 == 0).all():
            raise InputError(f"{inputs.cases.name}: each case needs a whole realization number.")
        chosen = list(zip(names.tolist(), numbers.astype(int).tolist(), strict=True))
    else:
        first = (*singled, *longest.numbers)[0]
        chosen = [(f"Realization {first}", first)]
        if len(longest) > 1 and not singled:
            context.warn(f"Only the first of {len(longest)} realizations is used. Name realizations to get others.")
    for _, number in chosen:
        if number not in (*longest.numbers, *singled):
            raise InputError(f"There is no realization {number}: the ensemble has {len(longest)}.")
    return chosen


def check_ranked(inputs: CaseInputs, settings: CaseSettings, chosen: list[tuple[str, int]], context: Context) -> None:
    """Picked cases must come with the rock that was ranked. Their pore volumes tell, whatever the cells' size."""
    if settings.realizations or inputs.cases is None or len(inputs.cases) < 2:
        return
    if (column := inputs.cases.find("Pore volume")) is None or column.is_text or not (column.values > 0).all():
        return
    assembly = assembly_of(inputs, settings)
    volumes = np.array([assembly.model(number).pore_volumes().sum() for _, number in chosen])
    ranked, own = (np.subtract.outer(each, each) / each.mean() for each in (column.values, volumes))
    slack, said = max(_OF_THE_RANGE * ranked.max(), _ROUNDING), "The cases were picked from other rock"
    if inputs.template is None and ((ranked > slack) & (own < -slack)).any():
        raise InputError(
            f"{said}: here their pore volumes are in another order. "
            "Rank this model, or choose Realizations (--realizations)."
        )
    if np.abs(ranked - own).max() > slack:
        where = "" if inputs.template is None else " than the template gives them"
        context.warn(f"{said}{where}, so they need not be this model's percentiles.")


def build_case(name: str, number: int, inputs: CaseInputs, settings: CaseSettings) -> Case:
    """For a generic deck. Without other wells it has those of its schedule."""
    case = assembled_case(name, number, inputs, settings)
    return completed(replace(case, wells=case.wells or scheduled_wells(case)), settings)


def assembled_case(name: str, number: int, inputs: CaseInputs, settings: CaseSettings) -> Case:
    """With the keywords that its model has, and no others."""
    model = assembly_of(inputs, settings).model(number)
    return as_case(replace(model, name=name, wells=inputs.wells or model.wells), number, settings)


def as_case(model: ReservoirModel, number: int, settings: CaseSettings) -> Case:
    model.require("PORO", "Choose porosity, or give the Porosity by facies (--facies-porosity CODE=VALUE).")
    model.require(
        "PERMX", "Choose permeability, or give the Permeability by facies (--facies-permeability CODE=VALUE)."
    )
    require_memory(model.grid.shape, _BYTES_PER_CELL, "A simulator case")
    grid = _deactivated(model.grid, model.properties, settings)
    properties = {key: replace(each, name=key, grid=grid) for key, each in model.properties.items() if key != "ACTNUM"}
    properties |= {key: _for_deck(each, model) for key, each in properties.items() if key in _CHECKED_AT_ONCE}
    parts = {each.name: getattr(model, each.name) for each in fields(ReservoirModel)}
    case = replace(Case(**parts, realization=number), grid=grid, properties=properties)
    if not case.pore_volumes().any():
        raise InputError(f"{case.name} has no pore volume: every cell is inactive, or has no porosity or net rock.")
    _require_oil(case)
    return case


def completed(case: Case, settings: CaseSettings) -> Case:
    """With every keyword that a generic deck has, under names that a simulator takes."""
    named = {key: replace(each, name=key) for key, each in _with_legal_keywords(case.properties).items()}
    properties = {key: each if key in _CHECKED_AT_ONCE else _for_deck(each, case) for key, each in named.items()}
    return replace(case, properties=_usual_keywords(properties, case.grid, settings.vertical_ratio) | properties)


def without_gaps(case: ReservoirModel) -> dict[str, Property]:
    """The properties that a file can hold, since they have a value in every active cell."""
    return {key: each for key, each in case.properties.items() if np.array_equal(each.known, case.grid.active_mask)}


def _with_legal_keywords(properties: dict[str, Property]) -> dict[str, Property]:
    others = [key for key in properties if key not in BY_KEYWORD]
    legal = dict(zip(others, legal_names(others, taken=(*BY_KEYWORD, *KEYWORDS), extra="-"), strict=True))
    return {legal.get(key, key): each for key, each in properties.items()}


def _deactivated(grid: Grid, properties: dict[str, Property], settings: CaseSettings) -> Grid:
    active = grid.active_mask.copy()
    if "ACTNUM" in properties:
        active &= np.nan_to_num(properties["ACTNUM"].numbers) != 0
    if settings.deactivate_empty:
        active &= properties["PORO"].known & properties["PERMX"].known
    return grid if np.array_equal(active, grid.active_mask) else replace(grid, active=active)


def _for_deck(member: Property, model: ReservoirModel) -> Property:
    """The property with a value in every active cell, or an InputError.

    Facies and saturations may be known in some zones only, and a multiplier is 1 where it is not given.
    """
    if member.quantity in ("FACIES", "SW") and (member.grid.active_mask & ~member.known).any():
        return member
    if member.name.startswith("MULT") and not member.facies:
        member = replace(member, values=np.nan_to_num(member.values, nan=1.0))
    member = checked(member, _IF_EMPTY)
    multiplied = {each.regions for each in getattr(model.grid, "region_multipliers", ())}
    renumbered = member.quantity in REGIONS and member.name not in multiplied
    return _counted_from_one(member, model) if renumbered else member


def _require_oil(case: Case) -> None:
    contact, top = max((each.oil_water_contact for each in case.fluids.regions), default=None), case.grid.bounds()[0, 2]
    if contact is not None and contact <= top:
        raise InputError(
            f"The contact at {contact:g} m lies above the whole grid, whose top is at {top:.0f} m. "
            "Depth is positive down."
        )


def _usual_keywords(properties: dict[str, Property], grid: Grid, vertical_ratio: float) -> dict[str, Property]:
    ones, horizontal = np.ones(grid.shape, np.float32), properties["PERMX"]
    return {
        "PORO": properties["PORO"],
        "PERMX": horizontal,
        "PERMY": replace(horizontal, name="PERMY", quantity="PERMY"),
        "PERMZ": replace(horizontal, name="PERMZ", quantity="PERMZ", values=horizontal.values * vertical_ratio),
        "NTG": Property("NTG", grid, ones, "v/v", quantity="NTG"),
        "MULTZ": Property("MULTZ", grid, ones, quantity="MULTZ"),
        "FIPNUM": zone_numbers(grid),
    }


def _counted_from_one(regions: Property, model: ReservoirModel) -> Property:
    """Simulators know no region 0, so if rock has lower codes they all move up together.

    Modelling packages write 0 in cells that they did not fill; those join the first region.
    """
    porous = regions.known & (model.values("PORO") > 0)
    shift = max(0, 1 - int(regions.values.min(where=porous, initial=1)))
    table = tuple(replace(each, code=each.code + shift) for each in regions.facies if each.code + shift > 0)
    return replace(regions, values=np.maximum(regions.numbers + shift, 1), facies=table)
