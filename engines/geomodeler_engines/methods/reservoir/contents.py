"""What maps, sections and floods ask of a model's fluids."""

from typing import NamedTuple

import numpy as np

from ...core import Array, InputError, ReservoirModel
from .filling import initial_state
from .hydrostatics import phase_pressures

_DEPTHS = 50
# A model keeps no copy of what these keywords do, and a simulator's volumes depend on them.
_CHANGING_VOLUMES = (
    *("API", "BRINE", "COMPS", "THERMAL", "SOLVENT", "ROCKTAB", "ROCK2D", "ROCKOPTS", "PPCWMAX", "ENPTVD", "ENPCVD"),
    *("SWLPC", "SGLPC", "RESTART", "NOGRAV", "DUALPORO", "DUALPERM", "AQUNUM", "CARFIN", "MINPVV", "PORV", "DEPTH"),
    *("PBUB", "PDEW"),
)


class ContactDepths(NamedTuple):
    """The depth in m of each contact in each cell's region, ``(nz, ny, nx)``; NaN where there is none."""

    oil_water: Array
    gas_oil: Array


def contact_depths(model: ReservoirModel) -> ContactDepths:
    """A cell is cut by a contact where these lie between its top and its base."""
    regions = model.fluids.regions
    pairs = [(each.oil_water_contact, each.gas_oil_contact) for each in regions]
    depths = np.array(pairs or [(np.nan, np.nan)], float).T[:, model.region_indices("EQLNUM", len(regions))]
    return ContactDepths(*np.where(model.grid.active_mask, depths, np.nan))


def water_pressures(model: ReservoirModel) -> Array:
    """That of the water at each cell's centre in MPa, also where oil or gas fills the cell. It needs a contact."""
    fluids, centres = model.fluids, model.grid.depths()
    depths = np.linspace(centres.min(), centres.max() + 1, _DEPTHS)
    regions, pvts = (
        model.region_indices(*each) for each in (("EQLNUM", len(fluids.regions)), ("PVTNUM", len(fluids.pvt)))
    )
    pressures = np.zeros(model.grid.shape)
    for index, region in enumerate(fluids.regions):
        cells = regions == index
        pvt = fluids.pvt[pvts.flat[(cells & model.grid.active_mask).argmax()]]
        pressures[cells] = np.interp(centres[cells], depths, phase_pressures(region, pvt, depths)[0])
    return pressures


def hydrocarbon_pore_volumes(model: ReservoirModel) -> Array:
    """The m3 of oil and gas in each cell at reservoir conditions. They add up to the volumes' total."""
    if not model.fluids.in_place:
        raise InputError(
            f"{model.name} has no contact, so its hydrocarbons are not known. Give one in the Model panel."
        )
    return np.asarray(model.pore_volumes() * (1 - initial_state(model).water_saturation))


def left_out(model: ReservoirModel) -> list[str]:
    """The keywords of its deck or grid file that bear on flow, but have no place in the model."""
    return [*getattr(model.grid, "omitted", ()), *(model.deck.unread if model.deck else ())]


def beyond_oil_and_water(model: ReservoirModel) -> list[str]:
    """By name, all that the model or its deck has which a flood of oil and water alone cannot represent."""
    fluids, controls = model.fluids, model.schedule.controls if model.schedule else []
    free_gas = "GAS" in fluids.phases and (initial_state(model).gas_saturation * model.pore_volumes()).any()
    found = {
        "free gas": free_gas,
        "no water phase": "WATER" not in fluids.phases,
        "gas injection": any(each.injects == "GAS" for each in controls),
        "oil injection": any(each.injects == "OIL" for each in controls),
    }
    return [*(name for name, present in found.items() if present), *left_out(model)]


def fluid_cautions(model: ReservoirModel) -> list[str]:
    """Sentences on why the fluids in place may not be what the user or a simulator expects."""
    fluids, cautions = model.fluids, list(model.deck.missing[:1] if model.deck and not model.fluids.tables else ())
    if fluids.regions and max(each.oil_water_contact for each in fluids.regions) <= model.grid.bounds()[0, 2]:
        cautions.append("The contact lies above the whole grid. Depths are positive down.")
    if unread := [keyword for keyword in left_out(model) if keyword in _CHANGING_VOLUMES]:
        cautions.append(f"The deck's {', '.join(unread)} is not applied, so a simulator's volumes may differ.")
    if any(each.form == "leverett" for each in fluids.height_functions) and "PERMX" in model.properties:
        lacking = np.count_nonzero((model.values("PORO", 0) > 0) & ~model.properties["PERMX"].known)
        cautions += [f"{lacking:,} cells have no permeability, so the function gives them only water."] * bool(lacking)
    if "SGAS" in model.properties and not fluids.enumerated and model.values("SGAS", 0).any():
        cautions.append("SGAS counts only in a deck that gives every cell's PRESSURE. Give a gas-oil contact instead.")
    if not (fluids.tables and fluids.regions):
        return cautions
    sharp = [str(number) for number, table in enumerate(fluids.tables, 1) if not np.ptp(table.water[:, -1])]
    if sharp and "SWATINIT" in model.properties and not fluids.height_functions:
        cautions.append(
            f"As in a simulator, SWATINIT does not count in SATNUM {', '.join(sharp)}, which has no capillary pressure."
        )
    typed = [each for each in (*fluids.facies_saturations.values(), fluids.water_saturation) if each is not None]
    connate = max(table.water[0, 0] for table in fluids.tables)
    if typed and min(typed) < connate and "SWL" not in model.properties:
        cautions.append(f"No cell holds less than the connate water of its saturation table, up to {connate:.3g}.")
    return cautions
