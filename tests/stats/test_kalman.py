"""The filter, against dense covariance matrices, statsmodels and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, signal, stats
from statsmodels.tsa.arima_process import ArmaProcess
from statsmodels.tsa.statespace.sarimax import SARIMAX

from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.channel import Channel
from steadyhand.operator.wobble import wobble_process
from steadyhand.stats.arma import Arma
from steadyhand.stats.kalman import ABOVE, BELOW, EXACT, MISSING, lay_out, recur, run_filter

CHANNELS = {
    "white": Channel(),
    "AR(1)": Channel(arma=Arma((0.9,))),
    "moving sum at rest": Channel(arma=Arma((), (1.0,) * 5, 0.0)),
    "not invertible": Channel(arma=Arma((), (2.0,))),
    "ARMA(3, 1), partly inherited": Channel(arma=Arma((1.2, -0.5, 0.1), (0.4,), 0.3)),
    "offset": Channel(arma=Arma((0.5,), (0.3, 0.2)), offset=2.0),
    "delay": Channel(arma=Arma((0.5,)), delay=3, startup=4.0),
    "delay, lag and offset": Channel(arma=Arma((0.5,)), delay=2, lag=0.6, startup=4.0, offset=0.7),
}
LENGTHS = np.array([7, 40, 1, 25, 30, 12, 33, 2])
RESUMED = np.array([0, 0, 0, 1, 1, 0, 1, 1], bool)
each_channel = pytest.mark.parametrize("channel", CHANNELS.values(), ids=CHANNELS)


def filtered(series, channel, kinds=None, lengths=None, resumed=None):
    series = np.atleast_2d(series).astype(float)
    lengths = np.array([series.shape[1]]) if lengths is None else lengths
    kinds = np.zeros(series.shape[1], np.int8) + np.int8(EXACT if kinds is None else kinds)
    runs = Demonstrations(series.T, series.T, lengths)
    resumed = np.zeros(len(lengths), bool) if resumed is None else resumed
    layout = lay_out(kinds, runs.step_of_row, runs.starts, resumed)
    return run_filter(series, wobble_process(channel), layout)


def covariance(channel, rows, resumed=False):
    arma = ArmaProcess.from_coeffs(channel.arma.ar, channel.arma.ma)
    response = np.tril(linalg.toeplitz(arma.impulse_response(rows + 8)[:rows]))
    at_rest, swinging = response @ response.T, linalg.toeplitz(arma.acovf(rows + 8)[:rows])
    total = at_rest + (1 if resumed else channel.arma.inherited) * (swinging - at_rest)
    fading = np.tril(linalg.toeplitz(channel.lag ** np.arange(rows)))[:, : channel.delay]
    return total + channel.offset + channel.startup * fading @ fading.T


def some_kinds(*odd):
    """The first four runs are whole, and so share gains."""
    kinds = np.random.default_rng(1).choice([EXACT] * 4 + [*odd], LENGTHS.sum())
    kinds[: LENGTHS[:4].sum()] = EXACT
    return kinds


@each_channel
def test_innovations_and_variances_are_those_of_a_dense_cholesky(channel):
    series, kinds = np.random.default_rng(0).normal(size=(2, LENGTHS.sum())), some_kinds(MISSING)
    found = filtered(series, channel, kinds, LENGTHS, RESUMED)
    seen, runs = kinds == EXACT, zip(LENGTHS, RESUMED, strict=True)
    dense = linalg.block_diag(*(covariance(channel, *run) for run in runs))
    factor = np.linalg.cholesky(dense[np.ix_(seen, seen)])
    np.testing.assert_allclose(found.z.T[seen], linalg.solve(factor, series.T[seen]), atol=1e-8)
    np.testing.assert_allclose(found.log_std[1, seen], np.log(factor.diagonal()), atol=1e-8)
    assert not (found.misfit[:, ~seen].any() or found.log_std[:, ~seen].any() or seen.all())


@pytest.mark.parametrize("lost", [0, 0.1])
@pytest.mark.parametrize(
    "arma",
    [Arma((), (1.0,) * 5), Arma((), (1.0,) * 10), Arma((0.8,), (-1.0,))],
    ids=lambda arma: arma.name,
)
def test_long_runs_with_roots_on_the_unit_circle_equal_statsmodels(arma, lost):
    rng = np.random.default_rng(0)
    series = signal.lfilter([1, *arma.ma], [1, *-np.array(arma.ar)], rng.normal(size=3000))
    gone = rng.random(3000) < lost
    p, q = arma.order
    # With no tolerance it never switches to steady gains, which these roots do not reach.
    model = SARIMAX(np.where(gone, np.nan, series), order=(p, 0, q), tolerance=0)
    expected = model.filter([*arma.ar, *arma.ma, 1.0], cov_type="none")
    found = filtered(series, Channel(arma=arma), np.where(gone, MISSING, EXACT))
    innovations = expected.standardized_forecasts_error[0]
    np.testing.assert_allclose(found.z[0, ~gone], innovations[~gone], atol=1e-8)
    loss = np.sum(found.misfit + found.log_std) + np.sum(~gone) * np.log(2 * np.pi) / 2
    assert loss == pytest.approx(-expected.llf, rel=1e-10)


@pytest.mark.parametrize("kind", [ABOVE, BELOW])
def test_a_censored_row_costs_its_tail_probability(kind):
    z = np.array([-40, -6, -1, 0, 0.5, 3, 12, 29.9, 30.1, 200])
    found = filtered(kind * z, Channel(), kind)
    hazard = np.exp(stats.norm.logpdf(z) - stats.norm.logsf(z))
    np.testing.assert_allclose(found.misfit[0], -stats.norm.logsf(z), rtol=1e-5, atol=1e-12)
    np.testing.assert_allclose(found.pull[0], kind * hazard, rtol=1e-5, atol=1e-12)
    np.testing.assert_allclose(found.bend[0], hazard * (hazard - z), rtol=1e-4, atol=1e-12)
    assert not found.log_std.any()


@pytest.mark.parametrize("kind", [ABOVE, BELOW])
def test_the_forecast_after_a_censored_row_has_the_truncated_normals_moments(kind):
    pole, first, limit, last = 0.8, 0.3, 1.1, -0.4
    found = filtered([first, limit, last], Channel(arma=Arma((pole,))), [EXACT, kind, EXACT])
    ends = sorted([limit - pole * first, kind * np.inf])
    hidden = stats.truncnorm(*ends, loc=pole * first)
    std = np.sqrt(1 + pole**2 * hidden.var())
    assert found.z[0, 2] == pytest.approx((last - pole * hidden.mean()) / std)
    assert found.log_std[0, 2] == pytest.approx(np.log(std))


@each_channel
def test_whiten_is_the_filter_itself_where_no_row_is_censored(channel):
    series, kinds = np.random.default_rng(0).normal(size=(3, LENGTHS.sum())), some_kinds(MISSING)
    found, seen = filtered(series, channel, kinds, LENGTHS, RESUMED), kinds == EXACT
    np.testing.assert_allclose(found.whiten(series.T)[seen], found.z.T[seen], atol=1e-10)


@each_channel
def test_transposed_is_the_adjoint_of_whiten(channel):
    series, identity = np.random.default_rng(0).normal(size=LENGTHS.sum()), np.eye(LENGTHS.sum())
    found = filtered(series, channel, some_kinds(MISSING, ABOVE, BELOW), LENGTHS, RESUMED)
    each = replace(found, gains=np.repeat(found.gains, len(identity), 0))
    np.testing.assert_allclose(each.transposed(identity), found.whiten(identity), atol=1e-10)


def test_recur_is_a_recursive_filter_within_each_run_or_its_transpose():
    steps, weights = np.r_[:5, :1, :9], np.array([0.7, -0.2])
    expected = linalg.block_diag(
        *(signal.lfilter([1], [1, *-weights], np.eye(rows), axis=0) for rows in (5, 1, 9))
    )
    np.testing.assert_allclose(recur(np.eye(15), steps, weights, False), expected, atol=1e-12)
    np.testing.assert_allclose(recur(np.eye(15), steps, weights, True), expected.T, atol=1e-12)
