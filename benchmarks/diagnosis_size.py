"""The time and memory of one diagnosis, of a log or of a generated one with 26 + 26 columns.

python benchmarks/diagnosis_size.py LOGS
python benchmarks/diagnosis_size.py --episodes 1 --steps 1000000
"""

import argparse
import resource
import time

import numpy as np
from scipy.signal import lfilter

import steadyhand as sh


def generate(episodes: int, steps: int, columns: int) -> sh.Demonstrations:
    """Each action, `-state` plus AR(1) noise, moves its own state column by a tenth of itself."""
    draws = np.random.default_rng(0).normal(0, 0.3, (episodes, steps, columns))
    actions = lfilter([1], [1, -0.9], draws, axis=1)
    del draws
    states = lfilter([0, 0.1], [1, -0.9], actions, axis=1)
    actions -= states
    rows = states.reshape(-1, columns), actions.reshape(-1, columns)
    return sh.Demonstrations(*rows, np.full(episodes, steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("logs", nargs="?")
    parser.add_argument("--episodes", type=int, default=5000)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--columns", type=int, default=26)
    options = parser.parse_args()
    if options.logs:
        demos = sh.read(options.logs)
    else:
        demos = generate(options.episodes, options.steps, options.columns)
    start = time.process_time()
    print(sh.diagnose(demos).summary())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{time.process_time() - start:.1f} s of CPU, {peak:.2f} GB at the peak, data included")


if __name__ == "__main__":
    main()
