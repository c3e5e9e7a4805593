import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def worlds():
    path = Path(__file__).parents[2] / "benchmarks" / "comparison_worlds.py"
    return SimpleNamespace(**runpy.run_path(str(path)))


@pytest.fixture(scope="session")
def tank(worlds):
    """Logs of `s' = 0.98 s + 0.15 a`, by an operator who means `a = -1.5 s`."""
    return lambda flaw="plain", seed=0, **options: worlds.demonstrate(
        worlds.SYSTEMS["tank"], flaw, seed, **options
    )
