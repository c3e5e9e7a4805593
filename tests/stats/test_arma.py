"""The ARMA process, against statsmodels."""

import numpy as np
import pytest
from statsmodels.tsa.arima_process import ArmaProcess

from steadyhand.stats.arma import Arma

PROCESSES = [Arma((0.99,)), Arma((), (1.0,) * 5), Arma((1.2, -0.5, 0.1), (0.4, -0.3), 0.3)]


@pytest.mark.parametrize("arma", PROCESSES, ids=lambda arma: arma.name)
def test_the_autocovariance_is_statsmodels(arma):
    expected = ArmaProcess.from_coeffs(arma.ar, arma.ma).acovf(13)
    np.testing.assert_allclose(arma.autocovariance(12), expected, atol=1e-9)


@pytest.mark.parametrize("arma", PROCESSES, ids=lambda arma: arma.name)
def test_coordinates_lead_back_to_the_process(arma):
    back = arma.at(np.array(arma.coordinates()))
    assert [*back.ar, *back.ma, back.inherited] == pytest.approx(
        [*arma.ar, *arma.ma, arma.inherited]
    )


def test_any_coordinates_give_a_stationary_process():
    for coordinates in 2 * np.random.default_rng(0).normal(size=(100, 5)):
        assert ArmaProcess.from_coeffs(Arma((0.0,) * 4).at(coordinates).ar).isstationary
