"""A sheet of stations as a well with a trajectory."""

from dataclasses import replace

import numpy as np

from ...core import Array, Context, InputError, Trajectory, Well, units
from ..tables import Sheet
from ..tables.headings import key
from .lengths import role_in_metres

PATH_ROLES = ("md", "inclination", "azimuth", "x", "y", "dx", "dy", "z", "elevation", "tvd")
_AGREE = 1.0
_NEARLY_VERTICAL = 5.0


def lists_positions(sheet: Sheet) -> bool:
    has = {role for role in PATH_ROLES if sheet.find(role)}
    return bool(has & {"z", "elevation", "tvd"}) and ({"x", "y"} <= has or {"dx", "dy"} <= has)


def has_angles(sheet: Sheet) -> bool:
    return all(sheet.find(role) for role in ("md", "inclination", "azimuth"))


def survey_well(sheet: Sheet, context: Context) -> Well:
    """The well by minimum curvature from its angles, or through its listed positions."""
    if not (has_angles(sheet) or lists_positions(sheet)):
        raise InputError(
            f"{sheet.source}: a survey needs MD, inclination and azimuth, or X, Y and depth. "
            f"Its columns are {', '.join(column.name for column in sheet.columns)}."
        )
    sheet = _in_order(sheet)
    depths = role_in_metres(sheet, "md", context)
    listed = listed_well(sheet, depths, context) if lists_positions(sheet) else None
    if depths is None or not has_angles(sheet):
        assert listed
        return listed
    angles = _angles(sheet)
    if listed is None or listed.trajectory is None:
        return Well(sheet.well, (), _tied_in(sheet, depths, *angles, context), sheet.head, sheet.datum or 0.0)
    computed = Trajectory.from_survey(depths, *angles, listed.trajectory.xyz[0])
    misfit = np.linalg.norm(computed.xyz - listed.trajectory.xyz, axis=1).max()
    if misfit > _AGREE:
        context.warn(
            f"{sheet.source}: the angles lead up to {misfit:,.1f} m from the listed positions, which are used."
        )
    exact = misfit > _AGREE or not listed.trajectory.relative
    xyz = listed.trajectory.xyz if exact else computed.xyz
    return replace(listed, trajectory=replace(listed.trajectory, xyz=xyz, tangents=computed.tangents))


def _in_order(sheet: Sheet) -> Sheet:
    """The stations by increasing MD, without repeats; a gap or a depth out of order is an error."""
    roles = ("md", "inclination") if has_angles(sheet) else PATH_ROLES
    needed = [column for role in roles if (column := sheet.find(role))]
    blank = np.isnan([column.values for column in needed])
    if (partial := np.flatnonzero(blank.any(axis=0) & ~blank.all(axis=0))).size:
        name = needed[blank[:, partial[0]].argmax()].name
        raise InputError(f"{sheet.where(partial[0])}: {name} is missing. Fill it in or remove the station.")
    rows = np.flatnonzero(~blank.any(axis=0))
    if len(rows) < 2:
        raise InputError(f"{sheet.source}: a path needs at least two stations.")
    values = np.column_stack([column.values[rows] for column in needed])
    rows = rows[np.r_[True, np.diff(values, axis=0).any(axis=1)]]
    if depth := sheet.find("md"):
        rows = rows[::-1] if (np.diff(depth.values[rows]) < 0).all() else rows
        if (wrong := np.flatnonzero(np.diff(depth.values[rows]) <= 0)).size:
            before, after = rows[wrong[0] : wrong[0] + 2]
            raise InputError(
                f"{sheet.where(after)}: {depth.name} is {depth.values[after]:g} after {depth.values[before]:g}. "
                "It must increase from station to station."
            )
    return sheet.take(rows)


def _angles(sheet: Sheet) -> tuple[Array, Array]:
    degrees: list[Array] = []
    for role, low, high in (("inclination", 0, 180), ("azimuth", -360, 360)):
        column = sheet.find(role)
        assert column
        values = units.convert(column.values, units.recognise(column.unit, like="deg") or "deg", "deg")
        if degrees:  # A vertical hole has no azimuth.
            values = np.where(np.isnan(values) & (degrees[0] == 0), 0.0, values)
        if (wrong := np.flatnonzero(~((values >= low) & (values <= high)))).size:
            found = "empty" if np.isnan(values[wrong[0]]) else f"{values[wrong[0]]:g}"
            raise InputError(f"{sheet.where(wrong[0])}: {column.name} is {found}. Give {low} to {high} degrees.")
        degrees.append(values)
    return degrees[0], degrees[1]


def _tied_in(sheet: Sheet, depths: Array, inclination: Array, azimuth: Array, context: Context) -> Trajectory:
    """The path from the head. With no position for a first station below it, the hole starts vertically."""
    if depths[0] > 0 and inclination[0] > _NEARLY_VERTICAL:
        raise InputError(
            f"{sheet.where(0)}: the survey starts at MD {depths[0]:g} m, already inclined {inclination[0]:g} degrees. "
            "Add the stations above it, or tie it in with columns TVD, North and East."
        )
    if depths[0] > 0:
        context.warn(
            f"{sheet.source}: the survey starts at MD {depths[0]:g} m; it is tied in to a vertical start at 0."
        )
        depths, inclination, azimuth = (np.r_[0.0, values] for values in (depths, inclination, azimuth))
    return replace(Trajectory.from_survey(depths, inclination, azimuth, (0, 0, depths[0])), relative=True)


def _subsea_depths(sheet: Sheet, depths: Array | None, context: Context) -> Array | None:
    """Depth below sea level. Names do not tell the sign, but a well ends deeper than it starts."""
    stated = "elevation" if sheet.find("z") is None else "z"
    if (values := role_in_metres(sheet, stated, context)) is None:
        return None
    rise = values[0] - values[-1]
    from_surface = depths is not None and depths[0] < 1 and abs(rise) > 1
    upward = rise > 0 if from_surface or values.min() < 0 < values.max() else np.median(values) < 0
    return -values if upward else values


def listed_well(sheet: Sheet, depths: Array | None, context: Context) -> Well:
    """The well through the positions in a sheet. Without ``depths``, MD is the length along them."""
    on_map = bool(sheet.find("x") and sheet.find("y"))
    east, north = (role_in_metres(sheet, role, context) for role in (("x", "y") if on_map else ("dx", "dy")))
    subsea, vertical = _subsea_depths(sheet, depths, context), role_in_metres(sheet, "tvd", context)
    down = subsea if vertical is None else vertical * (-1 if np.median(vertical) < 0 else 1)
    if east is None or north is None or down is None:
        raise InputError(f"{sheet.source}: a path needs X, Y and a depth.")
    xyz = np.column_stack([east, north, down])
    if (gaps := np.flatnonzero(np.isnan(xyz).any(axis=1))).size:
        raise InputError(f"{sheet.where(gaps[0])}: a coordinate is missing. Fill it in or remove the station.")
    datum = sheet.datum
    if vertical is not None and subsea is not None:
        datum = float(down[0] - subsea[0])
    elif subsea is not None and depths is not None and depths[0] == 0:
        datum = -float(subsea[0])
    if depths is None:
        start = down[0] + (datum or 0.0) * (vertical is None)
        depths = start + np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(xyz, axis=0), axis=1))]
    head = sheet.head
    if not on_map or _are_offsets(sheet, xyz[0], depths[0]):
        xyz[:, 2] += (datum or 0.0) * (vertical is None)
        return Well(sheet.well, (), Trajectory(depths, xyz, relative=True), head, datum or 0.0)
    if head is None or depths[0] == 0:
        head = (float(east[0]), float(north[0]))
    _warn_of_header(sheet, head, datum, context)
    if subsea is None:
        return Well(sheet.well, (), Trajectory(depths, xyz - (*head, 0), relative=True), head, datum or 0.0)
    return Well(sheet.well, (), Trajectory(depths, np.column_stack([east, north, subsea])), head, datum or 0.0)


def _are_offsets(sheet: Sheet, first: Array, depth: float) -> bool:
    """Whether columns named North and East count from the head: no well strays further than it is deep."""
    column = sheet.find("x")
    return column is not None and key(column.name).startswith("east") and np.hypot(*first[:2]) <= depth + 0.01


def _warn_of_header(sheet: Sheet, head: tuple[float, float], datum: float | None, context: Context) -> None:
    if sheet.head and (distance := np.hypot(*np.subtract(sheet.head, head))) > _AGREE:
        context.warn(
            f"{sheet.source}: the header's well head lies {distance:,.0f} m from the first row, which is used."
        )
    if sheet.datum is not None and datum is not None and abs(sheet.datum - datum) > 0.05:
        context.warn(f"{sheet.source}: the header's datum is {sheet.datum:g} m but the rows' {datum:g} m is used.")
