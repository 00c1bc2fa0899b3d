"""Which curve a mnemonic names, and which unit its values are in."""

import re
from typing import NamedTuple

import numpy as np

from ...core import Array, units
from ..tables.headings import key


class Family(NamedTuple):
    """``unit`` is the internal one. Unlabelled values whose median lies outside ``usual`` are in ``other``."""

    unit: str
    aliases: str
    other: str = ""
    usual: tuple[float, float] = (-np.inf, np.inf)


def _fraction(aliases: str, most: float = 1.0) -> Family:
    """A computed saturation or shale volume that is not clipped may stay a little above 1."""
    return Family("v/v", aliases, "%", (-1.0, most))


FAMILIES = {
    "GR": Family("gAPI", "GRC GR_EDTC ECGR SGR HSGR GAM GAMN IDGR GAMMA GAMMARAY GRD HGR"),
    "CGR": Family("gAPI", "HCGR"),
    "RHOB": Family("g/cm3", "RHOZ ZDEN ZDNC DEN DENS RHO DLDN DENSITY BULKDENSITY", "kg/m3", (0, 100)),
    "DRHO": Family("g/cm3", "HDRA ZCOR DCOR DENC", "kg/m3", (-2, 2)),
    "NPHI": _fraction("TNPH NPOR NPHL NPHI_LIM CNC CNCF CN NEU NEUTRON NEUTRONPOROSITY APLC"),
    "DPHI": _fraction("DPHZ DPOR PHID"),
    "DT": Family("us/ft", "DTC DTCO AC DT4P DT24 ACTC DTP SONIC", "us/m", (0, 210)),
    "DTS": Family("us/ft", "DTSM DT4S ACS DTSH"),
    "VP": Family("m/s", "VCO PVEL VELP", "km/s", (20, np.inf)),
    "VS": Family("m/s", "SVEL VELS", "km/s", (20, np.inf)),
    "RT": Family("ohm.m", "RDEP RESD ILD RILD LLD AT90 AF90 RT90 M1R9 M2R9 RLA5 HRD RING RD RES RESISTIVITY"),
    "RMED": Family("ohm.m", "ILM RILM RESM HRM AT30 AF30 RT30 RLA3 BMAV LLS"),
    "RXO": Family("ohm.m", "RXOZ MSFL RMLL MLL SFLU RSHA RESS AT10 AF10 RT10 BSAV"),
    "PEF": Family("b/e", "PE PEFZ PDPE DLPE"),
    "CALI": Family("in", "CAL HCAL CAL1 CALX CALIPER", "mm", (0, 60)),
    "SP": Family("mV", ""),
    "PHIT": _fraction("PHI TPOR TCMR MPHI PHITMRI PORO POR POROSITY"),
    "PHIE": _fraction("EPOR"),
    "VSH": _fraction("VCL VSHALE VCLAY", 1.5),
    "SW": _fraction("SWT SWE", 1.5),
    "NTG": _fraction(""),
    "PERM": Family("mD", "PERMX KLOGH KLOG KH PERMEABILITY KTIM KSDR MPERM KINT KMAX"),
    "POTA": Family("%", "HFK"),
    "THOR": Family("ppm", "HTHO"),
    "URAN": Family("ppm", "HURA"),
    "TEMP": Family("degC", "TEMPERATURE"),
}
_FASTEST_ROCK = 7000.0
_KINDS = {key(alias): kind for kind, family in FAMILIES.items() for alias in (kind, *family.aliases.split())}
_NOT_THE_CURVE = re.compile(r"flag|flg|qc|err|std|sd|sig|corr?|low|high|p\d0|min|max|ratio|ma|fl|grad|cut.*|name")
_FACIES = re.compile(r"facies|^lith|rock_?type|^zone|^litho|^formation$|^fac$|^rrt$", re.IGNORECASE)


def family(mnemonic: str) -> str | None:
    """The standard name of a mnemonic, such as RHOB for ZDEN."""
    return _KINDS.get(key(mnemonic.partition(":")[0]))


def likely_family(mnemonic: str) -> str | None:
    """The family of a mnemonic that is a known one with a suffix, such as DT_EDIT; VP_VS and DT_FLAG have none."""
    first, *rest = re.split(r"[_\s.]+", mnemonic.casefold())
    if any(word in _KINDS or _NOT_THE_CURVE.fullmatch(word) for word in rest):
        return None
    return _KINDS.get(first)


def names_facies(mnemonic: str) -> bool:
    return bool(_FACIES.search(mnemonic))


def names_zones(mnemonic: str) -> bool:
    return mnemonic.casefold().startswith(("zone", "formation"))


def unit_of(kind: str, stated: str, values: Array) -> str | None:
    """The unit that a curve's values are in; None if its stated unit is not one of its family's.

    With no unit stated the values decide. They also overrule a fraction that is far too large and a density in
    g/cm3 above 100, which can only be mislabelled.
    """
    expected = FAMILIES[kind]
    known = values[np.isfinite(values)]
    usual = not len(known) or expected.usual[0] <= np.median(known) <= expected.usual[1]
    if not stated and kind == "VP" and len(known) and np.median(known) > _FASTEST_ROCK:
        return "ft/s"
    if not stated or kind == "PEF":
        return expected.unit if usual else expected.other
    unit = expected.unit if stated.lower() == expected.unit.lower() else units.recognise(stated, like=expected.unit)
    return expected.other if unit in ("v/v", "g/cm3") and not usual else unit
