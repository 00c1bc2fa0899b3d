"""Which observations are matched, and with what errors."""

import numpy as np
import pytest

from geomodeler_engines.core import Context, InputError, Schedule
from geomodeler_engines.core.schedule import Control
from geomodeler_engines.methods.history.declarations import HistorySettings
from geomodeler_engines.methods.history.drift import Drift
from geomodeler_engines.methods.history.forecast import forecast_score
from geomodeler_engines.methods.history.misfit import Drive, Target
from geomodeler_engines.methods.history.observations import Observations
from tests.engines.history.twins import series

CONTROLS = [Control(0, "A-1"), Control(0, "B-2"), Control(0, "I-3", "OPEN", "WATER"), Control(200, "A-1")]
SCHEDULE = Schedule.of("2020-01-01", np.arange(100, 1001, 100).tolist(), [], CONTROLS)
DRIVE = Drive.of([series(["A-1", "B-2"], [100, 100], WWIR=[0, 50], WBHP=[200, 300])], 1000)


def observations(observed, hold_back=0.0):
    context, warnings = Context.collecting()
    return Observations.of(observed, SCHEDULE, hold_back, False, context), warnings


def target(observed, prior, hold_back=0.0, **settings):
    context, warnings = Context.collecting()
    data = observations(observed, hold_back)[0]
    return Target.of(data, np.array(prior, float), DRIVE, HistorySettings(**settings), context), warnings


def test_dates_and_other_spellings_of_wells_meet_the_schedule():
    observed = series(["a1", "a1", "C", "a1"], [10, 0, 5, 2000], "2020-02-01", WOPR=[7, 8, 9, 1])
    data, warnings = observations(observed)
    assert (data.wells.tolist(), data.days.tolist(), data.values.tolist()) == (["A-1"] * 2, [31, 41], [8, 7])
    assert "1 rows" in warnings[0]
    assert "no well C" in warnings[1]


def test_downtime_and_what_other_columns_tell_already_are_left_out():
    rates = {"WOPR": [5, 0, 4], "WWPR": [0, 0, 1], "WLPR": [5, 0, 5], "WOPT": [1, 1, 2], "WBHP": [150, 210, np.nan]}
    data, _ = observations(series("A-1", [100, 200, 300], **rates))
    assert data.quantities.tolist() == ["WOPR", "WOPR", "WWPR", "WWPR", "WBHP"]
    assert data.values.tolist() == [5, 4, 0, 1, 150]


def test_a_well_is_not_idle_for_lacking_the_rates_of_the_other_kind():
    wells, days = ["A-1", "I-3"], [100, 100]
    assert observations(series(wells, days, WOPR=[5, 0], WBHP=[150, 300]))[0].values.tolist() == [5, 150, 0, 300]
    assert observations(series(wells, days, WWIR=[0, 9], WBHP=[150, 300]))[0].values.tolist() == [0, 150, 9, 300]


def test_a_pressure_of_zero_is_no_reading_whether_observed_or_simulated():
    data, _ = observations(series("A-1", [100, 200, 300], WOPR=[5, 5, 5], WBHP=[150, 0, 140]))
    assert data.values.tolist() == [5, 5, 5, 150, 140]
    died = series("A-1", [100, 200, 300], WOPR=[4, 4, 0], WBHP=[155, 145, 0])
    assert data.predicted(died) == pytest.approx([4, 4, 0, 155, np.nan], nan_ok=True)


def test_daily_rates_are_averaged_like_their_predictions():
    days = np.arange(1.0, 1001)
    data, _ = observations(series("B-2", days, WOPR=days))
    assert len(data.values) == 20
    assert data.values == pytest.approx(data.predicted(series("B-2", days, WOPR=days)))
    assert data.values[[0, -1]] == pytest.approx([25.5, 975.5])


def test_a_rate_is_interpolated_but_not_across_a_change_of_control():
    data, _ = observations(series("A-1", [150, 200, 250, 350], WOPR=[1] * 4))
    simulated = series("A-1", [100, 200, 300, 400], WOPR=[10, 20, 100, 110])
    assert data.predicted(simulated).tolist() == [15, 20, 100, 105]


def test_the_fields_water_cut_is_that_of_the_summed_wells():
    data, _ = observations(series("FIELD", [100], WWCT=[0.5]))
    assert data.predicted(series(["A-1", "B-2"], [100, 100], WOPR=[30, 0], WWPR=[0, 10])).tolist() == [0.25]


@pytest.mark.parametrize(
    ("observed", "message"),
    [
        (series("X", [100], WOPR=[1]), r"No well of Synthetic \(X\) is among the model's \(A-1, B-2, I-3\)"),
        (series("A-1", [100], "1999-01-01", WOPR=[1]), "outside the schedule, which runs for 1,000 days from 2020"),
        (series("A-1", [100], WTHP=[20]), "no rate or pressure to match"),
    ],
)
def test_observations_that_fit_nothing_are_refused(observed, message):
    with pytest.raises(InputError, match=message):
        observations(observed)


def test_default_errors_follow_the_rates_and_the_drop_from_the_injectors():
    observed = series("A-1", [100, 200], WOPR=[150, 50], WWPR=[0, 100], WBHP=[200, 190])
    made, _ = target(observed, [[100] * 6, [200] * 6])
    assert made.errors == pytest.approx([12 + 3, 4 + 3, 0 + 6, 8 + 6, 6, 6.6])


def test_water_that_never_came_has_an_error_from_the_liquid_or_else_from_the_prior():
    with_liquid = target(series("A-1", [100], WWPR=[0], WLPR=[200]), [[0, 190], [40, 210]])[0]
    alone = target(series("A-1", [100], WWPR=[0]), [[0], [40]])[0]
    assert (with_liquid.errors[0], alone.errors[0]) == pytest.approx((0.03 * 200, 0.03 * 40))


def test_noisy_gauge_has_its_scatter_as_its_error_unless_one_is_typed():
    days = np.arange(50.0, 1001, 50)
    observed = series("A-1", days, WBHP=200 + 20 * np.random.default_rng(0).normal(size=20))
    prior = [[190] * 20, [210] * 20]
    assert target(observed, prior)[0].errors == pytest.approx(20, rel=0.5)
    assert target(observed, prior, pressure_error=2)[0].errors == pytest.approx(2)


def test_a_control_does_not_dilute_the_misfit_and_is_reported_if_it_is_not_the_observed():
    made, warnings = target(series("A-1", [100], WOPR=[100], WBHP=[180]), [[122, 150], [89, 150]])
    assert made.misfit(np.array([122, 150])) == pytest.approx(4)
    assert "bottom-hole pressure of A-1 is the same in every realization" in warnings[0]


def test_what_is_held_back_scores_the_forecast_and_nothing_else():
    prior = [[100, 100, rate, rate] for rate in (80, 110)]
    made, _ = target(series("A-1", [100, 200, 300, 400], WOPR=[100, 100, 100, 60]), prior, hold_back=0.5)
    assert made.misfit(np.array(prior)).tolist() == [0, 0]
    score = forecast_score(made, np.array(prior, float))
    assert (score.error, score.coverage) == pytest.approx(((0 + 60) / 2 / 160, 0.5))


def test_pressures_that_drift_together_have_the_misfit_of_a_shared_random_walk():
    days, errors = np.array([100.0, 200, 100, 200]), np.array([1.0, 1, 2, 2])
    drift = Drift(np.array([0, 100]), np.array([100, 200]), np.zeros(2, bool), np.array([1000.0, 1000]))
    part = drift.shared_part(days, errors, 0.08)
    # An error of 1% in 2,000 bar, gathered evenly over 200 days.
    covariance = np.diag(errors**2) + 20**2 * np.minimum.outer(days, days) / 200
    gaps = np.array([9.0, 25, 12, 22])
    independent = gaps / errors - gaps / errors @ part @ part.T
    assert independent @ independent == pytest.approx(gaps @ np.linalg.solve(covariance, gaps))
