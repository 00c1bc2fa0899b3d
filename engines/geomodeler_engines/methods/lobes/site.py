"""Where the lobes are laid: the zone of the grid, with the settings and the maps turned into its axes."""

import math
from typing import NamedTuple

import numpy as np

from ...core import BareGrid, BoxGrid, Context, Domain, Grid, InputError, Property, units
from .geology.columns import grid_columns
from .geology.mud import Gauge
from .geology.presets import PRESETS
from .geology.rules import Floats, Rules, Source, flat_basin
from .geology.settings import NET_TO_GROSS_RANGE
from .geology.supply import complexes_in
from .geology.system import FanDesign, LobeSystem
from .settings import LobeInputs, LobeSettings

EAST = 90.0
MOST_LOBES = 50_000
MOST_LOBES_WITH_WELLS = 15_000
MOST_NODES = 300_000
FEEDER_WIDTH = 0.16  # of the lobes' width
GAUGE_COLUMNS = 1500


class Site(NamedTuple):
    """``azimuth`` is the compass direction of the system's heading, in degrees."""

    domain: Domain
    system: LobeSystem
    azimuth: float


def find_site(inputs: LobeInputs, settings: LobeSettings, context: Context) -> Site:
    """The flattened box with the rules turned into its axes. Refuses lobes far too small for it."""
    domain = Domain.of(choose_grid(inputs, settings), settings.zone)
    azimuth = _azimuth(domain, settings)
    rules = settings.rules(heading_in(domain.grid, azimuth))
    _check_scale(rules, domain, MOST_LOBES_WITH_WELLS if inputs.hard else MOST_LOBES, context)
    dip = heading_in(domain.grid, azimuth if settings.slope_azimuth is None else settings.slope_azimuth)
    gradient = math.tan(math.radians(settings.slope))
    depths = None
    if inputs.bathymetry:
        depths = units.convert(
            _map_of(inputs.bathymetry.as_property(), domain, context), inputs.bathymetry.unit or "m", "m"
        )
    fan = _fan_design(inputs, settings, domain, rules, context) if is_muddy(inputs, settings) else None
    system = LobeSystem(rules, _sides(domain), (gradient * math.cos(dip), gradient * math.sin(dip)), depths, fan)
    basin = system.geology().basin
    if basin.floor.max() > basin.height:
        context.warn(
            f"The sea floor has {basin.floor.max():,.0f} m of relief but the model is {basin.height:,.0f} m thick, "
            "so its highs stay bare of lobes and are filled with mud."
        )
    return Site(domain, system.with_supply_matched(context.check), azimuth)


def has_source(settings: LobeSettings) -> bool:
    return settings.source is not None or PRESETS[settings.preset].net_to_gross is not None


def is_muddy(inputs: LobeInputs, settings: LobeSettings) -> bool:
    return has_source(settings) or settings.net_to_gross is not None or inputs.trend is not None


def choose_grid(inputs: LobeInputs, settings: LobeSettings) -> Grid:
    """The user's grid; else, unless cells are given, that of the base or blocked wells; else the preset's box."""
    if inputs.grid and settings.cells:
        raise InputError("Both a grid and a number of cells are given. Leave one of them out.")
    if inputs.grid:
        return inputs.grid
    base = inputs.base[0].grid if inputs.base else None
    for grid in () if settings.cells else (base, inputs.hard.grid if inputs.hard else None):
        if grid and not isinstance(grid, BareGrid):
            return grid
    preset = PRESETS[settings.preset]
    nx, ny, nz = settings.cells or (base.shape[::-1] if base else preset.cells)
    return BoxGrid((nz, ny, nx), (preset.extent[0] / nx, preset.extent[1] / ny, preset.extent[2] / nz))


def heading_in(grid: Grid, azimuth: float) -> float:
    """A compass direction as radians from the grid's I axis towards its J axis."""
    bearing = math.radians(azimuth)
    along_i, along_j = np.linalg.solve(grid.directions().T, [math.sin(bearing), math.cos(bearing)]).round(12)
    return math.atan2(along_j, along_i)


def azimuth_of(grid: Grid, along_axes: Floats) -> Floats:
    """The compass directions in degrees of ``(..., 2)`` vectors along I and J."""
    east, north = np.moveaxis(along_axes @ grid.directions(), -1, 0)
    return np.asarray(np.degrees(np.arctan2(east, north)) % 360)


def _sides(domain: Domain) -> tuple[float, float, float]:
    (nz, ny, nx), (dx, dy, dz) = domain.shape, domain.cell_size
    return nx * dx, ny * dy, nz * dz


def _active_extent(domain: Domain) -> tuple[Floats, Floats]:
    """The middle and the sides of the active columns, in metres along the box."""
    columns = np.argwhere(domain.active.any(axis=0))[:, ::-1]
    first, last = np.array([columns.min(axis=0), columns.max(axis=0) + 1]) * domain.cell_size[:2]
    return (first + last) / 2, last - first


def _azimuth(domain: Domain, settings: LobeSettings) -> float:
    """As typed; else from a typed source to the middle of the grid; else east."""
    if settings.azimuth is not None:
        return settings.azimuth
    if settings.source is None:
        return EAST
    return float(azimuth_of(domain.grid, _active_extent(domain)[0] - _in_box(domain, settings.source)))


def _in_box(domain: Domain, xy: tuple[float, float]) -> Floats:
    """A map position in metres along the box, measured from the nearest column since a grid may be curved."""
    j, i = np.nonzero(domain.active.any(axis=0))
    offsets = xy - domain.grid.centres(domain.zone.start + domain.active.argmax(axis=0)[j, i], j, i)[:, :2]
    nearest = np.linalg.norm(offsets, axis=1).argmin()
    centre = (np.array([i[nearest], j[nearest]]) + 0.5) * domain.cell_size[:2]
    return np.asarray(centre + np.linalg.solve(domain.grid.directions().T, offsets[nearest]))


def _check_scale(rules: Rules, domain: Domain, most_lobes: int, context: Context) -> None:
    if not domain.active.any():
        raise InputError(f"{domain.zone.name or 'The grid'} has no active cells. Choose another.")
    length_x, length_y, height = _sides(domain)
    area = (length_x + rules.radius) * (length_y + rules.radius)
    # A lobe's volume is half its area times its thickness; healing and overfill call for about 60% more.
    lobes = 1.6 * area * (height + rules.thickness) / (0.5 * math.pi * rules.radius**2 * rules.thickness)
    if lobes > most_lobes:
        raise InputError(
            f"About {lobes:,.0f} lobes of {rules.length:g} x {rules.width:g} x {rules.thickness:g} m would fill "
            f"{length_x:,.0f} x {length_y:,.0f} x {height:,.0f} m, but the limit is {most_lobes:,}. "
            "Use larger lobes, or model one zone at a time."
        )
    if flat_basin(rules, length_x, length_y, height).floor.size > MOST_NODES:
        raise InputError(
            f"Lobes of {rules.length:g} x {rules.width:g} m are too small for a map of {length_x:,.0f} x "
            f"{length_y:,.0f} m. Use larger lobes or a smaller grid."
        )
    if min(rules.length, rules.width) < 3 * min(domain.cell_size[:2]) or rules.thickness < domain.cell_size[2]:
        context.warn("The cells are too large to show single lobes, so each holds an average. Refine the grid.")


def _map_of(values: Property, domain: Domain, context: Context) -> Floats:
    """A value for each ``(ny, nx)`` column: that of a map, or the mean of a cube over the zone."""
    from scipy import ndimage

    plan = domain.shape[1:]
    if isinstance(values.grid, BareGrid) and values.grid.shape[0] == 1 and values.grid.shape[1:] != plan:
        stretched = ndimage.zoom(values.numbers[0], np.divide(plan, values.grid.shape[1:]), order=1)
        values = Property(values.name, BareGrid((1, *plan), oriented=values.grid.oriented), stretched[None])
    by_column = np.ma.masked_invalid(domain.extract(values)).mean(axis=0, dtype=float).filled(np.nan)
    missing = np.isnan(by_column)
    if missing.all():
        raise InputError(f"{values.name} has no values in the zone. Choose another.")
    if (missing & domain.active.any(axis=0)).any():
        context.warn(f"{values.name} leaves part of the grid uncovered; the nearest value is used there.")
    nearest = ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True)
    return np.asarray(by_column[tuple(nearest)])


def _fan_design(
    inputs: LobeInputs, settings: LobeSettings, domain: Domain, rules: Rules, context: Context
) -> FanDesign:
    volumes = domain.grid.volumes()[domain.layers]
    by_column = np.sum(volumes, axis=0, where=domain.active)
    trend, net_to_gross = None, PRESETS["fan"].net_to_gross
    if inputs.trend:
        trend = _map_of(inputs.trend, domain, context)
        if trend.min() < 0 or not 0 < trend.max() <= 1 + 1e-6:
            raise InputError(
                f"{inputs.trend.name} runs from {trend.min():g} to {trend.max():g}, but a map of net-to-gross lies "
                "between 0 and 1 and has some sand. Choose another, or rescale it."
            )
        net_to_gross = float(np.clip(np.average(trend, weights=by_column), *NET_TO_GROSS_RANGE))
    net_to_gross = settings.net_to_gross or net_to_gross
    assert net_to_gross is not None
    return FanDesign(
        net_to_gross=net_to_gross,
        source=_source(settings, domain, rules) if has_source(settings) else Source(),
        angle=math.radians(settings.fan_angle),
        complexes=settings.complexes or complexes_in(_sides(domain)[2], rules),
        trend=trend,
        active=by_column / by_column.max(),
        gauge=_gauge(domain, rules, volumes),
    )


def _source(settings: LobeSettings, domain: Domain, rules: Rules) -> Source:
    """By default where the line of flow through the middle of the active cells enters them."""
    (middle, sides), flow = _active_extent(domain), np.array([math.cos(rules.heading), math.sin(rules.heading)])
    if settings.source is None:
        place = middle - flow / np.max(2 * np.abs(flow) / sides)
    else:
        place = _in_box(domain, settings.source)
    to_far_edge = float((middle - place) @ flow + np.abs(flow) @ sides / 2)
    reach = settings.fan_length or to_far_edge
    to_box = float(np.linalg.norm(place - place.clip(middle - sides / 2, middle + sides / 2)))
    if to_far_edge <= 0 or to_box >= min(reach, 20 * sides.max()):
        raise InputError(
            f"The fan misses the grid, whose edge is {to_box:,.0f} m from the source. "
            "Check the source's map coordinates, the azimuth and the fan's length."
        )
    width = FEEDER_WIDTH * rules.width if settings.feeder_width is None else settings.feeder_width
    depth = settings.feeder_depth or rules.thickness
    x, y = place.tolist()
    return Source(x, y, reach, settings.distal_thinning, settings.distal_fining, width, depth)


def _gauge(domain: Domain, rules: Rules, volumes: Floats) -> Gauge:
    columns = grid_columns(flat_basin(rules, *_sides(domain)), domain.shape)
    chosen = np.flatnonzero(domain.active.any(axis=0))
    stride = math.ceil(len(chosen) / GAUGE_COLUMNS)
    # A stride that divides the rows would sample the same few lines of each.
    while math.gcd(stride, domain.shape[2]) > 1:
        stride += 1
    chosen = chosen[::stride]
    j, i = np.divmod(chosen, domain.shape[2])
    weights = volumes[:, j, i] * domain.active[:, j, i]
    return Gauge(columns._replace(x=columns.x[chosen], y=columns.y[chosen]), weights / weights.sum())
