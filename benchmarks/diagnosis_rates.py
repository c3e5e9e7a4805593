"""How often each verdict is given on simulated logs whose truth is known.

    python benchmarks/diagnosis_rates.py [--count 100] [--seed 1] [--lander EXPERT.safetensors]

Prints a Markdown table, and exits with status 1 if a rate misses its target.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import diagnosis_systems as systems
import numpy as np
from steadyhand.diagnostics.verdict import examine

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import load_policy
from steadyhand.seeds import stream
from steadyhand.simulation.noise import Noise

VERDICTS = ("confounded", "no_evidence", "inconclusive")
WHITE = Noise.from_config({"std": 0.7})
MEMORIES = {
    "H = 1": Noise.from_config({"horizon": 1, "std": 0.7}),
    "H = 5": Noise.from_config({"horizon": 5, "std": 0.7}),
    "H = 10": Noise.from_config({"horizon": 10, "std": 0.7}),
    "AR(1) 0.9": Noise.from_config({"ar": [0.9], "std": 0.7}),
}
# A verdict, and the least and most that its share may be.
Target = tuple[str, float, float]
QUIET, DETECTED, UNDECIDED = (
    ("confounded", 0, 0.1),
    ("confounded", 0.9, 1),
    ("inconclusive", 0.9, 1),
)
Source = Callable[[Noise | None, np.random.Generator], Demonstrations]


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


def cases(lander: str | None) -> Iterator[tuple[str, Source, str, Noise | None, Target | None]]:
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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=100, help="data sets for each case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lander", help="a lander expert, to add that task")
    options = parser.parse_args()

    print(f"| System | Noise | {' | '.join(f'`{verdict}`' for verdict in VERDICTS)} |")
    print("|---|---|--:|--:|--:|")
    missed = []
    for name, source, label, noise, target in cases(options.lander):
        streams = (stream(options.seed, name, label, each) for each in range(options.count))
        # `diagnose` takes its verdict from `examine`, and then spends its time on the correction.
        counts = Counter(examine(source(noise, rng)).verdict for rng in streams)
        shares = {verdict: counts[verdict] / options.count for verdict in VERDICTS}
        print(f"| {name} | {label} |", *(f"{share:.0%} |" for share in shares.values()), flush=True)
        if target and not target[1] <= shares[target[0]] <= target[2]:
            missed.append(f"{name} with noise {label}")
    if missed:
        print("Missed the target:", "; ".join(missed), file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
