"""The flood's pressure equation. With potentials as in ``cells`` and ``transport``:

flux across a face = T x (lo x drop in the oil's potential + lw x (that drop - drop in the water's excess))
flux into a well = its factor x the cell's mobility x (the cell's pressure - the well's at that depth)

The mobilities lo and lw are each that of the cell which the phase leaves.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ...core import Array, Context
from ...darcy.network import Network
from ...darcy.pressure import Flux, Limits, PressureSolver, Storage
from ...darcy.streams import Streams
from ...darcy.wells import Mixture, Period
from .cells import Cells
from .curves import evaluate
from .transport import Supply, balance

# What the cells fail to balance adds up over them, while the solver's tolerance is on its norm. So that is tightened in
# more than these few.
_TOLERANCE, _FEW_CELLS = 2.5e-3, 30_000
# In open rock water slumps within a time step, and a flow that followed its weight at once would swing to and fro. A
# solution takes up half of a change in that weight which alters the work by this share, and less of a greater one.
_SLUMP = 0.01
# That weight drives loops which do little work, but sort the fluids for good, so its change counts so many times.
_SLUMP_WEIGHT = 20
# The least share of its cells' mobility that a face keeps where it holds water below oil.
_LEAST_MOBILITY = 1e-3


class Weights(NamedTuple):
    """By cell: the share by which the work of the flow changes with its mobility, and with its fraction of water."""

    by_mobility: Array
    by_fraction: Array


class Outlets(NamedTuple):
    """By connection: the place in the streams that it draws from, and its Sm3/d if that were all oil, or all water."""

    places: Array
    oil: Array
    water: Array

    @classmethod
    def of(cls, network: Network, cells: Cells, flux: Flux, streams: Streams) -> "Outlets":
        fluxes, connected = flux.fluxes[network.face_count :], network.connected_cells
        upstream = np.where(fluxes > 0, connected, network.second[network.face_count :])
        oil_factors, water_factors = cells.volume_factors(connected)
        return cls(streams.places[upstream], fluxes / oil_factors, fluxes / water_factors)


class Drive(NamedTuple):
    """One solution of the pressure, which holds at the end of a time ``step``, and what it was solved for.

    Attributes:
        mobilities, fractions: Each cell's total, and the share of water in it by which the water was weighed.
        rises: The bar a day by which each cell's pressure changes as it stores fluid.
        well_pressures: At the bottom of each hole, in bar; NaN if it is shut.
    """

    step: int
    cells: Cells
    flux: Flux
    streams: Streams
    supply: Supply
    outlets: Outlets
    limits: Limits
    mobilities: Array
    fractions: Array
    weights: Weights
    rises: Array
    well_pressures: Array

    @property
    def potentials(self) -> Array:
        return self.flux.pressures[: len(self.rises)]

    def staleness(self, mobilities: Array, fractions: Array) -> float:
        """About the share by which the flow would change with these mobilities and fractions."""
        change = _weighted_change(self.weights.by_mobility, self.mobilities, mobilities)
        return change + _SLUMP_WEIGHT * self.slump(fractions)

    def slump(self, fractions: Array) -> float:
        """The share by which the water's weight would change the work."""
        return _weighted_change(self.weights.by_fraction, self.fractions, fractions)


class Driver:
    """Solves the pressure for one saturation after another. Its ``cells`` have the fluids at the last pressure."""

    def __init__(self, network: Network, cells: Cells, context: Context) -> None:
        self._network, self.cells = network, cells
        tolerance = _TOLERANCE * min(1, np.sqrt(_FEW_CELLS / network.cell_count))
        self.solver = PressureSolver(network, cells.potentials, context, tolerance)
        self._fluxes = np.zeros(len(network.first))
        self._last: Drive | None = None
        self._downward = np.lexsort((network.rock.depths[network.connected_cells], network.connected_wells))

    def _inflows(self, period: Period, mobilities: Array) -> Array:
        """Each connection's share of what enters its well, as it last flowed."""
        network, wells = self._network, self._network.connected_wells
        last = np.maximum(self._fluxes[network.face_count :], 0) * (period.factors > 0)
        expected = period.factors * mobilities[network.connected_cells]
        inflows = np.where(network.by_well(last)[wells] > 0, last, expected) + 1e-300
        return np.asarray(inflows / network.by_well(inflows)[wells])

    def _heads_in_wells(self, period: Period, mobilities: Array, fractions: Array) -> Array:
        """The water's excess weight from each well's reference depth down to its connections, in bar."""
        network, cells, connected = self._network, self.cells, self._network.connected_cells
        wells = network.connected_wells
        watered = np.where(period.signs[wells] < 0, 1, fractions[connected])
        below = network.rock.depths[connected] - period.reference_depths[wells]
        columns = _water_columns(self._downward, wells, below, self._inflows(period, mobilities), watered)
        return np.asarray((cells.water_gradient - cells.oil_gradient) * columns)

    def mixture(self, period: Period, mobilities: Array, fractions: Array) -> Mixture:
        """What each well would produce."""
        network, cells, connected = self._network, self.cells, self._network.connected_cells
        weights = self._inflows(period, mobilities)
        oil_factors, water_factors = cells.volume_factors(connected)
        oil, water = (1 - fractions[connected]) / oil_factors, fractions[connected] / water_factors
        parts = (oil, water, oil * cells.initial.ratios[cells.initial.regions[connected]], oil_factors, water_factors)
        return Mixture(*(network.by_well(weights * each) for each in parts))

    def solve(self, step: int, period: Period, shares: Array, earlier: Array, days: float) -> Drive:
        """``earlier`` are the cells' potentials so many ``days`` before."""
        network, cells, rock, last = self._network, self.cells, self._network.rock, self._last
        mobilities, fractions, capillary = evaluate(cells.curves, shares)
        mixture = self.mixture(period, mobilities, fractions)
        if last is not None:
            fractions = last.fractions + (fractions - last.fractions) / (1 + last.slump(fractions) / _SLUMP)
        scales = cells.sorting.capillary_scales
        excess = cells.sorting.buoyancy + scales * capillary if len(scales) else cells.sorting.buoyancy
        conductances, heads = np.empty((2, len(network.first)))
        faces = (rock.first, rock.second, rock.transmissibilities)
        _along_faces(faces, self._fluxes, mobilities, fractions, excess, conductances, heads)
        heads[network.face_count :] = self._heads_in_wells(period, mobilities, fractions)
        conductances[network.face_count :] = period.factors * mobilities[network.connected_cells]
        columns, limits = cells.oil_gradient * period.reference_depths, period.limits(mixture)
        limits = limits._replace(pressures=limits.pressures - columns)

        flux = self.solver.solve(conductances, heads, limits, Storage(cells.storage / days, earlier))
        potentials, in_wells = flux.pressures[: len(shares)], flux.pressures[len(shares) :]
        streams = Streams.of(network, flux.fluxes)
        supply = Supply.of(streams, flux, cells.curves, cells.mobile_volumes)
        balance(streams, supply)
        weights = Weights(*_weights(network.first, network.second, flux.fluxes, conductances, mobilities, excess))
        rises = (potentials - earlier) * (self.solver.storing > 0) / days
        pressures = np.where(network.by_well(period.factors) > 0, in_wells + columns, np.nan)
        outlets = Outlets.of(network, cells, flux, streams)
        self._last = Drive(
            step, cells, flux, streams, supply, outlets, limits, mobilities, fractions, weights, rises, pressures
        )
        self._fluxes, self.cells = flux.fluxes, cells.at(potentials, self.solver.storing)
        return self._last


@njit(nogil=True, cache=True, error_model="numpy")
def _along_faces(
    faces: tuple[Array, Array, Array],
    last_fluxes: Array,
    mobilities: Array,
    fractions: Array,
    excess: Array,
    conductances: Array,
    heads: Array,
) -> None:
    """Fill the faces' conductances and heads. One that has had no flux yet takes the means of its cells."""
    first, second, transmissibilities = faces
    for face in range(len(first)):
        near, far, flux = first[face], second[face], last_fluxes[face]
        upstream, downstream = (near, far) if flux > 0 else (far, near)
        pull = transmissibilities[face] * (excess[downstream] - excess[upstream])
        water = mobilities[upstream] * fractions[upstream]
        oil = mobilities[upstream] - water
        if water * pull > abs(flux):
            oil = mobilities[downstream] * (1 - fractions[downstream])
        elif -oil * pull > abs(flux):
            water = mobilities[downstream] * fractions[downstream]
        mean = (mobilities[near] + mobilities[far]) / 2
        if flux == 0 or water + oil < _LEAST_MOBILITY * mean:
            water = mean * (fractions[near] + fractions[far]) / 2
            oil = mean - water
        conductances[face] = transmissibilities[face] * (water + oil)
        heads[face] = water / (water + oil) * (excess[near] - excess[far])


@njit(nogil=True, cache=True)
def _water_columns(downward: Array, wells: Array, below: Array, inflows: Array, watered: Array) -> Array:
    """The metres of water in the hole above each connection. At any depth it holds all that enters deeper down."""
    shares, columns = np.empty(len(wells)), np.empty(len(wells))
    water, total = np.zeros((2, wells.max() + 1 if len(wells) else 0))
    for each in downward[::-1]:
        water[wells[each]] += inflows[each] * watered[each]
        total[wells[each]] += inflows[each]
        shares[each] = water[wells[each]] / total[wells[each]]
    reached, column = np.zeros((2, len(total)))
    for each in downward:
        column[wells[each]] += shares[each] * (below[each] - reached[wells[each]])
        columns[each], reached[wells[each]] = column[wells[each]], below[each]
    return columns


@njit(nogil=True, cache=True, error_model="numpy")
def _weights(
    first: Array, second: Array, fluxes: Array, conductances: Array, mobilities: Array, excess: Array
) -> tuple[Array, Array]:
    """The ``Weights``. The work along an edge is its flux x its drop in pressure."""
    cells, total = len(mobilities), 1e-300
    work, lifting = np.zeros(cells), np.zeros(cells)
    for edge in range(len(first)):
        near, far, flux = first[edge], second[edge], fluxes[edge]
        done = flux**2 / max(conductances[edge], 1e-300)
        total += done
        if far >= cells:
            work[near] += done
            continue
        work[near + (far - near) * (flux <= 0)] += done
        lifted = abs(flux * (excess[near] - excess[far])) / 2
        lifting[near] += lifted
        lifting[far] += lifted
    return work / (mobilities * total), lifting / total


@njit(nogil=True, cache=True, fastmath=True)
def _weighted_change(weights: Array, before: Array, after: Array) -> float:
    total = 0.0
    for cell in range(len(weights)):
        total += weights[cell] * abs(after[cell] - before[cell])
    return total
