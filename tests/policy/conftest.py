import itertools

import numpy as np
import pytest

from steadyhand.policy import Policy

# (members, hidden layers, activation, whether it has a skip path, scaling and bounds)
KINDS = {
    "linear": (1, (), "relu", False),
    "linear ensemble": (3, (), "relu", True),
    "relu network": (1, (32, 32), "relu", False),
    "tanh ensemble": (5, (16, 8), "tanh", True),
    "look-up table": (1, (9,), "hardmax", True),
}


@pytest.fixture(params=KINDS)
def policy(request):
    members, hidden, activation, dressed = KINDS[request.param]
    rng = np.random.default_rng(0)
    sizes = list(itertools.pairwise((3, *hidden, 2)))
    extras = {
        "skip": rng.normal(size=(members, 3, 2)),
        "state_offset": rng.normal(size=3),
        "state_scale": rng.uniform(0.5, 2, size=3),
        "action_offset": rng.normal(size=2),
        "action_scale": rng.uniform(0.5, 2, size=2),
        "low": np.array([-0.7, -np.inf]),
        "high": 0.1,
        "state_names": ("x", "größe", "=v"),
        "action_names": ("left", "right"),
        "info": {"method": "bc", "learning_curve": {"step": [1, 2], "loss": [0.5, 0.25]}},
    }
    return Policy(
        tuple(rng.normal(size=(members, *size)).astype(np.float32) for size in sizes),
        tuple(rng.normal(size=(members, size[1])).astype(np.float32) for size in sizes),
        activation,
        **(extras if dressed else {}),
    )
