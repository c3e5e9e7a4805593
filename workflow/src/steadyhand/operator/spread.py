"""How the size of the noise varies: with effort, and from one episode to the next.

    scale[t] = std · (1 + effort·|hand[t]|) · size[episode]

`size²` follows an inverse gamma law with `1 / unevenness` degrees of freedom, and is integrated
out, which makes each episode's innovations one Student's t vector.
"""

import numpy as np
from scipy.special import gammaln

UNEVENNESS = 1 / np.geomspace(1.5, 400, 16)  # The values that a fit chooses among.


def episode_losses(
    misfits: np.ndarray, rows: np.ndarray, unevenness: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each episode's loss, given its summed misfit, and the loss's slope in that misfit."""
    if not np.any(unevenness):
        return misfits, np.ones_like(misfits)
    prior, posterior = 0.5 / unevenness, 0.5 / unevenness + 0.5 * rows
    constant = gammaln(prior) - gammaln(posterior) + 0.5 * rows * np.log(prior)
    return posterior * np.log1p(misfits / prior) + constant, posterior / (prior + misfits)
