"""Random but realistic fluids, and the built-in table of MMPs that are computed for them.

``python -m geomodeler_engines.methods.mmp.simulated FILE`` computes the table anew.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from math import isnan, nan, sqrt
from pathlib import Path

import numpy as np

from ...core import Model, Table
from ...formats.tables import read_table, write_table
from .correlations import correlation_weight
from .fluid import MIDDLE, PLUS, SIMULATED, Fluid
from .rows import as_table, read_rows

NAME = "the built-in simulated table"
# What the swarm found for this table, kept so that an answer without measurements takes no search.
TUNED = (14, 0.147, 6, 0.5)


def random_oil(rng: np.random.Generator, name: str) -> Fluid:
    """A dead, black or volatile oil: the more methane, the lighter its C7+."""
    methane = 55 * rng.random() ** 1.3 if rng.random() < 0.8 else 0.0
    middle = rng.uniform(6, 40 - methane / 4) if methane else rng.uniform(2, 20)
    molar_mass = 175 + (170 - 2 * methane if methane else 225) * rng.random() ** 1.7
    shares = rng.dirichlet((16, 14, 11, 8, 8) if methane else (1, 3, 6, 8, 10))
    oil = dict(zip(MIDDLE, middle * shares, strict=True))
    if methane:
        oil |= {"C1": methane, "N2": rng.uniform(0, 1.5), "CO2": rng.exponential(1.2)}
    oil = {component: round(float(share), 2) for component, share in oil.items()}
    oil[PLUS] = round(100 - sum(oil.values()), 2)
    return Fluid(name, 70.0, oil, plus_molar_mass=round(molar_mass), oil_name=name)


def random_gas(rng: np.random.Generator) -> dict[str, float]:
    """Pure CO2, impure CO2, hydrocarbon gas, or nitrogen and flue gas."""
    kind = rng.choice(4, p=(0.25, 0.25, 0.35, 0.15))
    if kind == 0:
        return {"CO2": 100.0}
    if kind == 1:
        impurities = rng.uniform(5, 40) * rng.dirichlet((1, 0.3, 0.5, 0.3))
        main, others = "CO2", dict(zip(("C1", "N2", "H2S", "C3"), impurities, strict=True))
    elif kind == 2:
        rich = rng.uniform(0, 55) * rng.dirichlet((11, 6, 3))
        main, others = "C1", dict(zip(MIDDLE, rich, strict=False)) | {"CO2": min(rng.exponential(8), 40)}
    else:
        main, others = "N2", {str(rng.choice(("CO2", "C1"))): max(rng.uniform(-20, 45), 0)}
    gas = {component: round(float(share), 1) for component, share in others.items()}
    return gas | {main: round(100 - sum(gas.values()), 1)}


def random_fluids(rng: np.random.Generator, oils: int, floods: int = 1) -> Iterator[Fluid]:
    """``floods`` gases and temperatures for each of so many oils."""
    for number in range(1, oils + 1):
        oil = random_oil(rng, f"{SIMULATED}{number}")
        for _ in range(floods):
            yield replace(oil, temperature=round(rng.uniform(32, 130), 1), gas=random_gas(rng))


def simulated_mmp(fluid: Fluid) -> float:
    """In MPa; NaN where the equation of state fails, has doubts or runs away.

    Where the correlations are validated it is the geometric mean of both. They know more of real oils, and the
    equation of state understates what impurities do to CO2.
    """
    from .methods import Methods
    from .other_gases import RUNAWAY

    answer = Methods().answer(fluid)
    found = answer.displacement
    if found is None or found.doubts or found.mmp > RUNAWAY:
        return nan
    return sqrt(found.mmp * answer.recommended.mmp) if correlation_weight(fluid) == 1 else found.mmp


def simulate(oils: int = 80) -> Table:
    """Three floods of each oil, without those that have no sound MMP."""
    fluids = random_fluids(np.random.default_rng(2022), oils, 3)
    results = [replace(fluid, measured=round(simulated_mmp(fluid), 2)) for fluid in fluids]
    return as_table(NAME, [fluid for fluid in results if not isnan(fluid.measured)])


def simulated_table() -> Table:
    table = read_table(Path(str(files("geomodeler_resources") / "mmp" / "simulated.csv")))
    return replace(table, name=NAME, role="measurements")


def simulated_model() -> Model:
    from .learning.hyperparameters import Tuned
    from .learning.model import pack
    from .learning.samples import input_names, sample

    fluids = [row.fluid for row in read_rows(simulated_table()) if row.fluid]
    return pack(sample(fluids, input_names(fluids, grouped=True)), Tuned(*TUNED), guided=True, seed=0, validation=None)


if __name__ == "__main__":
    write_table(simulate(), Path(sys.argv[1]))
