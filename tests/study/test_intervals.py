import numpy as np
import pandas as pd
import pytest
from scipy import stats

from steadyhand.study.analysis.frames import read_frame, write_frame
from steadyhand.study.analysis.intervals import compare_to_bound, summarise
from steadyhand.study.theory.cramer_rao import bound_table


def scores(values, metric, **cells):
    case = {"study": "lqg", "noise": "ma5", "method": "bc", "trajectories": 20} | cells
    return pd.DataFrame({**case, "seed": range(len(values)), "metric": metric, "value": values})


def test_a_return_gets_students_interval():
    values = [-30.0, 12.0, 5.0, 80.0, 41.0]
    (row,) = summarise(scores(values, "return_noisy")).itertuples()
    expected = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert (row.seeds, row.mean) == (5, pytest.approx(21.6))
    assert (row.low, row.high) == pytest.approx(expected)


def test_intervals_of_skewed_errors_stay_positive_and_cover():
    values = np.random.default_rng(0).lognormal(0, 0.5, (2000, 5))
    table = scores(values.ravel(), "mse_noisy", trajectories=np.repeat(range(2000), 5))
    summary, truth = summarise(table), np.exp(0.5**2 / 2)
    assert (summary["low"] > 0).all()
    assert 0.91 < ((summary["low"] < truth) & (truth < summary["high"])).mean() < 0.97


def test_one_seed_has_no_interval_and_a_failed_seed_is_not_dropped():
    parts = [scores([2.0], "mse_noisy"), scores([1.0, np.nan, 3.0], "mse_clean")]
    alone, failed, exact = summarise(
        pd.concat([*parts, scores([0.0, 0.0], "gain_error")])
    ).itertuples()
    assert alone.mean == 2 and np.isnan([alone.low, alone.high]).all()
    assert failed.seeds == 3 and np.isnan(failed.mean)
    assert (exact.low, exact.high) == (0, 0)


def test_the_ratio_to_the_bound_uses_the_root_mean_square():
    parts = [
        scores([1.0, 7.0], "gain_error"),
        scores([1.0, 1.0], "gain_error", noise="heavy_tails"),
        scores([0.0, 0.0], "gain_error", method="expert", trajectories=0),
        scores([9.0, 9.0], "mse_noisy"),
    ]
    bounds = pd.DataFrame({"study": ["lqg"], "noise": "ma5", "trajectories": 20, "bound": 2.0})
    bounded, unbounded = compare_to_bound(pd.concat(parts), bounds).itertuples()
    assert (bounded.rms, bounded.ratio) == pytest.approx((5.0, 2.5))
    assert 0 < bounded.low < bounded.rms < bounded.high
    assert unbounded.rms == 1 and np.isnan(unbounded.ratio)


def test_a_study_with_no_linear_policy_and_no_bound_gives_an_empty_table():
    assert compare_to_bound(scores([1.0], "mse_noisy"), bound_table([])).empty


def test_names_that_look_like_values_stay_names(tmp_path):
    table = scores([1.5], "mse_noisy", study="null", noise="0.90", method="NA")
    write_frame(table, tmp_path / "scores.csv")
    assert read_frame(tmp_path / "scores.csv").values.tolist() == table.values.tolist()
