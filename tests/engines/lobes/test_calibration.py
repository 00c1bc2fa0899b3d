import numpy as np
import pytest

from geomodeler_engines.core import Column, HardData, InputError, Table, facies_table
from geomodeler_engines.lobes.engine import Lobes
from geomodeler_engines.lobes.settings import LobeInputs, LobeSettings
from tests.lobe_cases import build, logged, models, vertical_wells

QUICK = {"effort": 0.2}
CELLS = vertical_wells((20, 28, 28), 12, np.random.default_rng(0))
AT = tuple(CELLS.T)


@pytest.fixture(scope="module")
def truth():
    return models(seed=901)[0]


def cutoffs(hard, **settings):
    return Lobes().hints(LobeInputs(hard=hard), LobeSettings(**settings)).automatic["facies_cutoffs"]


def test_a_skewed_porosity_log_in_percent_is_honoured_and_sets_the_histogram(truth):
    percent = np.maximum(60 * truth**2 - 2, 0)
    results = build(QUICK, outputs=["porosity", "quality"], hard=logged(CELLS, percent, "PHIE", "%"))
    porosity, levels = results["porosity"][0].values, [0.1, 0.5, 0.9]
    np.testing.assert_allclose(porosity[AT], percent[AT] / 100, atol=1e-6)
    np.testing.assert_allclose(np.quantile(porosity, levels), np.quantile(percent[AT], levels) / 100, atol=0.015)


@pytest.mark.parametrize("porosity", [0.0, 0.21, 0.6])
def test_a_constant_porosity_log_is_honoured(truth, porosity):
    hard = logged(CELLS[:40], np.full_like(truth, porosity), "PORO")
    np.testing.assert_allclose(
        build(QUICK, 0, ["porosity"], hard=hard)["porosity"][0].values[AT][:40], porosity, atol=1e-6
    )


def test_the_users_porosity_range_sets_the_mapping(truth):
    hard = logged(CELLS, 0.1 + 0.2 * truth, "PORO")
    np.testing.assert_allclose(models({"porosity_range": (0.1, 0.3), **QUICK}, hard=hard)[0][AT], truth[AT], atol=1e-6)
    with pytest.raises(InputError, match="beyond the porosity range"):
        build({"porosity_range": (0.2, 0.3)}, hard=hard)


def test_a_facies_log_keeps_its_codes_names_and_proportions(truth):
    table, warnings = facies_table([2, 7, 9], {2: "Sandstone", 7: "Shale", 9: "Siltstone"}), []
    codes = np.array([7, 9, 2])[np.digitize(truth, [0.25, 0.45])]
    results = build(QUICK, 0, ["facies", "quality"], warnings, hard=logged(CELLS, codes, "Lith", facies=table))
    facies = results["facies"][0]
    assert facies.facies == table
    assert (facies.values[AT] == codes[AT]).all()
    assert [np.mean(facies.values == c) for c in (2, 7)] == pytest.approx(
        [np.mean(codes[AT] == c) for c in (2, 7)], abs=0.06
    )
    assert np.corrcoef(results["quality"][0].values[AT], truth[AT])[0, 1] > 0.8
    assert not warnings


def test_unnamed_facies_are_ordered_by_porosity_or_else_with_a_warning(truth):
    codes, warnings = (truth < 0.35)[AT].astype(float), []
    facies = Column("F", codes, facies=facies_table([0, 1]))
    both = HardData(Table("Wells", (facies, Column("PHIT", truth[AT] / 3.0, "v/v"))), cells=CELLS)
    assert cutoffs(both, variable="F")[1] == 0
    alone = HardData(Table("Wells", (facies,)), cells=CELLS)
    build(QUICK, warnings=warnings, hard=alone)
    assert "from mud to sand as Facies 0, Facies 1" in warnings[0]
    quality = models({"facies_cutoffs": {1: 0, 0: 0.35}, **QUICK}, hard=alone)[0]
    assert ((quality < 0.35)[AT] == codes).all()


@pytest.mark.parametrize(
    ("name", "scale", "settings", "message"),
    [
        ("value", 30, {}, "lies between 0 and 1"),
        ("VSH", 1, {}, "unclear what VSH"),
        ("value", 1, {"log_kind": "facies"}, "not a facies log"),
        ("value", 1, {"facies_cutoffs": {8: 0.5}}, "cut-off for facies 8"),
        ("value", 1, {"facies_cutoffs": {1: 0.5}}, "no room"),
    ],
)
def test_a_log_that_cannot_be_mapped_is_refused(truth, name, scale, settings, message):
    with pytest.raises(InputError, match=message):
        build(settings, hard=logged(CELLS, scale * truth, name))
