import numpy as np
import pytest

from steadyhand.ensemble.folds import FOLDS, Rows
from steadyhand.ensemble.search import Checkpoint, is_rival
from steadyhand.likelihood.noise_model import fit_white_noise

RESIDUALS = np.random.default_rng(0).normal(size=(1000, 1))
ROWS = Rows(RESIDUALS, RESIDUALS, np.arange(1000) % 50, np.arange(1000) // 50 % FOLDS)


def checkpoint(residuals):
    noise = fit_white_noise(residuals, floor=1e-3)
    return Checkpoint(np.empty(0), noise, 1.0, residuals, noise.loss(residuals, ROWS.steps), {})


@pytest.mark.parametrize(
    ("residuals", "expected"),
    [(RESIDUALS[::-1], True), (RESIDUALS + 0.01, False), (2 * RESIDUALS, False)],
    ids=["another policy that fits as well", "the same policy", "another that fits worse"],
)
def test_a_rival_is_both_distinct_and_as_likely(residuals, expected):
    assert is_rival(checkpoint(residuals), checkpoint(RESIDUALS), ROWS) is expected
