"""Multiple mixing cells (Ahmadi and Johns): repeated contacts of gas and oil at one pressure."""

from typing import NamedTuple

import numpy as np

from .flash import Workspace, flash, split, workspace
from .peng_robinson import Conditions, Vector, kernel

SUBSTITUTIONS = 20
# An even mix far from saturation may lie on no tie line although gas and oil are not miscible.
GAS_SHARES = (0.5, 0.75, 0.9, 0.97, 0.25, 0.05)
SAME_LINE = 2e-4  # parents whose ln K differ by less than this share lie on one tie line, and so does their mix
VANISHED = 0.004  # a tie line this short is taken for the critical point
# Before the row has settled, one cell may pass the critical point by chance, also well below the MMP.
SETTLING = 10  # contacts


class Cells(NamedTuple):
    """The row of cells, gas end first. Compositions are (cells, components)."""

    liquid: Vector
    vapour: Vector
    log_k: Vector
    drift: Vector  # how far ln K lay from its parents' mean at the last contact
    length: Vector  # of each cell's tie line


class Contacts(NamedTuple):
    """What repeated contacts led to."""

    shortest: Vector  # the least tie-line length after each contact; it ends in 0 if a tie line has vanished
    profile: Vector  # tie-line lengths from the gas end to the oil end, at the last contact


def contact(conditions: Conditions, oil: Vector, gas: Vector, contacts: int) -> Contacts:
    """Mix ``gas`` and ``oil`` (mole fractions) so many times; contact n has n cells."""
    cells = Cells._make([*np.zeros((4, contacts, oil.size)), np.zeros(contacts)])
    work, shortest = workspace(oil.size), np.zeros(contacts)
    for count in range(1, contacts + 1):
        length = _next_contact(conditions, oil, gas, count, cells, work)
        if length < VANISHED and not _is_settling(count):
            break
        shortest[count - 1] = length
    return Contacts(shortest, cells.length)


@kernel
def _is_settling(count: int) -> bool:
    """The first contact has no tie line only if gas and oil mix at once."""
    return 1 < count <= SETTLING


@kernel
def _next_contact(conditions: Conditions, oil: Vector, gas: Vector, count: int, cells: Cells, work: Workspace) -> float:
    """Flash ``count`` cells, each a mix of its liquid and its upstream neighbour's vapour; return the least length.

    Cells are visited from the oil end, so each still finds its neighbour's previous vapour. A good first guess of
    ln K, the parents' mean plus their drift, lets most flashes end after one Newton step.
    """
    liquid, vapour, log_k, drift = cells.liquid, cells.vapour, cells.log_k, cells.drift
    feed, parents, guess = np.empty(oil.size), np.empty(oil.size), np.empty(oil.size)
    x, y, shortest = work.liquid, work.vapour, np.inf
    for cell in range(count - 1, -1, -1):
        upstream, own = max(cell - 1, 0), max(min(cell, count - 2), 0)
        arriving = gas if cell == 0 else vapour[upstream]
        resident = oil if cell == count - 1 else liquid[cell]
        gap = size = 0.0
        for i in range(oil.size):
            feed[i] = 0.5 * (arriving[i] + resident[i])
            parents[i] = 0.5 * (log_k[upstream, i] + log_k[own, i])
            guess[i] = parents[i] + 0.5 * (drift[upstream, i] + drift[own, i])
            gap += (log_k[upstream, i] - log_k[own, i]) ** 2
            size += parents[i] ** 2
        if upstream != own and gap < SAME_LINE**2 * size:
            found = not np.isnan(split(feed, guess, 0.5, work))
        else:
            found = flash(conditions, feed, guess, 0, work)
        if not (found or _retry(conditions, arriving, resident, parents, guess, work)):
            if not _is_settling(count):
                return 0.0
            for i in range(oil.size):
                x[i], y[i], guess[i] = feed[i], feed[i], parents[i]
        squared = 0.0
        for i in range(oil.size):
            liquid[cell, i], vapour[cell, i], log_k[cell, i] = x[i], y[i], guess[i]
            drift[cell, i] = guess[i] - parents[i] if found and count > 4 else 0.0
            squared += (x[i] - y[i]) ** 2
        cells.length[cell] = np.sqrt(squared)
        shortest = min(shortest, cells.length[cell])
    return shortest


@kernel
def _retry(
    conditions: Conditions, arriving: Vector, resident: Vector, parents: Vector, log_k: Vector, work: Workspace
) -> bool:
    """Try other mixes and other first guesses before giving a tie line up.

    Wilson's K-values all fall below 1 at high pressure; the contrast between the two streams still tells them apart.
    """
    feed, contrast = np.empty(log_k.size), np.empty(log_k.size)
    for i in range(feed.size):
        contrast[i] = np.log((arriving[i] + 0.01 * resident[i] + 1e-30) / (0.5 * (arriving[i] + resident[i]) + 1e-30))
    for share in GAS_SHARES:
        for start in (parents, conditions.wilson, contrast):
            for i in range(feed.size):
                feed[i] = share * arriving[i] + (1.0 - share) * resident[i]
                log_k[i] = start[i]
            if flash(conditions, feed, log_k, SUBSTITUTIONS, work):
                return True
    return False
