"""A reservoir model from a base model, new properties and settings. What is not replaced stays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core import (
    Array,
    BareGrid,
    BoxGrid,
    CornerPointGrid,
    Ensemble,
    Grid,
    Hints,
    InputError,
    Property,
    ReservoirModel,
    Well,
    format_shape,
)
from ...core.ensemble import shared_numbers
from ...core.placing import is_mirrored, on_grid, unmirrored
from ...core.quantities import BY_KEYWORD, MULTIPLIERS, quantity_of
from ...core.reservoir import keyword_of
from .contents import fluid_cautions
from .declarations import KEYWORD_INPUTS, ModelInputs, ModelSettings
from .regions import revived
from .transition import with_transition_zone_of
from .typed_fluids import fluid_hints, with_typed_fluids
from .zones import join_zones, overlay

_OF_SIDES = ("MULTX", "MULTY", "TRANX", "TRANY")
_MIRRORED = "is for a grid whose I or J runs the other way. Choose a grid like its own."


class Part(NamedTuple):
    """Realizations of one property, of the whole grid or of a zone, and their place in the model."""

    keyword: str
    ensemble: Ensemble[Property]


@dataclass(frozen=True, eq=False)
class Assembly:
    """The recipe of an ensemble of models. Parts with one keyword are the results of different zones."""

    base: Ensemble[ReservoirModel] | None
    parts: tuple[Part, ...]
    grid: Grid | None
    settings: ModelSettings
    wells: tuple[Well, ...] = ()

    @classmethod
    def of(cls, inputs: ModelInputs, settings: ModelSettings) -> "Assembly":
        named = [Part(keyword, each) for keyword, name in KEYWORD_INPUTS.items() if (each := getattr(inputs, name))]
        return cls(inputs.model, (*named, *parts_of(inputs.others)), inputs.grid, settings)

    @property
    def ensembles(self) -> list[Ensemble[object]]:
        given = [each for each in (self.base, *(part.ensemble for part in self.parts)) if each is not None]
        if not given:
            raise InputError(
                "There is no reservoir model yet. Assemble one in the Model panel, or give a deck or a porosity."
            )
        return given  # type: ignore[return-value]

    @property
    def numbers(self) -> tuple[int, ...]:
        return shared_numbers(self.ensembles)

    def model(self, number: int) -> ReservoirModel:
        """That realization of each ensemble; a lone member serves every realization."""
        base = self.base.matching(number) if self.base else None
        given = [(part.keyword, part.ensemble.matching(number)) for part in self.parts]
        grid = self._geometry(base, [member for _, member in given])
        new = {
            keyword: join_zones([_placed(member, keyword, grid) for own, member in given if own == keyword])
            for keyword in dict(given)
        }
        model = _moved(base, grid) if base else ReservoirModel("The model", grid, {})
        model = with_properties(replace(model, wells=self.wells or model.wells), new)
        by_facies = {key: each for key, each in _by_facies(model, self.settings).items() if key not in new}
        model = with_typed_fluids(with_properties(model, by_facies), self.settings)
        return with_transition_zone_of(base, model) if base and "SWATINIT" not in new else model

    @cached_property
    def as_given(self) -> ReservoirModel:
        """The first realization, without the settings."""
        return replace(self, settings=ModelSettings()).model(self.numbers[0])

    @cached_property
    def as_typed(self) -> ReservoirModel:
        """The first realization with the settings, or as given while they are incomplete."""
        try:
            return self.model(self.numbers[0])
        except InputError:
            return self.as_given

    def cautions(self, model: ReservoirModel) -> list[str]:
        """Those on the place and the fluids of one of its models."""
        fluids, given = model.fluids, {part.keyword for part in self.parts}
        replaced = fluids.height_functions or fluids.water_saturation is not None or given & {"SWAT", "SWATINIT"}
        base = self.base[0].fluids.regions if self.base else ()
        old, new = ({each.oil_water_contact for each in regions} for regions in (base, fluids.regions))
        cautions = [*self._misplaced, *fluid_cautions(model)]
        if "SWATINIT" not in model.properties or replaced:
            return cautions
        if given & {"PORO", "PERMX"}:
            cautions.append("SWATINIT is that of the old rock. Fit a function under Saturation.")
        if old and old != new:
            cautions.append("SWATINIT was made for the old contacts, and has been moved with them.")
        return cautions

    @cached_property
    def _misplaced(self) -> list[str]:
        """On values that have coordinates, and go onto a chosen grid somewhere else."""
        if (grid := self.grid) is None or isinstance(grid, BareGrid):
            return []
        cautions = []
        for member in (part.ensemble[0] for part in self.parts):
            if member.grid.shape != grid.shape or isinstance(member.grid, BareGrid) or _is_map(member.grid, grid):
                continue
            distance = np.abs(member.grid.bounds() - grid.bounds())[:, :2].max()
            if distance > max(grid.spacing(grid.zone(None))[:2]):
                place = f"{member.name} lies {distance:,.0f} m from the chosen grid"
                cautions.append(f"{place}, and is put on it cell by cell.")
        return cautions

    def hints(self) -> Hints:
        """What the form should offer of the model's settings."""
        model = self.as_given
        hints = fluid_hints(model, self.settings)
        grid, facies, automatic = model.grid, hints.facies, dict(hints.automatic)
        if isinstance(grid, BoxGrid) and not isinstance(grid, BareGrid):
            automatic |= {"cell_size": grid.cell_size, "origin": grid.origin, "rotation": grid.rotation}
        hidden = {
            "facies_porosity": not facies or self._brings("PORO", model),
            "facies_permeability": not facies or self._brings("PERMX", model),
            "permeability_cutoff": "PERMX" not in model.properties and not self.settings.facies_permeability,
            **dict.fromkeys(("cell_size", "origin", "rotation"), not isinstance(grid, BoxGrid)),
        }
        unused = frozenset(name for name, is_hidden in hidden.items() if is_hidden)
        cautions = tuple(self.cautions(self.as_typed))
        return replace(hints, automatic=automatic, unused=hints.unused | unused, cautions=cautions)

    def _brings(self, keyword: str, model: ReservoirModel) -> bool:
        """Whether the inputs have values that go with their facies. New facies on a base model have none yet."""
        given = {part.keyword for part in self.parts}
        return keyword in given or ("FACIES" not in given and keyword in model.properties)

    def _restructures(self, base: ReservoirModel | None, grid: Grid) -> bool:
        """Whether that is the base model's one grid at other depths, so that the properties on it bring their own."""
        if base is None or not isinstance(grid, CornerPointGrid) or grid.shape != base.grid.shape:
            return False
        moved = not grid.same_as(base.grid) and np.array_equal(grid.coord, CornerPointGrid.of(base.grid).coord)
        return moved and base.grid.same_as(self._first_base_grid)

    @cached_property
    def _first_base_grid(self) -> Grid:
        assert self.base is not None
        return self.base[0].grid

    def _geometry(self, base: ReservoirModel | None, members: Sequence[Property]) -> Grid:
        """The chosen grid or else the inputs' own, as a box of another size or place if the settings say so."""
        grids = [each.grid for each in (base, *members) if each is not None]
        cubes = sorted(grids, key=lambda grid: (isinstance(grid, BareGrid), grid.shape[0] == 1))
        grid = self.grid or next((each for each in cubes[1:] if self._restructures(base, each)), cubes[0])
        box = self.settings.model_dump(include={"cell_size", "origin", "rotation"}, exclude_none=True)
        if not (box or self.grid):
            _require_one_grid(grid, members)
        if not box:
            return grid
        if not isinstance(grid, BoxGrid):
            raise InputError(
                "A corner-point grid has its own geometry. Leave the cell size, origin and rotation unset."
            )
        if isinstance(grid, BareGrid) and "cell_size" in box:
            grid = BoxGrid(grid.shape, active=grid.active, zones=grid.zones)
        return replace(grid, **box)


def parts_of(ensembles: Sequence[Ensemble[Property]]) -> list[Part]:
    """Each ensemble at the place that its quantity gives it."""
    return [Part(keyword_of(each[0]), each) for each in ensembles]


def with_properties(model: ReservoirModel, new: Mapping[str, Property]) -> ReservoirModel:
    """The model with new values wherever these properties have any. PERMY and PERMZ keep their ratio to PERMX."""
    old = model.properties | (revived(model, new["PORO"]) if "PORO" in new else {})
    followers = [keyword for keyword in ("PERMY", "PERMZ") if "PERMX" in new and {"PERMX", keyword} <= old.keys()]
    kept = old | {keyword: _in_proportion(old[keyword], old["PERMX"], new["PERMX"]) for keyword in followers}
    kept |= {key: _ones(each) for key, each in new.items() if key in ("NTG", *MULTIPLIERS) and key not in kept}
    replaced = {keyword: overlay(kept[keyword], each) if keyword in kept else each for keyword, each in new.items()}
    fluids = replace(model.fluids, height_functions=()) if "SWATINIT" in new else model.fluids
    return replace(model, properties=kept | replaced, fluids=fluids)


def _ones(factor: Property) -> Property:
    """What a model without that factor has."""
    return replace(factor, values=np.broadcast_to(np.float32(1), factor.grid.shape))


def _in_proportion(follower: Property, old: Property, new: Property) -> Property:
    """Cells that had no permeability take the median ratio."""
    permeable = old.known & follower.known & (old.values > 0)
    ratio = np.divide(follower.values, old.values, out=np.ones_like(old.values), where=permeable)
    if permeable.any():
        ratio[~permeable] = np.median(ratio[permeable])
    changed = new.known & (new.values != old.values)
    return replace(follower, values=np.where(changed, ratio * new.values, follower.values))


def _require_one_grid(grid: Grid, members: Sequence[Property]) -> None:
    for member in members:
        own = member.grid
        if not (isinstance(own, BareGrid) or _is_map(own, grid) or own.same_as(grid) or own.shape != grid.shape):
            raise InputError(f"{member.name} lies on another grid than the rest. Choose properties of one grid.")


def _is_map(own: Grid, grid: Grid) -> bool:
    return isinstance(own, BoxGrid) and own.shape[0] == 1 and (own.shape != grid.shape or not isinstance(grid, BoxGrid))


def _placed(member: Property, keyword: str, grid: Grid) -> Property:
    """The member as the keyword's quantity. A cube goes onto the grid cell by cell, and a map by position."""
    if keyword in BY_KEYWORD and quantity_of(member.quantity).keyword != keyword:
        member = member.measuring(BY_KEYWORD[keyword].key)
    if isinstance(member.grid, BareGrid) or _is_map(member.grid, grid):
        return on_grid(member, grid)
    if member.grid.shape != grid.shape:
        raise InputError(
            f"{keyword} has {format_shape(member.grid.shape)} cells but the grid has {format_shape(grid.shape)}. "
            "Choose properties of one grid."
        )
    if member.grid is grid or not is_mirrored(member.grid, grid):
        return replace(member, grid=grid)
    if keyword.startswith(_OF_SIDES):
        raise InputError(f"{keyword} {_MIRRORED}")
    return replace(member, grid=grid, values=unmirrored(member.values, member.grid, grid))


def restructured(model: ReservoirModel, grid: Grid) -> ReservoirModel:
    """The model on the same cells at other depths. Its contacts stay where they are."""
    return with_transition_zone_of(model, _moved(model, grid))


def _moved(model: ReservoirModel, grid: Grid) -> ReservoirModel:
    if model.grid is grid:
        return model
    if model.schedule and is_mirrored(model.grid, grid):
        raise InputError(f"The schedule of {model.name} {_MIRRORED}")
    return replace(
        model, grid=grid, properties={key: _placed(each, key, grid) for key, each in model.properties.items()}
    )


def _by_facies(model: ReservoirModel, settings: ModelSettings) -> dict[str, Property]:
    """The properties that are typed as a value per facies."""
    typed = {"PORO": settings.facies_porosity, "PERMX": settings.facies_permeability}
    return {keyword: _filled(model, keyword, values) for keyword, values in typed.items() if values}


def _filled(model: ReservoirModel, keyword: str, typed: Mapping[int, float]) -> Property:
    facies = model.require("FACIES", f"Choose the facies for which {keyword} is given.")
    if strays := typed.keys() - set(facies.codes):
        codes = ", ".join(map(str, facies.codes))
        raise InputError(f"{keyword} is given for facies {min(strays)}, but the codes are {codes}.")
    values: Array = np.full(model.grid.shape, np.nan, np.float32)
    for code, value in typed.items():
        values[facies.values == code] = value
    untyped = [each.name for each in facies.facies if each.code not in typed and (facies.values == each.code).any()]
    if untyped and keyword not in model.properties:
        raise InputError(f"{keyword} is not given for {', '.join(untyped)}. Give a value for each facies.")
    return Property(keyword, model.grid, values).measuring(BY_KEYWORD[keyword].key)
