"""How exactly the lander restarts from a state, and what rollouts and redraws cost in CPU time."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np
from threadpoolctl import threadpool_limits

import steadyhand as sh
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate, roll_out
from steadyhand.tasks import lqg, lunar_lander

NOISE = Noise(ma=(0.1, 2.0), shared=True)
FLIGHTS = 200
STEPS_ON_THE_GROUND = 10
REPEATS = 5


def restart_errors(expert: sh.Policy) -> dict[str, list[float]]:
    """One step from a set state against the same step of a flight that goes on past touchdown."""
    env, simulate = lunar_lander.make_env(), lunar_lander.make_simulator()
    errors = defaultdict(list)
    for flight in range(FLIGHTS):
        state, landed_for = env.reset(seed=flight)[0], 0
        for noise in NOISE.sample(np.random.default_rng(flight), lunar_lander.EPISODE_STEPS, 2):
            action = expert(state) + noise
            predicted = simulate(state[None], action[None])[0]
            state, _, ended, _, _ = env.step(action)
            if abs(state[0]) >= 1 or landed_for > STEPS_ON_THE_GROUND:
                break
            phase = "after touchdown" if landed_for else "touchdown" if ended else "in flight"
            errors[phase].append(np.abs(predicted - state).max())
            landed_for += ended
    return errors


def logged_errors(folder: Path) -> np.ndarray:
    """One step of the simulator against each transition of the authors' training files."""
    simulate, errors = lunar_lander.make_simulator(), []
    for demos in map(sh.read, sorted(folder.glob("train_*.parquet"))):
        rows = demos.rows_with_history(1)
        predicted = simulate(demos.states[rows - 1], demos.actions[rows - 1])
        errors.append(np.abs(predicted - demos.states[rows]).max(1))
    return np.concatenate(errors)


def rollout_steps(task: ModuleType, policy: sh.Policy) -> int:
    return len(roll_out(task, policy, NOISE, 100, seed=0).episodes.states)


def print_errors(name: str, errors: np.ndarray) -> None:
    print(
        f"{name:<18}{len(errors):>7} steps, median error {np.median(errors):.0e}, "
        f"largest {errors.max():.0e}, {(errors > 1e-4).mean():.1%} above 1e-4"
    )


def print_cost(name: str, count_steps: Callable[[], int]) -> None:
    costs = []
    for _ in range(REPEATS):
        start = time.process_time()
        steps = count_steps()
        costs.append(1e6 * (time.process_time() - start) / steps)
    print(f"{name:<18}{np.median(costs):7.2f} µs a step ({min(costs):.2f} to {max(costs):.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("expert", type=Path, help="the lander's expert, as the workflow saved it")
    parser.add_argument("--paper-data", type=Path, help="the folder of the authors' Parquet files")
    arguments = parser.parse_args()
    expert = sh.load_policy(arguments.expert)

    for phase, errors in restart_errors(expert).items():
        print_errors(phase, np.array(errors))
    if arguments.paper_data:
        print_errors("authors' logs", logged_errors(arguments.paper_data))

    demos = demonstrate(lunar_lander, expert, NOISE, 100, seed=0)
    simulate = lunar_lander.make_simulator()
    print_cost("lander redraws", lambda: len(simulate(demos.states, demos.actions)))
    print_cost("lander rollouts", lambda: rollout_steps(lunar_lander, expert))
    print_cost("lqg rollouts", lambda: rollout_steps(lqg, lqg.make_expert(0)))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
