import numpy as np
import pytest
from scipy import stats

from steadyhand.errors import InputError
from steadyhand.simulation.noise import Noise


def sample(config, steps=200_000, dims=1):
    return Noise.from_config(config).sample(np.random.default_rng(0), steps, dims)


def autocorrelation(series, lags):
    return [np.corrcoef(series[:-lag, 0], series[lag:, 0])[0, 1] for lag in lags]


def test_the_papers_noise_is_one_filtered_draw_that_starts_from_rest():
    u = np.random.default_rng(0).standard_normal(3)
    expected = [0.1 * u[0], 0.1 * u[1] + 2 * u[0], 0.1 * u[2] + 2 * u[1]]
    noise = sample({"ma": [0.1, 2.0], "shared": True}, steps=3, dims=2)
    np.testing.assert_allclose(noise, np.column_stack([expected, expected]))


def test_dimensions_are_independent_unless_shared():
    assert abs(np.corrcoef(sample({"horizon": 2}, dims=2).T)[0, 1]) < 0.01


@pytest.mark.parametrize(
    ("config", "correlations", "memory"),
    [
        ({}, [0, 0, 0, 0], 0),
        ({"horizon": 1}, [1 / 2, 0, 0, 0], 1),
        ({"horizon": 3}, [3 / 4, 2 / 4, 1 / 4, 0], 3),
        ({"horizon": 3, "degrees_of_freedom": 6}, [3 / 4, 2 / 4, 1 / 4, 0], 3),
        ({"ar": [0.9]}, [0.9, 0.81, 0.729, 0.6561], None),
        ({"ar": [0.5], "ma": [1, 1]}, [0.75, 0.375, 0.1875, 0.09375], None),
        # Of the ten steps in runs of length 1 to 4, six have a successor in their run.
        ({"hold": 3}, [6 / 10, 3 / 10, 1 / 10, 0], 3),
    ],
)
def test_size_correlation_and_memory(config, correlations, memory):
    noise = sample({**config, "std": 0.7})
    assert noise.std() == pytest.approx(0.7, rel=0.02)
    assert autocorrelation(noise, [1, 2, 3, 4]) == pytest.approx(correlations, abs=0.015)
    assert Noise.from_config(config).memory == memory


@pytest.mark.parametrize("config", [{"horizon": 10}, {"ar": [0.95]}, {"ar": [0.5], "ma": [1, 1]}])
def test_stationary_noise_has_its_full_size_at_the_first_step(config):
    rng = np.random.default_rng(0)
    at_rest, swinging = (
        np.std(Noise.from_config(config | {"std": 0.7, "stationary": each}).sample(rng, 1, 5000))
        for each in (False, True)
    )
    assert at_rest < 0.4 and swinging == pytest.approx(0.7, rel=0.03)


def test_heavy_tails_are_students_t_with_unit_variance():
    noise = sample({"degrees_of_freedom": 3}, steps=20_000)[:, 0]
    assert stats.kstest(noise, stats.t(3, scale=3**-0.5).cdf).pvalue > 0.01
    assert stats.kstest(noise, stats.norm(scale=noise.std()).cdf).pvalue < 1e-6


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"horizn": 3}, "unknown key 'horizn'"),
        ({"horizon": -1}, "horizon must be a whole number"),
        ({"horizon": 1.5}, "horizon must be a whole number"),
        ({"horizon": 10**9}, "horizon must be a whole number"),
        ({"horizon": 1, "ma": [1]}, "not both"),
        ({"std": "1e-3"}, "std must be a number"),
        ({"std": 0}, "std must be a number above 0"),
        ({"ar": 0.9}, "ar must be a list"),
        ({"ar": [0.5, 0.5]}, "not stationary"),
        ({"ar": [0.999999], "stationary": True}, "forgets too slowly"),
        ({"ma": [0]}, "not zero"),
        ({"ma": [float("nan")]}, "ma must be a list of numbers"),
        ({"shared": "no"}, "shared must be true or false"),
        ({"degrees_of_freedom": 2}, "above 2"),
        ({"hold": 2, "horizon": 2}, "hold replaces the filter"),
    ],
)
def test_a_bad_config_names_its_cause(config, cause):
    with pytest.raises(InputError, match=cause):
        Noise.from_config(config)
