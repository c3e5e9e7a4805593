"""Closed-loop scores on logs made by people, with a plain clone beside our policies.

    python benchmarks/real_people.py FOLDER [--data NAME ...] [--policies NAME ...] [--picture PNG]

docs/real-people.md says what FOLDER holds and where to get it, and what to install for PushT and
the door.
"""

import argparse
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import steadyhand as sh
from steadyhand.comparison.choice import interval
from steadyhand.stats.scaling import Units
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.optimisers import Adam

STEP = 0.1  # Seconds, in the driving and the tracking logs.
PLAIN_STEPS = 6000
STARTS = {"pusht": range(2000, 2200), "door": range(2000, 2150)}  # Seeds of the simulators.
POLICIES = {
    "following": ("plain", "default"),
    "tracking": ("plain", "default"),
    "pusht": ("plain", "default", "chunked_bc"),
    "door": ("plain", "default"),
}


def plain_clone(demos, seed, width):
    """Two ReLU layers on standardised data, with Adam from 2e-3 on a cosine and batches of 128."""
    states, actions = Units.standard(demos.states), Units.standard(demos.actions)
    inputs, targets = states(demos.states), actions(demos.actions)
    random = np.random.default_rng(seed)
    network = Stack((inputs.shape[1], width, width, targets.shape[1]), [random])
    optimiser = Adam(network, 2e-3)
    for step in range(PLAIN_STEPS):
        rows = random.integers(len(inputs), size=128)
        errors = network.forward(inputs[None, rows]) - targets[rows]
        network.backward(2 * errors / errors.size)
        optimiser.step((1 + np.cos(np.pi * step / PLAIN_STEPS)) / 2)
    return replace(
        network.policy([0], state_offset=states.offset, state_scale=states.scale),
        action_offset=actions.offset,
        action_scale=actions.scale,
    )


def fitted(name, demos, seed, width):
    """The policy, and what the table says of its fit."""
    started = time.process_time()
    if name == "plain":
        policy = plain_clone(demos, seed, width)
    else:
        policy = sh.fit(demos, seed=seed) if name == "default" else sh.fit(demos, name, seed)
    lengths = f"history {policy.history}, chunk {policy.chunk}" if name == "chunked_bc" else ""
    seconds = time.process_time() - started
    return policy, {"fit, s": round(seconds), "chosen": policy.info.get("chosen", lengths)}


def with_interval(values):
    """The mean, and half of its 95% interval."""
    return f"{np.mean(values):.2f} ± {interval(np.asarray(values))[1] - np.mean(values):.2f}"


def follow(policy, events):
    """The gap at each logged row, if the policy drives behind the logged leader."""
    steps = np.arange(events.lengths.max())[:, None]
    logged = events.states[events.starts + np.minimum(steps, events.lengths - 1)]
    leader = logged[..., 1] + logged[..., 2]
    act, gaps, speed = policy.controller(), [logged[0, :, 0]], logged[0, :, 1]
    for now, then in pairwise(leader):
        closing = now - speed
        acceleration = act(np.c_[gaps[-1], speed, closing])[:, 0].clip(-8, 5)
        speed = np.maximum(speed + STEP * acceleration, 0)
        gaps.append(gaps[-1] + STEP * (closing + then - speed) / 2)
    return np.transpose(gaps)[(steps < events.lengths).T]


def gap_errors(gaps, events):
    squares = (gaps - events.states[:, 0]) ** 2
    return np.sqrt(np.add.reduceat(squares, events.starts) / events.lengths)


def following(arguments, names):
    train, test = (sh.read(arguments.folder / f"following_{x}.csv.gz") for x in ("train", "test"))
    paths = {}
    for name in names:
        policy, about = fitted(name, train, 0, width=64)
        paths[name] = gaps = follow(policy, test)
        collisions = int((np.minimum.reduceat(gaps, test.starts) <= 0).sum())
        error = with_interval(gap_errors(gaps, test))
        yield {"policy": name, "gap error, m": error, "collisions": collisions, **about}
    if arguments.picture:
        draw_following(paths, test, arguments.picture)


def draw_following(paths, events, file):
    """Every event's error, and the one event that is nearest to both policies' medians."""
    errors = {name: gap_errors(gaps, events) for name, gaps in paths.items()}
    event = np.argmin(sum(np.log(each / np.median(each)) ** 2 for each in errors.values()))
    rows = events.episode_of_row == event
    figure = Figure((9, 3.3), layout="constrained")
    one, every = figure.subplots(1, 2, width_ratios=(3, 2))
    times = STEP * events.step_of_row[rows]
    one.plot(times, events.states[rows, 0], color="#202124", linewidth=2.5, label="the driver")
    looks = {"plain": ("plain clone", "#d55e00"), "default": ("steadyhand", "#0072b2")}
    for name, (label, colour) in looks.items():
        one.plot(times, paths[name][rows], color=colour, linewidth=2, label=label)
        every.ecdf(errors[name], color=colour, lw=2, label=f"mean {errors[name].mean():.2f} m")
    one.set(title="A typical unseen event", xlabel="seconds", ylabel="gap to the car ahead, m")
    every.set(title=f"All {len(events)} unseen events", xlabel="RMS gap error, m", xlim=0)
    every.set_ylabel("share of events")
    for axes in (one, every):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, dpi=130)


def tracking(arguments, names):
    """The disturbance gives each person's true gain, and no fit sees it."""
    for person, log in pd.read_csv(arguments.folder / "tracking.csv").groupby("person"):
        demos = sh.read(log[["episode", "time", "state_position", "action_push"]])
        places, pushes, disturbances = (
            np.array([trial[column] for _, trial in log.groupby("episode")])
            for column in ("state_position", "action_push", "disturbance")
        )
        tone = np.exp(-2j * np.pi * 0.1 * STEP * np.arange(400))
        x, u, d = (each[:, -400:] @ tone for each in (places, pushes, disturbances))
        true_gain = abs((u @ d.conj()) / (x @ d.conj()))
        for name in names:
            policy, about = fitted(name, demos, 0, width=64)
            gain = -np.polyfit(demos.states[:, 0], policy.along(demos)[:, 0], 1)[0]
            act, path = policy.controller(), [places[:, 0]]
            for disturbance in disturbances.T[:-1]:
                path.append(path[-1] + STEP * (act(path[-1][:, None])[:, 0] + disturbance))
            yield {
                "person": person,
                "policy": name,
                "true gain": f"{true_gain:.2f}",
                "gain": f"{gain:.2f}",
                "gain error": f"{abs(gain / true_gain - 1):.0%}",
                "RMS / person's": f"{np.linalg.norm(path) / np.linalg.norm(places):.2g}",
                "verdict": sh.diagnose(demos).verdict if name == "default" else "",
                **about,
            }


def best_score(policy, env, start, score):
    (state, _), act, best = env.reset(seed=start), policy.controller(), 0.0
    for _ in range(300):
        state, reward, _, _, info = env.step(act(state))
        if (best := max(best, score(reward, info))) >= 1:
            break
    return best


def simulated(arguments, names, demos, env, starts, score):
    """Every policy meets the same starts. Intervals are over the starts, for these seeds."""
    scores = {}
    for name in names:
        fits, runs = [], []
        for seed in range(arguments.seeds):
            policy, about = fitted(name, demos, seed, width=256)
            fits.append(about)
            runs.append([best_score(policy, env, start, score) for start in starts])
            print(f"{name}, seed {seed}: {np.mean(runs[-1]):.3f}, {about}", file=sys.stderr)
        scores[name] = np.mean(runs, axis=0)
        paired = name != "plain" and "plain" in scores
        yield {
            "policy": name,
            "score": with_interval(scores[name]),
            "by seed": ", ".join(f"{np.mean(run):.2f}" for run in runs),
            "lead on plain": with_interval(scores[name] - scores["plain"]) if paired else "",
            "fit, s": max(about["fit, s"] for about in fits),
            "chosen": "; ".join(dict.fromkeys(about["chosen"] for about in fits)),
        }


def pusht(arguments, names):
    import gymnasium

    env = gymnasium.make("gym_pusht:gym_pusht/PushT-v0", obs_type="state").unwrapped
    demos = sh.read(arguments.folder / "pusht.zarr.zip")
    return simulated(arguments, names, demos, env, STARTS["pusht"], lambda reward, _: reward)


def door(arguments, names):
    import gymnasium

    def opened(_, info):
        return float(np.any(info["success"]))

    env = gymnasium.make("gymnasium_robotics:AdroitHandDoor-v1").unwrapped
    demos = sh.read(arguments.folder / "door.npz")
    return simulated(arguments, names, demos, env, STARTS["door"], opened)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", nargs="+", choices=POLICIES, default=list(POLICIES))
    parser.add_argument("--policies", nargs="+", help="plain, default or any method's name")
    parser.add_argument("--seeds", type=int, default=3, help="for PushT and the door (default: 3)")
    parser.add_argument("--picture", type=Path, help="draw car following: plain against default")
    arguments = parser.parse_args()
    for data in (following, tracking, pusht, door):
        if (name := data.__name__) in arguments.data:
            print(f"\n{name}")
            for number, row in enumerate(data(arguments, arguments.policies or POLICIES[name])):
                lines = [row.values()] if number else [row, ["---"] * len(row), row.values()]
                for cells in lines:
                    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
