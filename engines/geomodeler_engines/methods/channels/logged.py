"""The wells' facies in the terms of the channel model, and what they say of its sizes."""

from typing import NamedTuple

import numpy as np

from ...core import Context, Domain, FaciesTable, InputError, Placed, facies_table
from ...core.facies import MOST_FACIES, coloured_like, has_names
from .declarations import CHANNEL, FLOODPLAIN, LEVEE, NAMES, SPLAY, ChannelInputs, ChannelSettings

# The model takes the first of these names that the wells use, so that later steps match the same wells by name.
SYNONYMS = {
    FLOODPLAIN: (
        "floodplain",
        "flood plain",
        "overbank",
        "shale",
        "mud",
        "mudstone",
        "clay",
        "claystone",
        "background",
    ),
    CHANNEL: ("channel", "channels", "channel sand", "channel fill", "sand", "sandstone"),
    LEVEE: ("levee", "levees"),
    SPLAY: ("splay", "splays", "crevasse", "crevasse splay"),
}
LEAST_CONTACTS = 4  # with other facies above or below, for the wells to give a bed's thickness
NO_WELLS = Placed(np.empty((0, 3), np.int64), np.empty(0), np.empty(0, str))


class Logged(NamedTuple):
    """``table`` has the model's four facies and any others of the wells, whose cells are in ``wells``.

    ``by_code`` says that neither names nor a mapping told which is which.
    """

    wells: Placed
    table: FaciesTable
    by_code: bool = False

    @property
    def others(self) -> FaciesTable:
        """The facies that only the wells have, commonest first."""
        found = [each for each in self.table if each.code not in NAMES and self.count(each.code)]
        return tuple(sorted(found, key=lambda each: -self.count(each.code)))

    @property
    def has_others_only(self) -> bool:
        """Whether the wells show another setting altogether, such as a marine zone between fluvial ones."""
        return bool(self.others) and not self.count(*NAMES)

    def without_wells(self) -> "Logged":
        return Logged(NO_WELLS, tuple(each for each in self.table if each.code in NAMES))

    def count(self, *codes: int) -> int:
        return int(np.isin(self.wells.values, codes).sum())

    def share(self, codes: tuple[int, ...], among: tuple[int, ...]) -> float:
        return self.count(*codes) / max(1, self.count(*among))

    def bed_layers(self, code: int) -> float | None:
        """The mean number of layers in a bed, from cells that lie one on the other; None if too few beds are seen."""
        order = np.lexsort(self.wells.cells.T[[0, 2, 1]])
        cells, inside = self.wells.cells[order], self.wells.values[order] == code
        stacked = (np.diff(cells, axis=0) == (1, 0, 0)).all(axis=1)
        upper, lower = inside[:-1][stacked], inside[1:][stacked]
        contacts = np.count_nonzero(upper != lower)
        return (upper.sum() + lower.sum()) / contacts if contacts >= LEAST_CONTACTS else None


def place_wells(inputs: ChannelInputs, settings: ChannelSettings, domain: Domain, context: Context) -> Logged:
    if inputs.hard is None:
        return Logged(NO_WELLS, facies_table(NAMES, NAMES))
    column = inputs.hard.variable(settings.variable, "FACIES")
    if column.is_text:
        raise InputError(f"{column.name} in {inputs.hard.table.name} holds text. Choose a column of facies.")
    model, mapping = _named_as(column.facies, settings.facies_mapping)
    wells, table = domain.place_facies(inputs.hard, column, model, mapping, "The channel model", context)
    if len(table) > MOST_FACIES:
        raise InputError(f"{column.name} has more than {MOST_FACIES} values, so it is no facies log. Choose another.")
    return Logged(wells, coloured_like(table, column.facies), by_code=not (mapping or has_names(column.facies)))


def coding_cautions(logged: Logged) -> list[str]:
    """Wells coded 1 for shale and 2 for sand would be all channel and levee."""
    if not logged.by_code or logged.count(FLOODPLAIN) or len(set(logged.wells.values.tolist())) < 2:
        return []
    codes = ", ".join(f"{code} as {name.lower()}" for code, name in NAMES.items())
    return [f"No well holds floodplain. Bare codes are read {codes}. If they mean others, set the Facies mapping."]


def lens_cautions(logged: Logged) -> list[str]:
    if not logged.others:
        return []
    names = ", ".join(f"facies {each.code}" if each.is_bare else each.name for each in logged.others)
    return [
        f"The wells hold {names}, so lenses are added as often as in the wells. To model them as floodplain, channel, "
        "levee or splay instead, set the Facies mapping under Advanced."
    ]


def _named_as(wells: FaciesTable, mapping: dict[str, str]) -> tuple[FaciesTable, dict[str, str]]:
    """The model's facies under the wells' names, and the user's mapping in those terms."""
    mapped = {own.casefold() for own, to in mapping.items() if own.casefold() != to.casefold()}
    free = {each.key: each.name for each in wells if mapped.isdisjoint((each.key, str(each.code)))}
    names = {
        code: next((free[word] for word in words if word in free), NAMES[code]) for code, words in SYNONYMS.items()
    }
    renamed = {word: names[code] for code, words in SYNONYMS.items() for word in words}
    return facies_table(names, names), {own: renamed.get(to.casefold(), to) for own, to in mapping.items()}
