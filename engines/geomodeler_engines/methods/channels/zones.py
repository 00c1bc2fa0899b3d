"""The zones of a run, each with its own wells and the geology that they give."""

from typing import NamedTuple

from ...core import Context, Domain
from ...geostats.declarations import domains_to_fill
from .declarations import ChannelInputs, ChannelSettings
from .geology import NET, Geology, choose_geology
from .logged import Logged, coding_cautions, lens_cautions, place_wells
from .site import choose_grid, with_geometry


class ChannelZone(NamedTuple):
    """``metric`` is the domain in metres."""

    domain: Domain
    metric: Domain
    logged: Logged
    geology: Geology


def choose_zones(
    inputs: ChannelInputs, settings: ChannelSettings, context: Context
) -> tuple[list[ChannelZone], list[str]]:
    """Also what the user should know of them."""
    whole = Domain.of(choose_grid(inputs, settings), settings.zone)
    domains = domains_to_fill(whole.grid, settings.zone)
    everywhere = place_wells(inputs, settings, whole, context)
    zones, cautions = [], coding_cautions(everywhere) + lens_cautions(everywhere)
    for domain in domains:
        top, base = (layer - whole.zone.start for layer in (domain.zone.start, domain.zone.stop))
        logged = everywhere._replace(wells=everywhere.wells.within(top, base))
        metric = with_geometry(domain, settings)
        geology, own = choose_geology(settings, metric, logged)
        if inputs.hard and not len(logged.wells.values):
            own.append(f"No well gives the facies of {domain.zone.name}, so it is modelled as without wells.")
        zones.append(ChannelZone(domain, metric, logged, geology))
        cautions += own
    return zones, list(dict.fromkeys(cautions))


def leading_zone(inputs: ChannelInputs, settings: ChannelSettings) -> ChannelZone:
    """The zone that stands for all: the one in which the wells hold most net rock, or else the thickest."""
    zones, _ = choose_zones(inputs, settings, Context())
    return max(zones, key=lambda zone: (zone.logged.count(*NET), zone.geology.net_to_gross, zone.domain.shape[0]))
