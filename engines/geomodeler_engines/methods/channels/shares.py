"""What each realization holds of net rock, splays and lenses: drawn from a prior and the wells."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...core import Array, Context, Domain, Placed, facies_table
from ...geostats.proportion_draws import PRIOR_FREEDOM, PRIOR_SPREAD, Doubt, ProportionDraws, proportion_draws
from ...geostats.proportions import Targets
from .declarations import CHANNEL, FLOODPLAIN, LEVEE, SPLAY, ChannelSettings
from .geology import NET, USUAL_NET_TO_GROSS
from .logged import Logged
from .model import ChannelModel, Shares
from .net_map import net_map

# In the logit. With wells and no typed share there is no analogue, so the prior says little: 0.3 allows 6 to 62%.
VAGUE_PRIOR_SPREAD = 1.1


@dataclass(frozen=True, eq=False)
class ShareDraws:
    """A share without draws is the ``usual`` one. ``names`` are those of the lenses' facies, by code."""

    usual: Shares
    net: ProportionDraws | None = None
    splay: ProportionDraws | None = None
    lenses: dict[int, ProportionDraws] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)

    def draw(self, number: int, context: Context) -> Shares:
        """The shares of realization ``number``. Those that vary are recorded on it."""

        def drawn(draws: ProportionDraws) -> float:
            return float(draws.draw(number, Context())[1])

        net = drawn(self.net) if self.net else self.usual.net
        splay = drawn(self.splay) if self.splay else self.usual.splay
        lenses = {code: drawn(draws) for code, draws in self.lenses.items()}
        # The lenses and the wells' share of fluvial rock add up to the whole.
        fluvial = 1 - sum(self.usual.lenses.values()) if self.usual.net else 0.0
        whole = sum(lenses.values()) + fluvial
        lenses = {code: share / whole for code, share in lenses.items()}
        named = [("Net-to-gross", self.net, net), ("Splay share", self.splay, splay)]
        named += [(f"Share of {self.names[code]}", self.lenses[code], share) for code, share in lenses.items()]
        for name, draws, share in named:
            if draws and draws.varies and share < 1:
                context.record(name, share, "v/v")
        return Shares(net, splay, lenses)


class _Evidence(NamedTuple):
    """Of a share: an ``example`` cube without wells, and the ``wells``. Both hold 1 for it, 0 against it, or -1."""

    example: Array
    wells: Placed

    @classmethod
    def of(cls, example: Array, wells: Placed, codes: tuple[int, ...], others: tuple[int, ...]) -> "_Evidence":
        def split(values: Array) -> Array:
            return np.select([np.isin(values, codes), np.isin(values, others)], [1, 0], -1).astype(np.int8)

        return cls(split(example), wells._replace(values=split(wells.values)))


def share_draws(
    settings: ChannelSettings,
    domain: Domain,
    logged: Logged,
    model: ChannelModel,
    usual: Shares,
    rng: np.random.Generator,
    context: Context,
) -> ShareDraws:
    example, spread = model.example(usual, rng, context), settings.net_to_gross_spread
    doubt: Doubt = "none" if spread == 0 else "field"

    def draws(evidence: _Evidence, targets: Targets, prior: float) -> ProportionDraws:
        return proportion_draws(targets, evidence.example, evidence.wells, doubt, rng, prior)

    if spread:
        # An example no larger than the zone adds no scatter of its windows to the typed spread.
        example = example[: domain.shape[0]]
    evidence = _Evidence.of(example, logged.wells, NET, (FLOODPLAIN,))
    centre, prior = settings.net_to_gross or USUAL_NET_TO_GROSS, PRIOR_SPREAD
    trend = None
    if (is_logged := evidence.wells.values >= 0).any() and not settings.net_to_gross:
        cells, is_net = evidence.wells.cells[is_logged], evidence.wells.values[is_logged]
        trend, prior = net_map(cells, is_net, model.courses.geology, model.courses.site, context), VAGUE_PRIOR_SPREAD
    if spread:
        # As a scale of Student's distribution in the logit.
        prior = spread / (centre * (1 - centre)) * np.sqrt(1 - 2 / PRIOR_FREEDOM)
    targets = _targets(centre, domain, stated=bool(settings.net_to_gross), trend=trend)
    net = draws(evidence, targets, prior) if usual.net else None
    splay = None
    if usual.splay and settings.splay_share is None:
        evidence = _Evidence.of(example, logged.wells, (SPLAY,), (CHANNEL, LEVEE))
        splay = draws(evidence, _targets(usual.splay, domain, stated=False), VAGUE_PRIOR_SPREAD)
    names, lenses = {each.code: each.name for each in logged.table}, {}
    for code, share in usual.lenses.items():
        evidence = _Evidence.of(example, logged.wells, (code,), tuple(names.keys() - {code}))
        lenses[code] = draws(evidence, _targets(share, domain, stated=True), PRIOR_SPREAD)
    return ShareDraws(usual, net, splay, lenses, names)


def _targets(share: float, domain: Domain, *, stated: bool, trend: Array | None = None) -> Targets:
    """The draws allow for the wells' standing in rich or lean parts of the ``trend``."""
    chances = np.full((1, 1, 1), share) if trend is None else trend
    probabilities = np.stack([1 - chances, chances], axis=-1)
    return Targets(facies_table((0, 1)), probabilities, domain.active, np.array([1 - share, share]), stated)
