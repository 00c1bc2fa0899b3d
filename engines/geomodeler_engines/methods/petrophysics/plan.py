"""Every rock of every zone, fitted once for a run."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ...core import Context, Domain, Facies, InputError, Property, Zone, quantity_of
from ...geostats.covariance import Covariance, azimuth_on_grid
from ...geostats.score_model import Fixed
from ...geostats.trends import Covariate, zone_covariates
from ...geostats.variogram_fit import Scales
from ...geostats.variogram_tables import Subject, read_variograms_of, variogram_for
from .declarations import PropertyInputs, PropertySettings
from .permeability import fit_permeability
from .rocks import Brief, Frame, Rock, fit_rock
from .samples import ONE_ROCK, Site, Variable
from .variables import Request

# Without one, a very smooth model overshoots between unlike neighbours.
_LEAST_SMOOTH_NUGGET = 1e-3


@dataclass(frozen=True, eq=False)
class ZonePlan:
    """``rocks`` go by facies code, and hold one for each variable. Only the ``present`` facies are reported on."""

    frame: Frame
    rocks: Mapping[int, tuple[Rock, ...]]
    present: tuple[Facies, ...]

    @property
    def zone(self) -> Zone:
        return self.frame.domain.zone


class Entry(NamedTuple):
    plan: ZonePlan
    variable: Variable
    rock: Rock


@dataclass(frozen=True, eq=False)
class Plan:
    """A second variable is a cloud about the first. ``azimuth`` is a typed one, in degrees from J towards I."""

    variables: tuple[Variable, ...]
    zones: tuple[ZonePlan, ...]
    has_facies: bool
    azimuth: float | None

    def entries(self) -> Iterator[Entry]:
        for zone in self.zones:
            for facies in zone.present:
                yield from (Entry(zone, *pair) for pair in zip(self.variables, zone.rocks[facies.code], strict=True))

    def name_of(self, zone: Zone, facies: Facies) -> str:
        """As in "Sand, Upper"; empty for the one rock of a grid without zones."""
        return ", ".join(filter(None, [facies.name * self.has_facies, zone.name]))


def make_plan(request: Request, context: Context) -> Plan:
    inputs, settings, site = request.inputs, request.settings, request.site
    has_wells = any(len(each.samples.values) for each in request.variables)
    if inputs.secondary and settings.secondary_correlation is None and not has_wells:
        raise InputError(f"No well ties the rock to {inputs.secondary.name}. Give the Secondary correlation.")
    asked = Fixed(settings.fix_distributions, settings.fix_trends, settings.fix_ranges)
    fixed, given = asked if has_wells else Fixed(True, True, True), _given_variograms(request)
    zones = []
    for done, zone in enumerate(site.zones):
        frame, rocks = _frame(inputs, settings, Domain(site.grid, zone)), {}
        for facies in site.facies:
            context.progress(done / len(site.zones), f"Fitting {facies.name}")
            first, *others = (
                Brief(
                    frame, facies, each, typed(facies.code), given(Subject(zone.name, facies.name, each.title)), fixed
                )
                for each, typed in zip(request.variables, request.typed, strict=True)
            )
            driver = fit_rock(replace(first, secondary_correlation=settings.secondary_correlation))
            unaided = [replace(each, frame=replace(frame, secondary=None)) for each in others]
            rocks[facies.code] = (driver, *(fit_permeability(each, driver, first.variable.samples) for each in unaided))
        zones.append(ZonePlan(frame, rocks, _present(site, zone, rocks)))
    azimuth = None if settings.azimuth is None else float(azimuth_on_grid(settings.azimuth, site.grid))
    plan = Plan(request.variables, tuple(zones), site.facies is not ONE_ROCK, azimuth)
    _warn_of_unsampled(plan, context)
    return plan


def _given_variograms(request: Request) -> Callable[[Subject], Covariance | None]:
    """Typed ranges go before a table's models."""
    settings, grid, table = request.settings, request.site.grid, request.inputs.variograms
    models = {}
    if typed := settings.typed_covariance():
        models = {Subject("", "", ""): typed}
    elif table:
        wanted = product(request.site.zones, request.site.facies, request.variables)
        models = read_variograms_of(
            table, [Subject(zone.name, facies.name, each.title) for zone, facies, each in wanted]
        )

    def given(subject: Subject) -> Covariance | None:
        if (covariance := variogram_for(models, subject)) is None:
            return None
        if any(each.model not in ("spherical", "exponential") for each in covariance.structures):
            covariance = replace(covariance, nugget=max(covariance.nugget, _LEAST_SMOOTH_NUGGET)).with_sill(1)
        return covariance.on_grid(grid)

    return given


def _frame(inputs: PropertyInputs, settings: PropertySettings, domain: Domain) -> Frame:
    secondary = _secondary(inputs.secondary, domain) if inputs.secondary else None
    azimuths = azimuth_on_grid(domain.extract(inputs.local_azimuth), domain.grid) if inputs.local_azimuth else None
    return Frame(domain, Scales.of(domain), zone_covariates(domain) if settings.trends else (), secondary, azimuths)


def _secondary(source: Property, domain: Domain) -> Covariate:
    if source.facies:
        raise InputError(f"{source.name} holds codes, so it cannot be the secondary variable. Choose it as the Facies.")
    values = domain.extract(source)
    if quantity_of(source.quantity).logarithmic:
        values = np.log10(np.where(values > 0, values, np.float32("nan")))
    return Covariate("secondary", f"with {source.name}", np.where(np.isinf(values), np.float32("nan"), values))


def _present(site: Site, zone: Zone, rocks: Mapping[int, tuple[Rock, ...]]) -> tuple[Facies, ...]:
    if site.facies is ONE_ROCK:
        return site.facies
    codes = site.example.values[zone.start : zone.stop] if site.example else np.empty(0)
    return tuple(each for each in site.facies if rocks[each.code][0].basis == "wells" or (codes == each.code).any())


def _warn_of_unsampled(plan: Plan, context: Context) -> None:
    missing: dict[tuple[str, str], list[str]] = {}
    for zone, variable, rock in plan.entries():
        missing.setdefault((rock.basis, plan.name_of(zone.zone, rock.facies) or "the rock"), []).append(variable.title)
    for (basis, name), titles in missing.items():
        start = f"No well gives the {' or '.join(titles)} of {name}"
        if basis == "wide prior":
            context.warn(f"{start}, so it has a wide prior. Type its values to narrow that.")
        elif basis == "other zones":
            context.warn(f"{start}, so it is taken from the other zones, with more doubt.")
