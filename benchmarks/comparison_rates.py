"""How often `compare` names a winner, and how often that winner is truly worse than the clone.

    python benchmarks/comparison_rates.py [REPEATS]

The truth is a policy's RMS distance from the intent's path, when both drive the real system from
the same fresh starts through the same jolts. The candidates are linear, to keep this quick.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from comparison_worlds import FLAWS, SYSTEMS, demonstrate

import steadyhand as sh

METHODS = {
    "tuned_bc": {},
    "two_stage": {},
    "near": {"method": "two_stage", "horizon": 1},
    "far": {"method": "two_stage", "horizon": 20},  # A weak instrument, which is often wild.
}
FIRST_SEED = 1000
LOGS = ((24, 0.25), (60, 0.7))  # Episodes, and the deviation of the wobble.


def path(system, policy):
    random = np.random.default_rng(0)
    states = [0.8 * random.normal(size=(200, system.pushed.shape[1]))]
    for _ in range(120):
        jolt = 0.02 * random.normal(size=states[0].shape)
        states.append((system.step(states[-1], policy(states[-1])) + jolt).clip(-8, 8))
    return np.array(states)


def trial(system, flaw, log, seed):
    demos = demonstrate(system, flaw, seed, episodes=log[0], wobble=log[1])
    result = sh.compare(demos, METHODS, model="linear", repair=False)
    meant = path(system, system.intent)
    winner, clone = (
        np.linalg.norm(path(system, result.policies[name]) - meant)
        for name in (result.best or "tuned_bc", "tuned_bc")
    )
    return {
        "flaw": flaw,
        "logs": 1,
        "plant doubted": bool(result.doubt),
        "winner named": bool(result.best),
        "worse than the clone": winner > clone,
    }


def main(repeats=2):
    cases = product(SYSTEMS.values(), FLAWS, LOGS * int(repeats))
    rows = [trial(*case, seed) for seed, case in enumerate(cases, FIRST_SEED)]
    counts = pd.DataFrame(rows).groupby("flaw", sort=False).sum()
    counts.loc["all"] = counts.sum()
    print(counts.to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
