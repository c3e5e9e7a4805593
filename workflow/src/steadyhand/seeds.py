"""Random streams named by what they are for, so that no two purposes share one."""

import hashlib

import numpy as np


def derive_seed(*identity: int | str) -> int:
    """A 63-bit seed that depends on every part of `identity` and on nothing else."""
    digest = hashlib.sha256("\0".join(map(str, identity)).encode()).digest()
    return int.from_bytes(digest[:8]) >> 1


def stream(*identity: int | str) -> np.random.Generator:
    """The generator for one purpose, such as `stream(seed, "batches")`."""
    return np.random.default_rng(derive_seed(*identity))
