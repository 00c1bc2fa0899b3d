"""The sizes and shares of a run, with everything that was left automatic worked out."""

from dataclasses import dataclass
from math import log

import numpy as np

from ...core import Domain, InputError
from .declarations import CHANNEL, LEVEE, NAMES, SPLAY, ChannelSettings
from .logged import Logged

NET = (CHANNEL, LEVEE, SPLAY)
USUAL_NET_TO_GROSS = 0.3
USUAL_LAYERS = 4
WIDTH_PER_THICKNESS = 40
USUAL_LEAST_CELLS = 4
USUAL_SPREAD = 0.2
WAVELENGTH = 11  # widths, as Leopold and Wolman found for rivers
WAVELENGTH_RANGE = (3, 200)
MOST_LEVEE_WIDTH = 10  # channel widths
LEVEE_THICKNESS, SPLAY_THICKNESS = 0.45, 0.3  # of the channel's
SPLAY_LENGTH = 3  # channel widths
# A strip this much wider than a cell's shadow across it stays joined by cell faces, even where it is squeezed.
JOINED = 1.2


@dataclass(frozen=True)
class Geology:
    """The fields are the settings of the same names, in m and degrees.

    No layer of a channel is narrower than ``least_width``, so that its cells stay joined.
    """

    width: float
    width_spread: float
    thickness: float
    thickness_spread: float
    sinuosity: float
    sinuosity_spread: float
    azimuth: float
    azimuth_spread: float
    wavelength: float
    net_to_gross: float
    levee_width: float
    levee_thickness: float
    splay_share: float
    splay_length: float
    splay_thickness: float
    least_width: float
    layer_thickness: float


def azimuth_of_i(domain: Domain) -> float:
    return float(np.degrees(np.arctan2(*domain.grid.directions()[0])) % 360)


def choose_geology(settings: ChannelSettings, domain: Domain, logged: Logged) -> tuple[Geology, list[str]]:
    """Also what the user should know of it. ``domain`` is in metres."""
    if logged.has_others_only:
        # There are no channels, and only their width matters: it sizes the lenses.
        settings = ChannelSettings(width=settings.width)
    dx, dy, dz = domain.cell_size
    azimuth = _typed_or(settings.azimuth, azimuth_of_i(domain))
    least_width = _least_width(azimuth - azimuth_of_i(domain), dx, dy)
    wanted_thickness = settings.thickness or dz * min(_channel_layers(logged), max(USUAL_LAYERS, domain.shape[0] / 2))
    wanted_width = settings.width or max(WIDTH_PER_THICKNESS * wanted_thickness, USUAL_LEAST_CELLS * max(dx, dy))
    width, thickness = max(wanted_width, least_width), max(wanted_thickness, dz)
    levee_thickness = max(settings.levee_thickness or LEVEE_THICKNESS * thickness, dz)
    fitted_levee = width * _levee_widths(logged, levee_thickness / thickness)
    splay_layers = logged.bed_layers(SPLAY)
    net_in_wells = logged.share(NET, tuple(NAMES)) if logged.count(*NAMES) else USUAL_NET_TO_GROSS
    net_to_gross = settings.net_to_gross or float(np.clip(net_in_wells, 0.02, 0.98))
    geology = Geology(
        width=width,
        width_spread=_typed_or(settings.width_spread, USUAL_SPREAD * width),
        thickness=thickness,
        thickness_spread=_typed_or(settings.thickness_spread, USUAL_SPREAD * thickness),
        sinuosity=settings.sinuosity,
        sinuosity_spread=_typed_or(settings.sinuosity_spread, (settings.sinuosity - 1) / 3),
        azimuth=azimuth,
        azimuth_spread=settings.azimuth_spread,
        wavelength=settings.wavelength or WAVELENGTH * width,
        net_to_gross=0.0 if logged.has_others_only else net_to_gross,
        levee_width=_typed_or(settings.levee_width, fitted_levee),
        levee_thickness=levee_thickness,
        splay_share=_typed_or(settings.splay_share, min(logged.share((SPLAY,), NET), 0.9)),
        splay_length=settings.splay_length or SPLAY_LENGTH * width,
        splay_thickness=settings.splay_thickness
        or (dz * splay_layers if splay_layers else SPLAY_THICKNESS * thickness),
        least_width=least_width,
        layer_thickness=dz,
    )
    _require_possible(geology, logged)
    cautions = []
    if wanted_width < width:
        cautions.append(
            f"Cells this large would break up channels {wanted_width:.3g} m wide, so they are {width:.0f} m."
        )
    if settings.thickness and wanted_thickness < thickness and domain.shape[0] > 1:
        cautions.append(f"Channels {wanted_thickness:.3g} m thick are thinner than a layer, so they are {dz:.3g} m.")
    return geology, cautions


def _typed_or(typed: float | None, automatic: float) -> float:
    return automatic if typed is None else typed


def _least_width(from_i: float, dx: float, dy: float) -> float:
    headings = np.radians(from_i + np.array([-35, 0, 35]))
    return JOINED * float(np.max(dx * np.abs(np.sin(headings)) + dy * np.abs(np.cos(headings))))


def _coverage(share: float) -> float:
    """How many bodies cover a point on average, if randomly placed ones cover this share of all points."""
    return -log(1 - float(np.clip(share, 0.02, 0.95)))


def _channel_layers(logged: Logged) -> float:
    """A well cuts two thirds of a parabolic channel on average, and sees channels that touch as one bed.

    Beds nearly as thick as the zone say little, so the caller takes at most half of that.
    """
    if not (bed := logged.bed_layers(CHANNEL)):
        return USUAL_LAYERS
    share = float(np.clip(logged.share((CHANNEL,), tuple(NAMES)), 0.02, 0.95))
    return 1.5 * bed * (1 - share) * _coverage(share) / share


def _levee_widths(logged: Logged, thickness: float) -> float:
    """The levee's width in channel widths that gives the wells' ratio of levee to channel.

    For a levee ``thickness`` t in channel thicknesses, the channel's section is 2/3 and that of both levees
    width x t + t^2 / 4.
    """
    if not logged.count(LEVEE):
        return 0.0
    channel, both = (_coverage(logged.share(codes, tuple(NAMES))) for codes in ((CHANNEL,), (CHANNEL, LEVEE)))
    section = 2 / 3 * (both / channel - 1)
    return float(np.clip((section - thickness**2 / 4) / thickness, 0.15, 4))


def _require_possible(geology: Geology, logged: Logged) -> None:
    shortest, longest = (each * geology.width for each in WAVELENGTH_RANGE)
    if not shortest <= geology.wavelength <= longest:
        raise InputError(
            f"The Wavelength is {geology.wavelength:g} m. Channels {geology.width:.0f} m wide need {shortest:.0f} to "
            f"{longest:.0f} m."
        )
    if geology.levee_width > MOST_LEVEE_WIDTH * geology.width:
        raise InputError(
            f"The Levee width is {geology.levee_width:g} m. Give at most {MOST_LEVEE_WIDTH} channel widths."
        )
    if geology.width_spread > geology.width or geology.thickness_spread > geology.thickness:
        raise InputError(
            f"The spreads must be at most the means: {geology.width:.3g} m of width and {geology.thickness:.3g} m of "
            "thickness."
        )
    for code, size, title in ((LEVEE, geology.levee_width, "Levee width"), (SPLAY, geology.splay_share, "Splay share")):
        if logged.count(code) and not size:
            raise InputError(
                f"The {title} is 0, but the wells hold {NAMES[code].lower()}. Leave it automatic, or give that facies "
                "another part under Facies mapping."
            )
