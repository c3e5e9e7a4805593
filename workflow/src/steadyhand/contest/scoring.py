"""Fit the candidates on some episodes, and replay them through the others."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from steadyhand.audit.checks import Audit, audit
from steadyhand.audit.policies import on_unwrapped_values, options_for
from steadyhand.checks import checked_seed, whole_number
from steadyhand.comparison.choice import MOST_ROWS
from steadyhand.comparison.identification import fit_plant
from steadyhand.comparison.plant import Plant, SimulatedPlant
from steadyhand.comparison.replay import Controller, Driver, Replay, sample
from steadyhand.contest.entrants import calling, driver, loaded
from steadyhand.contest.result import Comparison
from steadyhand.contest.returns import checked_environment, returns
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.fitting import DEFAULT_METHOD, fit
from steadyhand.plugins import load_plugin
from steadyhand.simulator import Simulator
from steadyhand.stats.episodes import ENOUGH_EPISODES, cut_into_stretches, shuffled_order
from steadyhand.stats.scaling import Units

USUAL_METHODS = (DEFAULT_METHOD, "tuned_bc", "two_stage")
HELD_OUT = 3  # One episode in this many.
SHORTEST_STRETCH = 100  # Rows. Over fewer, replay comes close to scoring the next action.


def compare(
    demos: Demonstrations,
    methods: Sequence[str] | Mapping[str, Mapping[str, Any]] | None = None,
    policies: Mapping[str, Any] | None = None,
    simulator: Simulator | None = None,
    seed: int | None = 0,
    *,
    env: Any = None,
    env_episodes: int = 20,
    repair: bool = True,
    **options: Any,
) -> Comparison:
    """Which policy follows the operator best in closed loop? docs/compare.md has the details.

    `methods` are fitted with `options`. `policies` maps names to policies, their files, or
    functions of a batch of states. `env` is a Gymnasium environment or its ID, in which each also
    runs for `env_episodes`.
    """
    if not isinstance(demos, Demonstrations):
        raise InputError("expected Demonstrations, from read() or Demonstrations.from_episodes()")
    if not isinstance(policies, Mapping | None):
        raise InputError("policies must be a dict from names to policies")
    seed, episodes = checked_seed(seed), whole_number("env_episodes", env_episodes)
    wanted = _with_options(USUAL_METHODS if methods is None else methods)
    own = {str(name): loaded(each) for name, each in (policies or {}).items()}
    if shared := wanted.keys() & own.keys():
        raise InputError(f"{min(shared)} names both a method and a policy; rename the policy")
    if not wanted and not own:
        raise InputError("there is nothing to compare: name a method or a policy")
    # Whatever is wrong with the user's own entries is said before the fits, which take long.
    for name, policy in own.items():
        driver(name, policy, demos)()(demos.states[:3])
    env = None if env is None else checked_environment(env, demos)
    audited = audit(demos, repair)
    if repair:
        audited.require_usable()
    plant = _plant(audited, simulator, seed)

    notes = [finding.message for finding in audited.findings if finding.repaired]
    seen, unseen = _split(audited.demos, seed) if wanted else (None, audited.demos)
    fitted = {}
    for name, given in wanted.items():
        try:
            shared_options = {"simulator": simulator, "seed": seed, "repair": repair, **options}
            fitted[name] = fit(seen or demos, **shared_options | given)
        except InputError as error:
            if methods is not None or not fitted:
                raise
            notes.append(f"Left out {name}: {error}.")
    if own:
        notes.append(
            "A policy of yours that was fitted to these logs has seen the scored episodes."
        )

    entered = fitted | own
    drivers = {name: driver(name, policy, demos) for name, policy in entered.items()}
    unseen = Audit(sample(unseen, MOST_ROWS, seed), (), audited.wraps).unwrapped()
    everything = audited.unwrapped()
    replay = Replay(unseen, plant, Units.standard(everything.states).scale)
    action_scale = Units.standard(everything.actions).scale
    paths, action_errors = {}, {}
    with np.errstate(all="ignore"):  # A policy that blows up is scored as lost.
        for name, start in drivers.items():
            unwrapped = partial(_start_unwrapped, start, audited)
            paths[name] = replay.paths(unwrapped)
            misses = (replay.actions(unwrapped) - replay.windows.actions) / action_scale
            action_errors[name] = float(replay.by_episode(misses).mean())
    earned = {} if env is None else returns(env, drivers, episodes, seed)
    clones = [name for name in fitted if wanted[name]["method"] in ("tuned_bc", "bc")]
    return Comparison(entered, replay, paths, action_errors, earned, clones, len(seen or ()), notes)


def _start_unwrapped(start: Driver, audited: Audit) -> Controller:
    return partial(on_unwrapped_values, start(), audited.wraps)


def _with_options(methods: Any) -> dict[str, dict[str, Any]]:
    """Each candidate's options, with the method that fits it among them."""
    names = [methods] if isinstance(methods, str) else methods
    wanted = {}
    for name in names:
        given = {"method": name, **(methods[name] if isinstance(methods, Mapping) else {})}
        load_plugin("methods", given["method"])
        wanted[name] = {"horizon": "auto"} | given if given["method"] == "two_stage" else given
    return wanted


def _plant(audited: Audit, simulator: Simulator | None, seed: int) -> Plant:
    demos = audited.unwrapped()
    if simulator is None:
        return fit_plant(sample(demos, MOST_ROWS, seed), seed)
    step, logged = partial(calling, "the simulator", simulator), audited.demos
    first_rows = np.hstack([logged.states[:3], logged.actions[:3]])
    SimulatedPlant(step, logged.states.shape[1]).check(first_rows)
    unwrapped = options_for(audited.wraps, {"simulator": step})["simulator"]
    return SimulatedPlant(unwrapped, demos.states.shape[1])


def _split(demos: Demonstrations, seed: int) -> tuple[Demonstrations, Demonstrations]:
    if len(demos) < (enough := HELD_OUT * ENOUGH_EPISODES):
        rows = len(demos.states)
        stretch = min(max(rows // (2 * enough), SHORTEST_STRETCH), rows // HELD_OUT)
        demos = cut_into_stretches(demos, max(stretch, 1))
    order = shuffled_order(demos, seed)
    if len(order) < HELD_OUT:
        raise InputError("there are too few distinct episodes to fit on some and score on others")
    unseen, seen = np.split(order, [len(order) // HELD_OUT])
    return demos.select(np.sort(seen)), demos.select(np.sort(unseen))
