"""White noise is not called confounding where another part of the operator can mimic a memory."""

from importlib import import_module

import pytest

from steadyhand.seeds import stream


@pytest.mark.parametrize(
    ("system", "seed", "number", "verdict"),
    [("delay", 50, 0, "no_evidence"), ("hidden goal", 2, 3, "inconclusive")],
)
def test_a_hard_log_of_the_benchmark(system, seed, number, verdict, pytestconfig, monkeypatch):
    monkeypatch.syspath_prepend(pytestconfig.rootpath / "benchmarks")
    rates = import_module("diagnosis_rates")
    source = next(case[1] for case in rates.cases(None) if case[0] == system)
    assert rates.verdict_of(source, rates.WHITE, stream(seed, system, "white", number)) == verdict
