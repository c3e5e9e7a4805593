"""How often each verdict is given on simulated logs whose truth is known.

    python benchmarks/diagnosis_rates.py [--count 20] [--seed 1] [--only PATTERN] [--jobs 1]
                                         [--lander EXPERT.safetensors]

Prints Markdown tables, and exits with status 1 if a rate, pooled over all cases, misses its target.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import diagnosis_systems as systems
import numpy as np
from scipy.stats import binomtest

from steadyhand.audit.checks import audit
from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.estimator import Estimator, Settings
from steadyhand.operator.evidence import weigh
from steadyhand.policy import load_policy
from steadyhand.seeds import stream
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.world import Wind, World
from steadyhand.training.loop import one_thread

VERDICTS = ("confounded", "no_evidence", "inconclusive")
WHITE = Noise.from_config({"std": 0.7})
MEMORIES = {
    "H = 1": Noise.from_config({"horizon": 1, "std": 0.7}),
    "H = 5": Noise.from_config({"horizon": 5, "std": 0.7}),
    "H = 10": Noise.from_config({"horizon": 10, "std": 0.7}),
    "AR(1) 0.9": Noise.from_config({"ar": [0.9], "std": 0.7}),
}
QUIET, DETECTED, UNDECIDED = "False alarms", "Detection", "Left undecided"
# A verdict, and the least and most that its share may be.
TARGETS = {
    QUIET: ("confounded", 0, 0.05),
    DETECTED: ("confounded", 0.95, 1),
    UNDECIDED: ("inconclusive", 0.9, 1),
}
RUNAWAY = 30  # States start within a few units of zero.
Source = Callable[[Noise | None, np.random.Generator], Demonstrations]


def delay(rng: np.random.Generator) -> dict:
    return {"delay": int(rng.integers(1, 4))}


def saturation(rng: np.random.Generator) -> dict:
    stop = rng.uniform(0.8, 1.5)
    return {"saturation": (-stop, stop)}


def gust(rng: np.random.Generator) -> dict:
    """It moves the plant alone, so it confounds nothing."""
    return {"wind": Wind(pole=rng.uniform(0.8, 0.95), plant=rng.uniform(0.3, 0.7))}


def shared_gust(rng: np.random.Generator) -> dict:
    wind = gust(rng)["wind"]
    return {"wind": replace(wind, hand=rng.uniform(0.5, 0.7))}


TRAITS = {"delay": delay, "saturation": saturation, "gust": gust}


def operate(trait: Callable, noise: Noise | None, rng: np.random.Generator) -> Demonstrations:
    """A system that this operator loses control of is drawn again."""
    while True:
        system = rng.choice(systems.LINEAR + systems.NONLINEAR)(rng)
        size = rng.integers(10, 50, endpoint=True), rng.integers(50, 200, endpoint=True)
        demos = system.operate(World(noise, **trait(rng)), *size, rng)
        if np.abs(demos.states).max() < RUNAWAY:
            return demos


def simulate(
    makers: Sequence[Callable], noise: Noise | None, rng: np.random.Generator, episodes=(10, 50)
) -> Demonstrations:
    system = rng.choice(makers)(rng)
    size = rng.integers(*episodes, endpoint=True), rng.integers(50, 200, endpoint=True)
    return system.demonstrate(noise, *size, rng)


def fly(expert: str, noise: Noise | None, rng: np.random.Generator) -> Demonstrations:
    from steadyhand.simulation.rollouts import demonstrate
    from steadyhand.tasks import lunar_lander

    episodes, seed = int(rng.integers(10, 50, endpoint=True)), int(rng.integers(2**31))
    return demonstrate(lunar_lander, load_policy(expert), noise, episodes, seed)


def cases(lander: str | None) -> Iterator[tuple[str, Source, str, Noise | None, str | None]]:
    sources = {
        "linear": partial(simulate, systems.LINEAR),
        "nonlinear": partial(simulate, systems.NONLINEAR),
    } | ({"lander": partial(fly, lander)} if lander else {})
    for name, source in sources.items():
        yield name, source, "none", None, QUIET
        for label, noise in {"white": WHITE, **MEMORIES}.items():
            target = QUIET if noise is WHITE else DETECTED
            yield name, source, label, noise, target
            yield name, source, f"{label}, shared", replace(noise, shared=True), target

    for name, trait in TRAITS.items():
        yield name, partial(operate, trait), "white", WHITE, QUIET
        for label in ("H = 5", "AR(1) 0.9"):
            yield name, partial(operate, trait), label, MEMORIES[label], DETECTED
    yield "shared gust", partial(operate, shared_gust), "white", WHITE, DETECTED

    def only(maker: Callable) -> Source:
        return partial(simulate, [maker])

    five, faint = MEMORIES["H = 5"], Noise.from_config({"std": 0.1})
    few = partial(simulate, systems.LINEAR + systems.NONLINEAR, episodes=(1, 7))
    yield "nonlinear", sources["nonlinear"], "white, 0.1", faint, QUIET
    for label in ("H = 5", "AR(1) 0.9"):
        yield "unmoved state", only(systems.unmoved_state), label, MEMORIES[label], QUIET
    yield "1 to 7 episodes", few, "H = 5", five, UNDECIDED
    yield "weak instruments", only(systems.memoryless_state), "H = 5", five, UNDECIDED
    for name, maker in (
        ("hidden goal", systems.hidden_goal),
        ("hidden speed", systems.hidden_speed),
    ):
        # A disturbance of a hidden speed reaches the log exactly as noise in the action would.
        yield name, only(maker), "none", None, QUIET if maker is systems.hidden_goal else None
        yield name, only(maker), "white", WHITE, QUIET
        # These logs are confounded as well as incomplete, so either verdict is true of them.
        yield name, only(maker), "H = 5", five, None
    yield "relay expert", only(systems.relay), "H = 10", MEMORIES["H = 10"], None


def verdict_of(source: Source, noise: Noise | None, rng: np.random.Generator) -> str:
    """That of `diagnose`, without the time that it spends on intervals."""
    with one_thread():
        audited = audit(source(noise, rng))
        if any(finding.fatal for finding in audited.findings):
            return "inconclusive"
        return weigh(Estimator(audited.unwrapped(), 0, Settings(), plain=False)).verdict


def report_pooled(pools: dict[str, dict[str, Counter]]) -> bool:
    """Print each rate for each system and for all, and say whether those for all are on target."""
    print("\n| Rate | System | Logs | Share | 95% interval | Target |\n|---|---|--:|--:|--:|--:|")
    met = True
    for rate, by_system in pools.items():
        verdict, least, most = TARGETS[rate]
        target = f"at least {least:.0%}" if least else f"at most {most:.0%}"
        together = sum(by_system.values(), Counter())
        for name, counts in (by_system | {"**all**": together}).items():
            test = binomtest(counts[verdict], counts.total())
            low, high = test.proportion_ci()
            cells = rate, name, test.n, f"{test.statistic:.1%}", f"{low:.1%} to {high:.1%}", target
            print("|", *(f"{cell} |" for cell in cells))
        met &= least <= together[verdict] / together.total() <= most
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=20, help="logs for each case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="a regular expression for 'system: noise'")
    parser.add_argument("--jobs", type=int, default=1, help="processes")
    parser.add_argument("--lander", help="a lander expert, to add that task")
    options = parser.parse_args()

    print(f"| System | Noise | {' | '.join(f'`{verdict}`' for verdict in VERDICTS)} |")
    print("|---|---|--:|--:|--:|", flush=True)
    pools: dict[str, dict[str, Counter]] = defaultdict(lambda: defaultdict(Counter))
    with ProcessPoolExecutor(options.jobs) as workers:
        for name, source, label, noise, rate in cases(options.lander):
            if not re.search(options.only, f"{name}: {label}"):
                continue
            streams = (stream(options.seed, name, label, each) for each in range(options.count))
            counts = Counter(workers.map(partial(verdict_of, source, noise), streams))
            shares = (f"{counts[verdict] / options.count:.0%} |" for verdict in VERDICTS)
            print(f"| {name} | {label} |", *shares, flush=True)
            if rate:
                pools[rate][name] += counts
    if report_pooled(pools):
        return 0
    print("A pooled rate missed its target.", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
