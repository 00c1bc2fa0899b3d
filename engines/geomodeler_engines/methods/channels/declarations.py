"""What the channel engine takes, and the codes of its facies."""

from dataclasses import dataclass
from typing import Any

from ...core import Array, Grid, GridSettings, HardData, setting, source
from ...core.settings import facies_mapping
from ...geostats.declarations import Length

FLOODPLAIN, CHANNEL, LEVEE, SPLAY = range(4)
NAMES = {FLOODPLAIN: "Floodplain", CHANNEL: "Channel", LEVEE: "Levee", SPLAY: "Splay"}


def is_fluvial(codes: Array) -> Array:
    """Whether each is one of the model's own four facies, and no lens."""
    return (codes >= FLOODPLAIN) & (codes <= SPLAY)


@dataclass(frozen=True, kw_only=True)
class ChannelInputs:
    grid: Grid | None = source(
        "The grid to fill; by default the wells', or a box of the given cells.", None, usual=True
    )
    hard: HardData | None = source(
        "Blocked wells or points with facies, which every realization honours.", None, title="Hard data", usual=True
    )


def _spread(of: str, usual: str, unit: str = "") -> Any:
    help = f"Standard deviation of the {of} from channel to channel; by default {usual}."
    return setting(None, help, unit=unit, advanced=True, ge=0)


class ChannelSettings(GridSettings):
    zone: str | None = setting(None, "The zone to fill; by default each zone in turn, with its own sizes and shares.")
    cell_size: tuple[Length, Length, Length] = setting(
        (25.0, 25.0, 1.0), "The cells of the box, or of a grid that has no geometry.", unit="m", parts="DX DY DZ"
    )
    width: Length | None = setting(
        None, "Mean width of a channel at its top; by default 40 thicknesses, and at least 4 cells.", unit="m"
    )
    thickness: Length | None = setting(
        None, "Mean thickness of a channel at its axis; by default from the wells' beds, or else 4 layers.", unit="m"
    )
    sinuosity: float = setting(1.15, "Mean length of a channel over that of its valley.", ge=1, le=2.5)
    azimuth: float | None = setting(
        None, "Mean direction of flow, clockwise from north; by default along I.", unit="deg", ge=-360, le=360
    )
    net_to_gross: float | None = setting(
        None,
        "Mean share of channels, levees and splays together; by default the wells decide, or else 0.3.",
        title="Net-to-gross",
        unit="v/v",
        ge=0.01,
        le=0.98,
    )
    levee_width: float | None = setting(
        None,
        "From the bank to the levee's toe. By default there are levees only if the wells have them.",
        unit="m",
        ge=0,
    )
    splay_share: float | None = setting(
        None, "Share of the net rock that is splay; by default the wells'.", unit="v/v", ge=0, le=0.9
    )
    facies_mapping: dict[str, str] = facies_mapping(advanced=True)
    width_spread: float | None = _spread("width", "a fifth of it", "m")
    thickness_spread: float | None = _spread("thickness", "a fifth of it", "m")
    sinuosity_spread: float | None = _spread("sinuosity", "a third of its excess over 1")
    azimuth_spread: float = setting(
        8.0, "Standard deviation of the direction from channel to channel.", unit="deg", advanced=True, ge=0, le=180
    )
    net_to_gross_spread: float | None = setting(
        None,
        "Standard deviation from realization to realization, before wells narrow it; 0 makes all alike. By default "
        "that of a field about its analogue, and 0 in a box without wells.",
        title="Net-to-gross spread",
        unit="v/v",
        advanced=True,
        ge=0,
        le=0.3,
    )
    wavelength: Length | None = setting(
        None, "Of a full meander along the valley; by default 11 widths.", unit="m", advanced=True
    )
    levee_thickness: Length | None = setting(
        None, "At the bank; by default 0.45 of the channel's thickness.", unit="m", advanced=True
    )
    splay_length: Length | None = setting(None, "By default 3 channel widths.", unit="m", advanced=True)
    splay_thickness: Length | None = setting(
        None, "By default from the wells' beds, or else 0.3 of the channel's thickness.", unit="m", advanced=True
    )
    variable: str | None = setting(None, "The facies log of the hard data.", advanced=True)
