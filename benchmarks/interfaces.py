"""Time and peak memory of reading, checking, diagnosing, fitting, comparing and predicting.

Each case runs on one core in a process of its own, through Python and through the command line, on
a small generated log and on logs with ten times the rows or episodes. Python times leave out
start-up, imports and, except for `read`, reading; command-line times include everything. Memory is
the whole process's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

# A child's peak memory starts from its parent's, so the parent imports no array library.
if TYPE_CHECKING:
    from steadyhand import Demonstrations

FORMATS = ("csv", "parquet", "npz", "hdf5")
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
STEPS = 500  # For the methods whose cost is set by their steps, not by the data.
FIXED_STEP_METHODS = ("bc", "doubil", "residuil", "dml_il", "chunked_bc")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def generate(place: str, episodes: int, steps: int, columns: int) -> None:
    """Write one log in each format: a stable system under an operator with lasting noise."""
    import h5py
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    rng = np.random.default_rng(0)
    mixing = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
    states, actions = np.empty((2, episodes, steps, columns), np.float32)
    state, noise = rng.normal(size=(episodes, columns)), np.zeros((episodes, columns))
    for step in range(steps):
        noise = 0.7 * noise + 0.3 * rng.normal(size=noise.shape)
        action = noise - np.tanh(state @ mixing)
        states[:, step], actions[:, step] = state, action
        state = 0.9 * state + 0.3 * action @ mixing.T + 0.1 * rng.normal(size=state.shape)

    folder = Path(place)
    folder.mkdir()
    np.savez(folder / "logs.npz", states=states, actions=actions)
    with h5py.File(folder / "logs.hdf5", "w") as file:
        for number in range(episodes):
            file[f"data/demo_{number}/obs/joints"] = states[number]
            file[f"data/demo_{number}/actions"] = actions[number]
    table: dict[str, np.ndarray] = {"episode": np.arange(episodes).repeat(steps)}
    for role, values in (("state", states), ("action", actions)):
        table |= {f"{role}_{column}": values[..., column].ravel() for column in range(columns)}
    pyarrow.parquet.write_table(pa.table(table), folder / "logs.parquet")
    pyarrow.csv.write_csv(pa.table(table), folder / "logs.csv")


def python_call(action: str, method: str, seeds: int, policy: str) -> Callable:
    import steadyhand as sh

    def fit(demos: Demonstrations) -> None:
        steps = STEPS if method in FIXED_STEP_METHODS else None
        # What the simulator returns does not change the time.
        sh.fit_many([demos] * seeds, method, steps=steps, simulator=lambda states, _: states)

    calls = {
        "diagnose": lambda demos: sh.diagnose(demos),
        "fit": fit,
        "predict": lambda demos: sh.load_policy(policy)(demos.states),
    }
    return calls[action]


def time_python(action: str, logs: str, warm_up: str, method: str, seeds: int, policy: str) -> None:
    """Print the seconds of one call, after a call on a tiny log has loaded the code."""
    import steadyhand as sh

    call = sh.read if action == "read" else python_call(action, method, seeds, policy)
    subject: Any = logs if action == "read" else sh.read(logs)
    tiny: Any = warm_up if action == "read" else sh.read(warm_up)
    call(subject if action == "predict" else tiny)
    start = time.perf_counter()
    call(subject)
    print(time.perf_counter() - start)


def time_one_state(path: str) -> None:
    import numpy as np

    import steadyhand as sh

    policy = sh.load_policy(path)
    state = np.ones(policy.state_size)
    times = np.array(timeit.repeat(lambda: policy(state), number=2000, repeat=9)) / 2000 * 1e6
    print(f"{np.median(times):.1f} µs ({times.min():.1f} to {times.max():.1f}) for {policy}")


def list_methods() -> None:
    from steadyhand.fitting import method_names

    print(*method_names())


def spawn(*arguments: object) -> tuple[Cost, str]:
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return Cost(time.perf_counter() - start, megabytes), output.strip()


def in_child(function: Callable, *arguments: object) -> tuple[Cost, str]:
    return spawn(__file__, "--child", json.dumps([function.__name__, *arguments], default=str))


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.policy = scratch / "policy.safetensors"
        self.tiny = self.logs(6, 20, 4)

    def logs(self, episodes: int, steps: int, columns: int) -> Path:
        folder = self.scratch / f"{episodes}x{steps}x{columns}"
        if not folder.exists():
            in_child(generate, folder, episodes, steps, columns)
        return folder

    def python(self, action: str, logs: Path, method: str = "", seeds: int = 1) -> Cost:
        warm_up = self.tiny / f"logs{logs.suffix}"
        warm_up = warm_up if warm_up.exists() else self.tiny / "logs.parquet"
        cost, output = in_child(time_python, action, logs, warm_up, method, seeds, self.policy)
        return cost._replace(seconds=float(output))

    def command(self, action: str, logs: Path) -> Cost:
        arguments = {
            "check": [logs],
            "compare": [logs, "--html", self.scratch / "comparison.html"],
            "diagnose": [logs, "--html", self.scratch / "diagnosis.html"],
            "fit": [logs, "-o", self.policy],
            "predict": [self.policy, logs, "-o", self.scratch / "actions.csv"],
        }
        return spawn("-m", "steadyhand", action, *arguments[action])[0]


def show(case: str, size: str, cost: Cost, base: Cost | None = None) -> None:
    growth = [f"{now / then:.1f}" for now, then in zip(cost, base, strict=True)] if base else []
    cells = [case, size, f"{cost.seconds:.3f}", f"{cost.megabytes:.0f}", *(growth or ["", ""])]
    print(f"| {' | '.join(cells)} |", flush=True)


def scaled(episodes: int, steps: int) -> list[tuple[int, int]]:
    return [(episodes, steps), (episodes, 10 * steps), (10 * episodes, steps)]


def growth(bench: Bench) -> None:
    def series(case: str, run: Callable, *, suffix: str = "parquet", big: bool = False) -> Cost:
        costs: list[Cost] = []
        columns = 26 if big else 4
        for episodes, steps in scaled(100, 100) if big else scaled(10, 40):
            costs.append(run(bench.logs(episodes, steps, columns) / f"logs.{suffix}"))
            size = f"{episodes} × {steps} × {columns}"
            show(case, size, costs[-1], costs[0] if len(costs) > 1 else None)
        return costs[0]

    for suffix in FORMATS:
        series(f"read {suffix}", lambda logs: bench.python("read", logs), suffix=suffix, big=True)
    series("diagnose", lambda logs: bench.python("diagnose", logs))
    small = bench.logs(10, 40, 4) / "logs.parquet"
    for method in in_child(list_methods)[1].split():
        case = f"fit {method}" + (f", {STEPS} steps" if method in FIXED_STEP_METHODS else "")
        base = series(case, lambda logs, method=method: bench.python("fit", logs, method))
        show(case, "10 × 40 × 4, 10 seeds", bench.python("fit", small, method, seeds=10), base)
    for action in ("check", "compare", "diagnose", "fit", "predict"):
        series(f"steadyhand {action}", lambda logs, action=action: bench.command(action, logs))
    series("predict", lambda logs: bench.python("predict", logs))


def through_commands(bench: Bench, logs: Path, size: str) -> None:
    for action in ("check", "diagnose", "fit", "predict"):
        show(f"steadyhand {action}", size, bench.command(action, logs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--million", action="store_true", help="a million rows of 26 + 26 columns")
    choice.add_argument("--logs", type=Path, help="these logs instead of generated ones")
    choice.add_argument("--child", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        name, *values = arguments.child
        globals()[name](*values)
        return

    os.environ.update(ONE_THREAD)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("| Case | Episodes × steps × columns | Seconds | Peak MB | Time × | Memory × |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        if arguments.million:
            folder, size = bench.logs(2000, 500, 26), "2000 × 500 × 26"
            for suffix in FORMATS:
                show(f"read {suffix}", size, bench.python("read", folder / f"logs.{suffix}"))
            through_commands(bench, folder / "logs.parquet", size)
        elif arguments.logs:
            show("read", arguments.logs.name, bench.python("read", arguments.logs))
            through_commands(bench, arguments.logs, arguments.logs.name)
        else:
            growth(bench)
        helps = sorted(spawn("-m", "steadyhand", "--help")[0] for _ in range(5))
        show("steadyhand --help", "median of 5", helps[2])
        print(f"\nOne call on one state: {in_child(time_one_state, bench.policy)[1]}")


if __name__ == "__main__":
    main()
