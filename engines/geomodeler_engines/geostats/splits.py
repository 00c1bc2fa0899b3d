"""Validation splits: which rows a model learns from, and which rows test it."""

from typing import NamedTuple

import numpy as np

from ..core import Array


class Fold(NamedTuple):
    """Row numbers to train on and to test on."""

    train: Array
    test: Array


def depth_blocks(count: int, blocks: int = 5, gap: int = 20) -> list[Fold]:
    """Hold out each of `blocks` runs of consecutive rows.

    Neighbouring samples of a log are near copies, so `gap` rows on each side of the test
    block are left out of training as well.
    """
    rows = np.arange(count)
    return [Fold(rows[(rows < test[0] - gap) | (rows > test[-1] + gap)], test) for test in np.array_split(rows, blocks)]


def leave_groups_out(groups: Array, most_folds: int | None = None) -> list[Fold]:
    """Hold out whole groups (wells, fluids): one per fold, or several beyond `most_folds`."""
    fold_of_row = np.unique(groups, return_inverse=True)[1]
    return _folds(fold_of_row % most_folds if most_folds else fold_of_row)


def shuffled(count: int, folds: int, rng: np.random.Generator) -> list[Fold]:
    """Deal rows into folds at random. This flatters any model of correlated rows."""
    return _folds(rng.permutation(count) % folds)


def _folds(fold_of_row: Array) -> list[Fold]:
    return [
        Fold(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in np.unique(fold_of_row)
    ]
