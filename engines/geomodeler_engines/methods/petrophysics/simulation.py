"""One realization of a plan: for each rock, draw what the wells leave open, and then simulate."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import Array, Context, Facies, Grid, Items, Model, Property
from ...geostats.covariance import Covariance
from ...geostats.curved_fields import CurvedField
from ...geostats.fields import GaussianField
from ...geostats.score_model import Drawn
from ...geostats.strata import stratified_ranks
from .draws import record_draws
from .plan import Plan, ZonePlan
from .rocks import Frame, Rock
from .samples import Variable

TRANSFORMS = "transforms"
# A local azimuth means nothing unless one direction is the longer.
_LEAST_CURVED_ANISOTROPY = 3


@dataclass
class Simulation:
    """``seed`` is the run's, by which draws are spread over its realizations."""

    plan: Plan
    seed: int
    number: int
    rng: np.random.Generator
    context: Context

    def run(self, grid: Grid, facies: Property | None) -> Items:
        plan, own_seed = self.plan, int(self.rng.integers(2**63))
        last_wanted = max((n for n, each in enumerate(plan.variables) if self.context.wants(each.output)), default=0)
        cubes = {each: np.full(grid.shape, np.nan, np.float32) for each in plan.variables[: last_wanted + 1]}
        transforms = Model("Transforms", TRANSFORMS)
        rocks = [(zone, code) for zone in plan.zones for code in zone.rocks]
        for done, (zone, code) in enumerate(rocks):
            self.context.progress(done / len(rocks))
            layers, driver = zone.frame.domain.layers, None
            where = np.ones(zone.frame.domain.shape, bool) if facies is None else facies.values[layers] == code
            if grid.active is not None:
                where &= grid.active[layers]
            if not len(cells := np.flatnonzero(where)):
                continue
            for (variable, cube), rock in zip(cubes.items(), zone.rocks[code], strict=False):
                key = [zone.zone.start, code % 2**16, zlib.crc32(variable.name.encode())]
                rng, ranks = np.random.default_rng([own_seed, *key]), ranks_of(rock, [self.seed, *key], self.number)
                scores, drawn = self._scores(zone, variable, rock, driver, ranks, rng)
                rock.transform.fill(cube[layers], cells, scores, driver)
                _keep(transforms, zone, rock.facies, variable, rock, drawn)
                driver = cube[layers]
        results: Items = {each.output: _as_property(each, cube, grid) for each, cube in cubes.items()}
        return results | {TRANSFORMS: transforms}

    def _scores(
        self,
        zone: ZonePlan,
        variable: Variable,
        rock: Rock,
        driver: Array | None,
        ranks: Array,
        rng: np.random.Generator,
    ) -> tuple[Array, Drawn]:
        frame, model, check = zone.frame, rock.model, self.context.check
        if rock.transform.is_certain:
            return np.zeros(frame.domain.shape, np.float32), model.centre
        covariance = covariance_of(self.plan, frame, rock, ranks)
        box = (frame.domain.shape, frame.scales.cell_size, covariance, model.cells)
        field = GaussianField(*box, check=check)
        drawn = model.draw(ranks[2:], field.kriging.times_covariance if field.kriging else None)
        residuals = residuals_of(rock, drawn, _driver_at_wells(zone, rock, driver))
        scores = (field if frame.azimuths is None else CurvedField(*box, frame.azimuths)).simulate(
            rng, residuals, check
        )
        drawn.turn_into_scores(scores)
        name = self.plan.name_of(zone.zone, rock.facies)
        typical_driver = None if driver is None else zone.rocks[rock.facies.code][0].typical
        record_draws(variable, name, rock, drawn, covariance, typical_driver, self.context)
        return scores, drawn


def ranks_of(rock: Rock, seed: list[int], number: int) -> Array:
    """For the two parts of the variogram, the spread and each coefficient."""
    return stratified_ranks(seed, number, 3 + len(rock.model.centre.coefficients))


def covariance_of(plan: Plan, frame: Frame, rock: Rock, ranks: Array) -> Covariance:
    covariance = rock.model.covariance(*ranks[:2])
    if frame.azimuths is not None:
        major, minor, _ = covariance.structures[0].ranges
        stretch = np.sqrt(_LEAST_CURVED_ANISOTROPY * minor / major)
        return covariance.stretched(stretch, 1 / stretch, 1) if rock.is_fitted and stretch > 1 else covariance
    return covariance if plan.azimuth is None else covariance.along(plan.azimuth)


def residuals_of(rock: Rock, drawn: Drawn, driver: Array | None) -> Array:
    """The wells' values as a standard Gaussian field must have them."""
    scores = rock.transform.scores(rock.samples.values, driver)
    return (scores - drawn.trend_at(rock.samples.cells)) / drawn.spread_at(rock.samples.cells)


def _driver_at_wells(zone: ZonePlan, rock: Rock, driver: Array | None) -> Array | None:
    """The logged porosity at the cells of permeability, or else the simulated one."""
    if driver is None:
        return None
    porosity = zone.rocks[rock.facies.code][0]
    logged = porosity.samples.values_at(rock.samples.cells)
    known = np.where(np.isnan(logged), driver[tuple(rock.samples.cells.T)], logged)
    return np.nan_to_num(known, nan=float(porosity.typical.mean()))


def _keep(transforms: Model, zone: ZonePlan, facies: Facies, variable: Variable, rock: Rock, drawn: Drawn) -> None:
    """What turns this realization's values back into normal scores: see docs/properties.md."""
    name = f"{zone.zone.start}/{facies.code}/{variable.name}"
    details: dict[str, Any] = {"layers": [zone.zone.start, zone.zone.stop], "facies": facies.code}
    details |= {"quantity": variable.quantity, "span": list(map(float, rock.transform.span))}
    transforms.settings[name] = details | {"mean": float(drawn.coefficients[0]), "deviation": drawn.deviation}
    transforms.arrays[name] = rock.transform.quantiles


def _as_property(variable: Variable, cube: Array, grid: Grid) -> Property:
    """The fields pass through the wells already, but for rounding and for cells that count for no facies."""
    at = tuple(variable.samples.cells.T)
    cube[at] = np.where(np.isnan(cube[at]), np.nan, variable.samples.values)
    return Property(variable.name, grid, cube, variable.unit, quantity=variable.quantity)
