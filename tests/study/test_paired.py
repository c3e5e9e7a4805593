import numpy as np
import pandas as pd
import pytest
from scipy import stats

from steadyhand.study.analysis.intervals import summarise
from steadyhand.study.analysis.latex import booktabs
from steadyhand.study.analysis.paired import OVERALL, paired

METRICS = ["mse_noisy", "return_noisy", "return_clean"]


def scores(values):
    """From the seeds' values of each (noise, method), which serve for every metric."""
    rows = [
        ("s", noise, method, 0 if method == "expert" else 10, seed, metric, value)
        for (noise, method), seeds in values.items()
        for seed, value in enumerate(seeds)
        for metric in METRICS
    ]
    columns = ["study", "noise", "method", "trajectories", "seed", "metric", "value"]
    return pd.DataFrame(rows, columns=columns)


def row(pairs, **cells):
    (found,) = pairs[(pairs[list(cells)] == pd.Series(cells)).all(axis=1)].itertuples()
    return found


def test_differences_and_ratios_get_the_intervals_of_a_paired_t_test():
    a, b, best = np.random.default_rng(0).lognormal(size=(3, 6))
    table = scores({("n", "a"): a, ("n", "b"): b, ("n", "expert"): best})
    pairs = paired(table.sample(frac=1, random_state=0))
    for rival, theirs in (("b", b), ("expert", best)):
        gap = row(pairs, method="a", rival=rival, metric="return_clean")
        assert (gap.low, gap.high) == pytest.approx(
            stats.ttest_rel(a, theirs).confidence_interval()
        )
    ratio = row(pairs, method="a", rival="b", measure="ratio")
    interval = np.exp(stats.ttest_rel(np.log(a), np.log(b)).confidence_interval())
    assert [ratio.mean, ratio.low, ratio.high] == pytest.approx([stats.gmean(a / b), *interval])


def test_the_geometric_mean_is_over_the_noises_that_every_method_met():
    values = {(noise, method): [1, 1] for noise in "xy" for method in "bc"}
    values |= {("x", "a"): [2, 2], ("y", "a"): [8, 8], ("z", "a"): [99, 99], ("z", "b"): [1, 1]}
    assert row(paired(scores(values)), noise=OVERALL, method="a", rival="b").mean == pytest.approx(
        4
    )


def test_one_method_and_a_diverged_one_still_give_tables():
    for values in ({("n", "a"): [1]}, {("n", "a"): [1, 2], ("n", "b"): [np.nan, 1]}):
        table = scores(values)
        text = booktabs(summarise(table), paired(table), {"a": "A", "b": "B"}, "a")
        assert ("diverged" in text) == (len(values) == 2)


def test_the_latex_table_marks_the_best_learner_and_keeps_text_as_text():
    table = scores({("n_1", "a"): [1e-5, 3e-5], ("n_1", "b"): [2, 4], ("n_1", "expert"): [9, 9]})
    labels = {"a": r"50% & \input", "b": "B", "expert": "Expert"}
    lines = booktabs(summarise(table), paired(table), labels, None).splitlines()
    assert r"Noise & Episodes & 50\% \& \textbackslash{}input & B & Expert \\" in lines
    errors, returns, _ = (line.split(" & ") for line in lines if line.startswith(r"n\_1"))
    assert errors[2].startswith(r"$\mathbf{2{\cdot}10^{-5}}") and errors[3] == "${3}_{2}^{4}$"
    assert returns[3:] == [r"$\mathbf{3}_{2}^{4}$", r"${9}_{9}^{9}$ \\"]
