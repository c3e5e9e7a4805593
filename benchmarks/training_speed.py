"""Time BC + DoubIL + ResiduIL beside plain torch, on one core and in one run.

    python benchmarks/training_speed.py [--repeats 5] [--scale 1.0]

Times are CPU time for one step of one seed; a DoubIL step is one of each stage. Each repeat times
every contender in turn, and ratios are taken within a repeat. Runs are shorter than the appendix's
50,000 steps, which every step count here stands for. steadyhand is timed through `fit_many` with
all of its set-up: scaling, stage 1's predictions, redraws and export. The baselines are timed on
their loops alone, so the ratios understate a full run's. Imports and Numba's one-off compilation
are left out, and the simulator is a matrix product, so that its cost hides nobody's.
"""

import argparse
import itertools
import platform
import time
from dataclasses import dataclass
from pathlib import Path

import baseline
import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

import steadyhand as sh

METHODS = ("bc", "doubil", "residuil")
EPISODES, LENGTH = 30, 140  # The middle of the paper's grid.


@dataclass(frozen=True)
class Case:
    name: str
    seeds: int
    states: int
    actions: int
    hidden: int
    steps: int
    baseline_steps: int
    target: float


CASES = (
    Case("appendix, five seeds", 5, 6, 2, 64, 2000, 600, 8),
    Case("appendix, one seed", 1, 6, 2, 64, 3000, 600, 2.5),
    Case("26 x 26, 256 units, one seed", 1, 26, 26, 256, 500, 120, 3.5),
)


def make_data(case, seed):
    generator = np.random.default_rng(seed)
    gain = generator.normal(size=(case.states, case.actions)) / case.states**0.5
    states = generator.normal(size=(EPISODES, LENGTH, case.states))
    actions = np.tanh(states @ gain) + generator.normal(size=(EPISODES, LENGTH, case.actions))
    return sh.Demonstrations.from_episodes(zip(states, actions, strict=True))


def make_simulator(case):
    push = np.random.default_rng(0).normal(size=(case.actions, case.states)) / 10
    return lambda states, actions: states + actions @ push


def time_steadyhand(case, method, steps):
    datasets = [make_data(case, seed) for seed in range(case.seeds)]
    start = time.process_time()
    sh.fit_many(datasets, method, steps=steps, hidden=case.hidden, simulator=make_simulator(case))
    return (time.process_time() - start) / steps / case.seeds


def time_baseline(case, method, steps, authors):
    demos = make_data(case, 0)
    rows = demos.rows_with_history(1)
    earlier, states, actions = demos.states[rows - 1], demos.states[rows], demos.actions[rows]
    noise = np.random.default_rng(0).normal(size=(len(rows), 2 * baseline.SAMPLES, case.actions))
    redrawn = make_simulator(case)(earlier[:, None], noise).astype(np.float32)
    policy, other = (baseline.mlp(case.states, case.actions, case.hidden) for _ in range(2))

    def data(*tables):
        return itertools.islice(baseline.batches(*tables, authors=authors), steps)

    torch.set_flush_denormal(True)
    start = time.process_time()
    if method == "residuil":
        baseline.residuil(policy, other, data(earlier, states, actions), authors)
    else:
        baseline.bc(other, data(demos.states, demos.actions), authors)
    if method == "doubil":
        orders = (torch.randperm(2 * baseline.SAMPLES) for _ in range(steps))
        baseline.doubil(policy, data(redrawn, actions), orders, authors)
    elapsed = time.process_time() - start
    torch.set_flush_denormal(False)
    return elapsed / steps


def measure(case, scale):
    """Microseconds a step: one row for each contender, one column for each method."""
    ours, theirs = (max(2, round(scale * steps)) for steps in (case.steps, case.baseline_steps))
    times = {
        method: {
            "steadyhand": time_steadyhand(case, method, ours),
            "plain torch": time_baseline(case, method, theirs, authors=False),
            "authors' style": time_baseline(case, method, theirs, authors=True),
        }
        for method in METHODS
    }
    return (1e6 * pd.DataFrame(times)).assign(total=lambda table: table.sum(axis=1))


def processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.split(": ")[1] for line in lines if line.startswith("model name"))
    return next(names, platform.processor())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every step count")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    threadpool_limits(1)
    capability = torch.backends.cpu.get_cpu_capability()
    print(f"{processor()} ({capability}), torch {torch.__version__}, one thread")
    for case in CASES:
        measure(case, scale=0)  # Imports, compiles and warms the caches.
        runs = [measure(case, arguments.scale) for _ in range(arguments.repeats)]
        table = pd.concat(runs).groupby(level=0, sort=False).median().round().astype(int)
        ratios = pd.DataFrame([run["total"] / run.loc["steadyhand", "total"] for run in runs])
        table["ratio (least to most)"] = [
            f"{ratio.median():.1f} ({ratio.min():.1f} to {ratio.max():.1f})"
            for _, ratio in ratios.items()
        ]
        verdict = "met" if ratios["plain torch"].median() >= case.target else "MISSED"
        print(f"\n{case.name}: µs a step and seed, median of {arguments.repeats}")
        print(table.to_string())
        print(f"Target of {case.target} times plain torch: {verdict}", flush=True)


if __name__ == "__main__":
    main()
