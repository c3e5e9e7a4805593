"""Train on the authors' own demonstrations, and compare `episode_norm` with their scores.

    python benchmarks/paper_data.py FOLDER [METHOD ...]

FOLDER holds `train_{N}_seed{S}.parquet`, `test_noisy.parquet`, `test_clean.parquet` and
`published_scores.csv`, converted from the data of Swamy, Choudhury, Bagnell and Wu
(github.com/gkswamy98/causal_il). Every training file found is used, and is compared with the
published scores of the same size and seed.

The paper's methods run as published, and their means should lie within 25% of the published
ones: the exit status is 1 if one does not. Any other method is told that actions lie within ±1,
and is compared with the best published method at each size.
"""

import argparse
import logging
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import steadyhand as sh
from steadyhand.fitting import method_names
from steadyhand.simulation.metrics import action_errors
from steadyhand.tasks import lunar_lander

AS_PUBLISHED = {"bc": {}, "doubil": {"noise_scale": 1.1, "shared_noise": True}, "residuil": {}}
TOLERANCE = 0.25
TESTS = ("noisy", "clean")


def training_files(folder):
    """Paths by (episodes, seed)."""
    names = (re.fullmatch(r"train_(\d+)_seed(\d+)\.parquet", p.name) for p in folder.glob("*"))
    return dict(sorted(((int(m[1]), int(m[2])), folder / m[0]) for m in names if m))


def score(method, training, tests, steps):
    """One row for each data set and test set."""
    options = AS_PUBLISHED.get(method, {"action_bounds": lunar_lander.ACTION_BOUNDS})
    policies = sh.fit_many(
        list(training.values()),
        method,
        [seed for _, seed in training],
        simulator=lunar_lander.make_simulator(),
        steps=steps,
        **options,
    )
    rows = [
        (size, seed, f"episode_norm_{name}", action_errors(policy, test)["episode_norm"])
        for (size, seed), policy in zip(training, policies, strict=True)
        for name, test in tests.items()
    ]
    return pd.DataFrame(rows, columns=["trajectories", "seed", "metric", "value"])


def by_size(scores):
    return scores.pivot_table("value", "metric", "trajectories")


def report(method, ours, published):
    """Print the comparison, and return whether a method of the paper's is within tolerance."""
    matched = published.merge(ours[["trajectories", "seed", "metric"]])
    if len(matched) != len(ours) * len(AS_PUBLISHED):
        sys.exit("published_scores.csv lacks a score for one of the training files")
    theirs = {name: by_size(scores) for name, scores in matched.groupby("method")}
    if method in AS_PUBLISHED:
        table = {"ours": by_size(ours), "published": theirs[method]}
        table = {name: each.assign(mean=each.mean(axis=1)) for name, each in table.items()}
        ratio = table["ours"] / table["published"]
        passed = bool((ratio["mean"] - 1).abs().max() <= TOLERANCE)
        verdict = f"mean {'within' if passed else 'NOT within'} {TOLERANCE:.0%} of the published"
    else:
        best = pd.concat(theirs.values()).groupby("metric").min()
        table = {"ours": by_size(ours), "best published": best}
        ratio = table["ours"] / best
        passed = True
        verdict = f"ahead in {(ratio < 1).to_numpy().sum()} of {ratio.size} cells"
        ratio["geometric mean"] = np.exp(np.log(ratio).mean(axis=1))
    shown = (
        pd.concat({**table, "ratio": ratio}).swaplevel().sort_index(level=0, sort_remaining=False)
    )
    print(f"\n{method}: {verdict}")
    print(shown.to_string(float_format="{:.2f}".format, na_rep=""), flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("methods", nargs="*", default=method_names(), help="by default, all")
    parser.add_argument("--steps", type=int, help="for a quick look; not the published setting")
    parser.add_argument("--quiet", action="store_true", help="do not log progress")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("steadyhand").setLevel(logging.WARNING if arguments.quiet else logging.INFO)

    if unknown := set(arguments.methods) - set(method_names()):
        parser.error(f"unknown method {min(unknown)!r}; choose from {', '.join(method_names())}")
    if not (files := training_files(arguments.folder)):
        parser.error(f"{arguments.folder} holds no train_N_seedS.parquet")
    try:
        published = pd.read_csv(arguments.folder / "published_scores.csv")
        training = {key: sh.read(path) for key, path in files.items()}
        tests = {name: sh.read(arguments.folder / f"test_{name}.parquet") for name in TESTS}
        print(f"{len(files)} data sets; seeds {sorted({seed for _, seed in files})}")
        passed = [
            report(method, score(method, training, tests, arguments.steps), published)
            for method in arguments.methods
        ]
    except (sh.InputError, FileNotFoundError) as error:
        parser.error(str(error))
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
