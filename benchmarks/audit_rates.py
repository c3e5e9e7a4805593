"""How often the audit touches a clean simulated log, and how often it finds a fault put into one.

    python benchmarks/audit_rates.py [--count 100] [--seed 1] [--lander EXPERT.safetensors]

Prints two Markdown tables and the audit's times, and exits
with status 1 if over 1% of the clean logs were touched.
"""

import argparse
import sys
import time
from collections import Counter
from functools import partial

from audit_logs import CLEAN, FAULTS, NOISES, World
from diagnosis_systems import drone

from steadyhand.audit.checks import audit
from steadyhand.policy import load_policy
from steadyhand.seeds import stream
from steadyhand.simulation.noise import Noise


def fly(expert, rng):
    from steadyhand.simulation.rollouts import demonstrate
    from steadyhand.tasks import lunar_lander

    config = rng.choice([*NOISES, None])
    noise, episodes = config and Noise.from_config(config), int(rng.integers(5, 20))
    return demonstrate(lunar_lander, expert, noise, episodes, int(rng.integers(2**31)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=100, help="logs for each case")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lander", help="a lander expert, to add that task")
    options = parser.parse_args()

    def streams(name):
        return (stream(options.seed, name, each) for each in range(options.count))

    clean = CLEAN | (
        {"lander": partial(fly, load_policy(options.lander))} if options.lander else {}
    )
    print("| Clean logs | Repaired or refused | As |\n|---|--:|---|")
    touched = 0
    for name, record in clean.items():
        results = (audit(record(rng)).findings for rng in streams(name))
        kinds = [[each.kind for each in found if each.repaired or each.fatal] for found in results]
        firsts = Counter(each[0] for each in kinds if each)
        touched += firsts.total()
        print(f"| {name} | {firsts.total()} | {', '.join(firsts)} |", flush=True)
    print(f"| all {len(clean) * options.count:,} | {touched} | |")

    print("\n| Fault | Found |\n|---|--:|")
    for name, (kind, spoil) in FAULTS.items():
        results = (audit(spoil(World().record(rng), rng)).findings for rng in streams(name))
        found = sum(any(each.kind == kind for each in findings) for findings in results)
        print(f"| {name} | {found / options.count:.0%} |", flush=True)

    print("\n| Rows of 6 states and 2 actions | CPU seconds |\n|--:|--:|")
    for episodes in (50, 10_000):
        world = World((drone,), episodes=(episodes, episodes), steps=(100, 100))
        demos, start = world.record(stream(options.seed, "time")), time.process_time()
        audit(demos)
        print(f"| {len(demos.states):,} | {time.process_time() - start:.2g} |")
    return int(touched > 0.01 * len(clean) * options.count)


if __name__ == "__main__":
    sys.exit(main())
