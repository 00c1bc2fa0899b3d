import pytest

from geomodeler_engines.core import InputError, units


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (1000, "FT", "m", 304.8),
        (1000, "F", "m", 304.8),
        (212, "F", "degC", 100),
        (212, "°F", "K", 373.15),
        (671.67, "degR", "degF", 212),
        (986904, ".1IN", "ft", 8224.2),
        (328.084, "µs/m", "us/ft", 100),
        (14.6959, "psia", "atm", 1),
        (0, "barg", "kPa", 101.325),
        (1, "m3", "bbl", 6.28981),
        (0.433, "psi/ft", "MPa/km", 9.7947),
        (1, "degF/100ft", "degC/km", 18.2269),
        (25, "P.U.", "v/v", 0.25),
        (25, "%", "mol%", 25),
    ],
)
def test_conversion_matches_the_published_factor(value, source, target, expected):
    assert units.convert(value, source, target) == pytest.approx(expected, rel=1e-5)


def test_unit_of_another_quantity_is_refused():
    with pytest.raises(InputError, match="'psi' cannot be converted to m"):
        units.convert(1.0, "psi", "m")
