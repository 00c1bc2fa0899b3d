"""Channels against the wells."""

from typing import Any

import numpy as np

from ...core import Array, Card, Context, Ensemble, Property, Table
from ...geostats.percentiles import CASES, low_mid_high
from .preparation import Prepared, ZoneModel, net_to_gross

MOST_REALIZATIONS = 50


def score_card(prepared: Prepared, ensemble: Ensemble[Property], context: Context) -> Card:
    numbers, codes = ensemble.numbers[:MOST_REALIZATIONS], [each.code for each in prepared.facies]
    shares = []
    for done, number in enumerate(numbers):
        context.progress(done / len(numbers), "Scoring")
        values = ensemble.load(number).values
        shares.append([_shares(values[zone.domain.layers][zone.domain.active], codes) for zone in prepared.zones])
    notes, tables = [], []
    for zone, own in zip(prepared.zones, np.swapaxes(shares, 0, 1), strict=True):
        columns: dict[str, Any] = {"Share of": ["Net-to-gross", *(each.name for each in prepared.facies)]}
        if len(zone.logged.wells.values):
            columns["Wells [v/v]"] = _shares(zone.logged.wells.values, codes)
        columns |= {f"{case} [v/v]": row for case, row in zip(CASES, low_mid_high(own), strict=True)}
        label = prepared.label(zone)
        tables.append(Table.of(f"Proportions in {label}" if label else "Proportions", columns))
        notes.append(f"{label}: {_note(zone)}" if label else _note(zone))
    return Card("Score card", tuple(notes), tuple(tables))


def _shares(values: Array, codes: list[int]) -> list[float]:
    return [net_to_gross(values), *(float(np.mean(values == code)) for code in codes)]


def _note(zone: ZoneModel) -> str:
    geology, net = zone.model.courses.geology, zone.shares.net
    if not geology.net_to_gross:
        return "The wells hold no floodplain or channel, so their commonest facies lies round lenses of the others."
    levees = f", with levees {geology.levee_width:.0f} m wide" if geology.levee_width else ""
    sizes = f"{geology.width:.0f} m wide and {geology.thickness:.3g} m thick"
    note = f"Channels are about {sizes}{levees}, and flow towards {geology.azimuth % 360:.0f} degrees."
    if net is not None and net.varies:
        note += " Each realization draws its net-to-gross."
        note += f" The wells are worth {net.samples:,.0f} independent samples." if net.samples else ""
    return note
