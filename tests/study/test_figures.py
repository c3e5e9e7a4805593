import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import same_color
from PIL import Image

from steadyhand.study.analysis.flights import ACTION_COLUMNS, STATE_COLUMNS
from steadyhand.study.analysis.intervals import CASE, compare_to_bound, summarise
from steadyhand.study.analysis.paired import paired
from steadyhand.study.figures import canvas, comparison
from steadyhand.study.figures.animation import animate_flights
from steadyhand.study.figures.baseline import plot_baseline
from steadyhand.study.figures.episode_norm import plot_episode_norm
from steadyhand.study.figures.gain_error import BOUND_LABEL, plot_gain_error
from steadyhand.study.figures.learning_curves import plot_learning_curves
from steadyhand.study.figures.looks import KNOWN, assign_looks
from steadyhand.study.figures.scores import plot_scores
from steadyhand.study.theory.cramer_rao import bound_table

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

NOISES = {
    "ma10": {"horizon": 10},
    "ma2": {"horizon": 2},
    "ar0.9": {"ar": [0.9]},
    "heavy_tails": {"horizon": 2, "degrees_of_freedom": 3},
}
LOOKS = assign_looks(["mine"], {})
SIZES = {"ma10": [20], "ma2": [5, 20], "ar0.9": [20], "heavy_tails": [20]}
METRICS = ["gain_error"] + [
    f"{metric}_{test}"
    for metric in ("mse", "episode_norm", "return")
    for test in ("noisy", "clean")
]


def made_up_scores(sizes=SIZES, methods=("bc", "mine"), seeds=5):
    cases = [
        (noise, method, size) for noise in sizes for method in methods for size in sizes[noise]
    ]
    cases += [(noise, "expert", 0) for noise in sizes]
    rows = [
        ("s", *case, *rest) for case in cases for rest in itertools.product(range(seeds), METRICS)
    ]
    table = pd.DataFrame(rows, columns=[*CASE, "seed", "metric"])
    return table.assign(value=np.random.default_rng(0).uniform(1, 2, len(table)))


def lines(ax, label):
    return [line for line in ax.lines if line.get_label() == label]


def test_no_two_methods_share_a_colour_and_the_config_has_first_choice():
    chosen = {"v7": {"label": "Seven", "color": KNOWN["bc"].color.lower()}}
    looks = assign_looks([f"v{number}" for number in range(40)], chosen)
    assert len({look.color for look in looks.values()}) == 40 + len(KNOWN)
    assert looks["v7"][:2] == ("Seven", KNOWN["bc"].color)
    assert looks["doubil"] == KNOWN["doubil"]


@pytest.mark.parametrize("seeds", [2, 5])
@pytest.mark.parametrize("metric", ["mse", "return"])
def test_no_interval_is_cut_off_or_spans_decades_for_want_of_seeds(seeds, metric):
    scores = made_up_scores({"ma2": [5], "ma10": [5]}, seeds=seeds)
    scores["value"] *= np.where(scores["seed"] == 0, 5, 1) * np.where(
        scores["method"] == "bc", 1e3, 1
    )
    scores.loc[scores["metric"].str.startswith("return"), "value"] *= -1
    for ax in plot_scores(summarise(scores), "s", metric, NOISES, LOOKS).axes:
        ends = np.concatenate([each.get_segments() for each in ax.collections])[..., 1]
        low, high = ax.get_ylim()
        assert low < ends.min() and ends.max() < high
        assert metric == "return" or (ends[:, 1] / ends[:, 0]).max() < 30


def test_the_baseline_figure_draws_ratios_of_errors_and_differences_of_returns():
    scores = made_up_scores({"ma2": [5], "ma10": [5]})
    of_bc = scores.query("method == 'bc'")
    tenth = of_bc.assign(method="mine", value=of_bc["value"] / 10)
    pairs = paired(pd.concat([scores.query("method != 'mine'"), tenth]))
    errors, _, returns = plot_baseline(pairs, "s", "bc", NOISES, LOOKS).axes
    names = [label.get_text() for label in errors.get_yticklabels()]
    assert names == ["H = 2", "H = 10", "geometric mean"]
    np.testing.assert_allclose(lines(errors, "mine")[0].get_xdata(), 0.1)
    means = of_bc.query("metric == 'return_clean'").groupby("noise")["value"].mean()
    expected = [-0.9 * means["ma2"], -0.9 * means["ma10"], np.nan]
    np.testing.assert_allclose(lines(returns, "mine")[0].get_xdata(), expected)


@pytest.mark.parametrize(
    "sizes", [SIZES, {"ma2": [5]}, {"ma2": [5, 9]}, {"ma2": [5], "ma10": [7], "ar0.9": [1, 2]}]
)
def test_views_leave_no_case_out(sizes):
    scores = made_up_scores(sizes)
    shown = pd.concat(view.select(scores) for view in comparison.views(scores, NOISES))
    assert set(shown.index) == set(scores.index)


def test_each_panel_draws_its_own_means_and_intervals_in_order_of_memory():
    summary = summarise(made_up_scores())
    ax = plot_scores(summary, "s", "mse", NOISES, LOOKS).axes[3]
    assert ax.get_title() == "Clean test states (20 training episodes)"
    ticks = [label.get_text() for label in ax.get_xticklabels()]
    assert ticks == ["H = 2", "H = 10", "AR(1)\n0.9", "heavy\ntails"]
    rows = summary.query("metric == 'mse_clean' and method == 'mine' and trajectories == 20")
    rows = rows.set_index("noise").loc[["ma2", "ma10", "ar0.9", "heavy_tails"]]
    (points,) = lines(ax, "mine")
    np.testing.assert_allclose(points.get_ydata(), rows["mean"])
    assert same_color(points.get_color(), LOOKS["mine"].color)
    np.testing.assert_allclose(
        np.array(ax.collections[1].get_segments())[..., 1], rows[["low", "high"]]
    )
    assert ax.get_yscale() == "log" and not lines(ax, "Expert")


def test_noises_of_one_memory_are_told_apart_by_name():
    noises = {"soft": {"horizon": 5, "std": 0.1}, "loud": {"horizon": 5, "std": 1.0}}
    assert comparison.noise_labels(noises) == {"soft": "soft", "loud": "loud"}


def test_published_means_stand_beside_ours_on_one_scale():
    summary = summarise(made_up_scores({"paper": [10, 20]}, ["residuil"]))
    ours, theirs = plot_episode_norm(summary, "clean", "paper", LOOKS).axes
    expected = summary.query("metric == 'episode_norm_clean' and method == 'residuil'")["mean"]
    np.testing.assert_allclose(lines(ours, "ResiduIL")[0].get_ydata(), expected)
    assert lines(theirs, "BC")[0].get_ydata()[0] == 66.7
    assert ours.get_ylim() == theirs.get_ylim()
    assert ours.get_ylim()[0] < expected.min() and ours.get_ylim()[1] > 66.7


def test_the_bound_is_drawn_only_where_it_holds():
    bounds = bound_table(("s", name, NOISES[name], size) for name in SIZES for size in SIZES[name])
    errors = compare_to_bound(made_up_scores(), bounds)
    by_size, by_noise, broken = plot_gain_error(errors, "s", NOISES, LOOKS).axes
    expected = bounds.set_index(["noise", "trajectories"])["bound"]
    np.testing.assert_allclose(lines(by_size, BOUND_LABEL)[0].get_ydata(), expected["ma2"])
    heights = [line.get_ydata()[0] for line in lines(by_noise, BOUND_LABEL)]
    assert heights == [expected[name, 20] for name in ("ma2", "ma10", "ar0.9")]
    assert lines(broken, "BC") and not lines(broken, BOUND_LABEL)


def test_a_study_with_nothing_to_draw_says_so():
    curves = pd.DataFrame(columns=[*CASE, "seed", "step", "loss"])
    errors = compare_to_bound(made_up_scores().query("metric != 'gain_error'"), bound_table([]))
    for figure in (
        plot_learning_curves(curves, "s", LOOKS),
        plot_gain_error(errors, "s", NOISES, LOOKS),
    ):
        assert figure.axes[0].texts[0].get_text().startswith("No method of this study")


@pytest.mark.parametrize("blow_up", [1e40, np.inf, np.nan])
def test_a_diverged_seed_leaves_the_other_methods_readable(tmp_path, blow_up):
    scores = made_up_scores({"ma2": [5, 20]})
    scores.loc[scores["metric"].str.startswith("return"), "value"] *= -1
    scores.loc[(scores["method"] == "bc") & (scores["seed"] == 0), "value"] *= blow_up
    for metric in ("mse", "return"):
        figure = plot_scores(summarise(scores), "s", metric, NOISES, LOOKS)
        canvas.save(figure, [tmp_path / "figure.png"], draft=False)
        ax = figure.axes[0]
        low, high = ax.get_ylim()
        assert all(low < mean < high for mean in lines(ax, "mine")[0].get_ydata())
        assert ax.get_yscale() != "linear" or high - low < 10
        notes = ax.get_xlabel().splitlines()[1:]
        assert notes == ([] if np.isfinite(blow_up) else ["Diverged, so points are missing: BC"])


def test_saving_repeats_exactly_and_marks_a_draft(tmp_path):
    summary = summarise(made_up_scores({"ma2": [5]}, ["bc"], seeds=1))
    written = []
    for name, draft in (("a", False), ("b", False), ("c", True)):
        figure = plot_scores(summary, "s", "return", NOISES, LOOKS)
        paths = [tmp_path / f"{name}.{suffix}" for suffix in ("png", "pdf")]
        canvas.save(figure, paths, draft=draft)
        assert (canvas.DRAFT_NOTICE in figure.get_suptitle()) == draft
        written.append([path.read_bytes() for path in paths])
    assert written[0] == written[1] != written[2]
    assert written[0][0].startswith(b"\x89PNG") and written[0][1].startswith(b"%PDF")


def test_the_longest_flight_makes_a_small_animation_that_moves(tmp_path):
    time = np.linspace(0, 1, 1000)
    flight = pd.DataFrame(0.5, range(1000), STATE_COLUMNS + ACTION_COLUMNS).assign(
        step=range(1000), x=0.5 * np.sin(9 * time), y=1.4 * (1 - time), angle=time, **{"return": 1}
    )
    parts = [flight.assign(method="expert"), flight[:300].assign(method="bc")]
    animate_flights(pd.concat(parts), tmp_path / "flights.gif", LOOKS, draft=False)
    assert (tmp_path / "flights.gif").stat().st_size < 1_500_000
    with Image.open(tmp_path / "flights.gif") as gif:
        first = np.asarray(gif.convert("L"))
        gif.seek(gif.n_frames - 1)
        assert gif.n_frames > 50 and (np.asarray(gif.convert("L")) != first).sum() > 1000
