"""Between the rows of a table and fluids. A wrong row is reported and leaves the others usable."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan, nan

from ..core import InputError, Table
from .fluid import C5_C6_MOLAR_MASS, MIDDLE, OIL_COMPONENTS, PLUS, PURE, Fluid
from .headings import Cut, Layout, Numbers, interpret

MOST_ROWS = 5000
SUM_TOLERANCE = 2.0  # mol%; rounded laboratory reports stay within it
MOST_UNLISTED_GAS = 60.0
# Typical proportions of C1 to C6, by which a group such as C2-C4 is split for the equation of state.
OIL_PROPORTIONS = (30, 8, 7, 5.5, 4, 4)
GAS_PROPORTIONS = (300, 55, 28, 12, 4, 1)
HYDROCARBONS = ("C1", *MIDDLE)


@dataclass(frozen=True)
class Row:
    """The fluid of one row, or None if its ``problem`` leaves it unusable. Numbers count from 1."""

    number: int
    name: str
    fluid: Fluid | None
    problem: str = ""

    def complaint(self, table: Table) -> str:
        return f"{table.name}, row {self.number} ({self.name}): {self.problem}"


def read_rows(table: Table) -> list[Row]:
    """Every row of a table of fluids or measurements."""
    if not 0 < len(table) <= MOST_ROWS:
        raise InputError(f"{table.name} has {len(table):,} rows. A table of fluids holds 1 to {MOST_ROWS:,}.")
    layout, rows = interpret(table), []
    for row in range(len(table)):
        name = _label(layout, "name", row) or f"Fluid {row + 1}"
        try:
            fluid = _fluid(layout, row, name)
            short = f"the gas sums to {100 - fluid.unlisted_gas:.5g} mol%, and the rest is taken to be C2+. "
            rows.append(Row(row + 1, name, fluid, f"{short}Add a column 'Gas C2+'." if fluid.unlisted_gas else ""))
        except InputError as error:
            rows.append(Row(row + 1, name, None, str(error)))
    return rows


def holds_measurements(table: Table) -> bool:
    """Whether any row has a measured MMP. A table that is not one of fluids raises InputError."""
    return any(row.fluid and not isnan(row.fluid.measured) for row in read_rows(table))


def choose_fluid(table: Table, rows: Sequence[Row], name: str | None) -> Fluid:
    """The fluid of that name, or else the first usable one."""
    named = [row for row in rows if name in (None, row.name)]
    if not named:
        raise InputError(f"{table.name} has no fluid '{name}'. Its first is '{rows[0].name}'.")
    if (fluid := next((row.fluid for row in named if row.fluid), None)) is None:
        raise InputError(named[0].complaint(table))
    return fluid


def as_table(name: str, fluids: Sequence[Fluid], role: str = "") -> Table:
    """A table that reads back as these fluids, without the columns that are empty for all of them."""
    numbers = {"T [degC]": [fluid.temperature for fluid in fluids], "P [MPa]": [fluid.pressure for fluid in fluids]}
    numbers |= {f"Oil {part} [mol%]": [fluid.in_oil(part) for fluid in fluids] for part in OIL_COMPONENTS}
    numbers["M C7+ [g/mol]"] = [fluid.plus_molar_mass for fluid in fluids]
    numbers["SG C7+"] = [fluid.plus_gravity for fluid in fluids]
    gases = [part for part in PURE if any(fluid.in_gas(part) for fluid in fluids)]
    numbers |= {f"Gas {part} [mol%]": [fluid.in_gas(part) for fluid in fluids] for part in gases}
    numbers["MMP [MPa]"] = [fluid.measured for fluid in fluids]
    filled = {heading: values for heading, values in numbers.items() if not all(map(isnan, values))}
    return Table.of(name, {"Name": [fluid.name for fluid in fluids], **filled}, role)


def _label(layout: Layout, label: str, row: int) -> str:
    text = str(layout.labels[label][row]).strip() if label in layout.labels else ""
    return "" if text == "nan" else text


def _value(numbers: Numbers | None, row: int, low: float, high: float, unit: str) -> float:
    if numbers is None:
        return nan
    if row in numbers.unreadable:
        raise InputError(f"{numbers.heading} is '{numbers.unreadable[row]}', which is not a number.")
    if (value := float(numbers.values[row])) < low or value > high + 1e-9:
        raise InputError(
            f"{numbers.heading} is {value:.5g} {unit}, outside {low:g} to {high:g}. Check it and its unit."
        )
    return value


def _fluid(layout: Layout, row: int, name: str) -> Fluid:
    temperature = _value(layout.scalars["temperature"], row, 5, 250, "degC")
    if isnan(temperature):
        raise InputError("the temperature is missing.")
    notes: list[str] = []
    oil_cuts, gas_cuts = _given(layout.oil, row), _given(layout.gas, row)
    oil = _oil(oil_cuts, notes)
    unlisted = _unlisted_gas(layout, gas_cuts)
    plus_molar_mass, c5_molar_mass = _molar_masses(layout, row, oil, oil_cuts)
    light_cuts = [(cut, share) for cut, share in oil_cuts if cut.first >= 7 and cut.last <= 10]
    return Fluid(
        name=name,
        temperature=temperature,
        oil=oil,
        gas=_gas(gas_cuts, unlisted, notes) if layout.gas else _pure_co2(notes),
        plus_molar_mass=plus_molar_mass,
        stated_c5_molar_mass=c5_molar_mass,
        plus_gravity=_value(layout.scalars.get("gravity"), row, 0.7, 1.1, "g/cm3"),
        c7_to_c10=sum(share for _, share in light_cuts) if any(cut.last == 10 for cut, _ in light_cuts) else nan,
        pressure=_value(layout.scalars.get("pressure"), row, 0.1, 300, "MPa"),
        measured=_value(layout.scalars.get("measured"), row, 0.5, 200, "MPa"),
        oil_name=_label(layout, "oil_name", row),
        lumped=any(0 < cut.first < min(cut.last, 7) for cut, _ in oil_cuts),
        unlisted_gas=unlisted,
        notes=tuple(notes),
    )


Shares = list[tuple[Cut, float]]


def _given(cuts: list[Cut], row: int) -> Shares:
    shares = [(cut, _value(cut.numbers, row, 0, 100 + SUM_TOLERANCE, "mol%")) for cut in cuts]
    return [(cut, share) for cut, share in shares if not isnan(share)]


def _spread(shares: Shares, proportions: Sequence[float]) -> dict[str, float]:
    """The components up to C6 that the cuts cover."""
    parts: dict[str, float] = {}
    for cut, share in shares:
        covered = {f"C{n}": part for n, part in enumerate(proportions, 1) if cut.first <= n <= cut.last}
        for name, part in ({cut.name: 1.0} if cut.name else covered).items():
            parts[name] = parts.get(name, 0.0) + share * part / (sum(covered.values()) or 1)
    return parts


def _scale(total: float, side: str, notes: list[str]) -> float:
    """The factor that brings a sum to 100, if it is close enough to be rounding."""
    if abs(total - 100) > SUM_TOLERANCE:
        hint = "If these are fractions, write [mol/mol] in the headings." if total < 1.1 else "Correct the shares."
        raise InputError(f"the {side} sums to {total:.5g} mol%, not 100. {hint}")
    if abs(total - 100) > 0.1:
        notes.append(f"The {side} summed to {total:.5g} mol% and was scaled to 100.")
    return 100 / total


def _oil(shares: Shares, notes: list[str]) -> dict[str, float]:
    """With a plus fraction the shares must sum to 100. Without one, C7+ is the rest and gaps stay unknown."""
    if any((cut.first, cut.last) == (7, inf) for cut, _ in shares):
        shares = [(cut, share) for cut, share in shares if cut.first < 7 or (cut.first, cut.last) == (7, inf)]
    light = [(cut, share) for cut, share in shares if cut.last < 7]
    oil, total = _spread(light, OIL_PROPORTIONS), sum(share for _, share in shares)
    plus_from = min((cut.first for cut, _ in shares if cut.last > 6), default=7)
    if any(cut.last == inf for cut, _ in shares):
        factor = _scale(total, "oil", notes)
        oil = {name: share * factor for name, share in oil.items()} | dict.fromkeys(HYDROCARBONS[plus_from - 1 :], nan)
    elif total > 100:
        raise InputError(f"the oil sums to {total:.5g} mol% without its C7+. Correct the shares.")
    elif 0 < total <= 1 and not all(cut.numbers.unit_stated for cut, _ in shares):
        raise InputError(f"the oil's shares sum to {total:.3g} mol%. If they are fractions, write [mol/mol].")
    else:
        oil = dict.fromkeys(HYDROCARBONS, nan) | oil
    if (heavy := 100 - sum(oil.values())) < 0.5:
        raise InputError("the oil holds almost no C7+. Enter the reservoir oil here, and the gas in the Gas columns.")
    return oil | {PLUS: heavy}


def _pure_co2(notes: list[str]) -> dict[str, float]:
    notes.append("The table names no gas, so it is taken to be pure CO2.")
    return {"CO2": 100.0}


def _unlisted_gas(layout: Layout, shares: Shares) -> float:
    """A lumped table that lists all four light gases and no heavy end leaves C2+ to the gas, as C7+ to the oil."""
    listed = {cut.name or cut.last for cut in layout.gas}
    if listed != {"CO2", "H2S", "N2", 1} or any(cut.last == inf for cut in layout.oil):
        return 0.0
    rest = 100 - sum(share for _, share in shares)
    return rest if SUM_TOLERANCE < rest <= MOST_UNLISTED_GAS else 0.0


def _gas(shares: Shares, unlisted: float, notes: list[str]) -> dict[str, float]:
    gas = _spread(shares, GAS_PROPORTIONS)
    if unlisted:
        gas |= {
            name: unlisted * part / sum(GAS_PROPORTIONS[1:])
            for name, part in zip(MIDDLE, GAS_PROPORTIONS[1:], strict=True)
        }
    if heavy := sum(share for cut, share in shares if cut.first > 6):
        gas["C6"] = gas.get("C6", 0.0) + heavy
        notes.append(f"The gas's {heavy:.3g} mol% of C7+ is counted as C6.")
    factor = _scale(sum(gas.values()), "gas", notes)
    return {name: share * factor for name, share in gas.items() if share}


def _molar_masses(layout: Layout, row: int, oil: dict[str, float], shares: Shares) -> tuple[float, float]:
    """Of C7+, by mass balance from whichever plus fraction has one; and of C5+ if stated."""
    stated = {first: _value(numbers, row, 80, 1200, "g/mol") for first, numbers in layout.molar_masses.items()}
    stated = {first: mass for first, mass in stated.items() if not isnan(mass)}
    first = min(stated, key=lambda n: abs(n - 7), default=7)
    mass = stated.get(first, nan)
    if first in (5, 6):
        light = oil.get("C6", 0.0) + (oil.get("C5", 0.0) if first == 5 else 0.0)
        mass += light * (mass - (C5_C6_MOLAR_MASS if first == 5 else PURE["C6"].molar_mass)) / oil[PLUS]
    elif first != 7:
        cuts = [(7 * (cut.first + cut.last) - 4, share) for cut, share in shares if cut.first >= 7 and cut.last < first]
        complete = any(cut.last == first - 1 for cut, _ in shares) and cuts
        mass = mass - sum((mass - own) * share for own, share in cuts) / oil[PLUS] if complete else nan
    if mass < 100 or mass > 700:
        raise InputError(f"the molar mass of C7+ comes to {mass:.4g} g/mol, outside 100 to 700. Check it and its unit.")
    return mass, stated.get(5, nan)
