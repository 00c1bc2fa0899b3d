"""DLIS files, through dlisio: a sheet per frame."""

from pathlib import Path
from typing import Any

import numpy as np

from ...core import Column, InputError, units
from ..tables import Sheet
from ..tables.headings import clean_unit, unique_names

MAX_BINS = 256


def read_dlis(path: Path) -> list[Sheet]:
    from dlisio import dlis

    try:
        with dlis.load(str(path)) as files:
            sheets = [_sheet(frame, file, path) for file in files for frame in file.frames]
    except (RuntimeError, ValueError, EOFError, IndexError, KeyError, AttributeError) as error:
        reason = next((line.strip() for line in str(error).splitlines() if line.strip()), "no reason given")
        raise InputError(
            f"{path.name} is cut short or is not a DLIS file ({' '.join(reason.split())}). Get a complete copy."
        ) from error
    if not (sheets := [sheet for sheet in sheets if len(sheet)]):
        raise InputError(f"{path.name} holds no frames of logs.")
    return sheets


def _sheet(frame: Any, file: Any, path: Path) -> Sheet:
    records, source = frame.curves(strict=False), f"{path.name}, frame {frame.name}"
    names = unique_names(str(channel.name) for channel in frame.channels)
    columns, descriptions, skipped = [], {}, []
    for name, channel, field in zip(names, frame.channels, records.dtype.names[1:], strict=True):
        values, unit = records[field], clean_unit(str(channel.units or ""))
        if values.dtype.kind not in "fiu" or values[:1].size > MAX_BINS:
            skipped.append(name)
        elif values.ndim == 1:
            columns.append(Column(name, _doubles(values), unit))
            descriptions[name] = str(getattr(channel.long_name, "quantity", channel.long_name) or "")
        elif len(values):
            bins = _doubles(values).reshape(len(values), -1).T
            columns += [Column(f"{name}[{number}]", each, unit) for number, each in enumerate(bins, 1)]
    by_depth = "DEPTH" in str(frame.index_type) and columns
    return Sheet(
        str(frame.name),
        source,
        tuple(columns),
        cautions=(f"{source}: text, images and waveforms are not read: {', '.join(skipped)}.",) if skipped else (),
        kind="logs",
        roles={"md": columns[0].name} if by_depth else {},
        well=next((str(origin.well_name).strip() for origin in file.origins if origin.well_name), path.stem),
        datum=_datum(file),
        descriptions=descriptions,
        needs_depth_unit=True,
    )


def _doubles(values: Any) -> Any:
    with np.errstate(invalid="ignore"):
        return np.where(np.isfinite(values), values, np.nan).astype(float)


def _datum(file: Any) -> float | None:
    for parameter in file.parameters:
        if parameter.name in ("EKB", "EDF") and "VALUES" in parameter.attic.keys():  # noqa: SIM118 - not a mapping
            stored = parameter.attic["VALUES"]
            unit, value = units.recognise(stored.units, like="m"), next(iter(stored.value or ()), None)
            if unit and isinstance(value, float | int) and value > -999:
                return units.convert(float(value), unit, "m")
    return None
