"""From demonstrations to a policy: the operator and the networks converge together, in rounds.

Between rounds the operator is refitted to held-out outputs, which no member has learnt by heart.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.checks import whole_number
from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.channel import Channel
from steadyhand.operator.holds import usual_stride
from steadyhand.operator.identify import Depth, Identified, identify, loosen
from steadyhand.operator.linear import fit_linear, linear_fits, linear_score, linear_weights
from steadyhand.operator.model import Operator
from steadyhand.operator.portrait import describe
from steadyhand.operator.record import make_record
from steadyhand.operator.regression import LEAST_STD
from steadyhand.operator.stops import find_reach
from steadyhand.operator.stored import Stored
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.stats.features import Bends
from steadyhand.stats.ridge import ridge
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.recipe import require_model
from steadyhand.training.search import FOLDS, MOST_PENALTY_MOVES, Checkpoint, Search

MOST_ROUNDS = 3
STEPS_A_ROUND = 300
PASSES_A_ROUND = 4  # Over data so large that STEPS_A_ROUND batches would make fewer.
BATCH_ROWS = 8192
SETTLING_BATCH_ROWS = 3000
SCORED_ROWS = 50_000
SEARCH_ROWS, TERMS_ROWS = 10_000, 20_000  # For choosing the operator's parts, and for their terms.
DECISIVE = 4.0  # The held-out log likelihood by which networks must beat the linear policy.
LEAST_ROWS = 50  # Below this, held-out episodes can choose nothing.
_CONVERGED = 15.0  # If a short round gains less held-out log likelihood, short ones will do.
_BENDS = 32
# Large first-layer weights are what make a policy rough, so they pay more.
_FIRST_LAYER_PENALTY = 6.0
_SKIP_PENALTY = 0.1
# What is refitted after each short round, for an operator and for a clone.
_SETTLING = (Depth.TERMS, Depth.TERMS, Depth.NEARBY)
_CLONING_ROUNDS = 2


@dataclass(frozen=True)
class Settings:
    model: str = "mlp"
    steps: int | None = None  # The most that the whole search may take.
    hidden: int | None = None
    bounds: Bounds | None = None

    def __post_init__(self) -> None:
        require_model(self.model)
        if self.hidden is not None:
            object.__setattr__(self, "hidden", whole_number("hidden", self.hidden))


@dataclass(frozen=True, eq=False)
class Stage:
    """An operator, and the intent that goes with it."""

    found: Identified
    outputs: np.ndarray  # On the scored rows.
    checkpoint: Checkpoint | None  # None where the intent is linear and needs no network.
    gain: float = np.inf  # In held-out log likelihood, by the round that led here.


class Estimator:
    """With `plain`, the noise is held white and every action is taken at face value."""

    def __init__(self, demos: Demonstrations, seed: int, settings: Settings, plain: bool) -> None:
        self.seed, self.settings, self.plain = seed, settings, plain
        self.episode_lengths, self.stride = demos.lengths, usual_stride(demos)
        self.rival: Channel | None = None  # Of a distinct intent that fits about as well.
        self.record = record = make_record(demos, settings.bounds, seed, plain)
        self.scored = record.sample(SCORED_ROWS)
        n, m = record.states.shape[1], record.actions.shape[1]
        bounds = np.zeros((2, m)) + np.reshape(settings.bounds or (-np.inf, np.inf), (2, -1))
        self.white = Operator.white(record.frame.scaled(bounds))
        low, high = find_reach(demos.actions[demos.history >= 0]).clip(*bounds)
        self.limits = {"low": low, "high": high}

        features = self.scored.linear_features
        self._least_squares = features @ ridge(features, self.scored.actions, 1e-6)
        trains = (
            len(record) >= LEAST_ROWS
            and np.mean((self._least_squares - self.scored.actions) ** 2) > LEAST_STD**2
        )
        curved = bool(trains and settings.model != "linear")
        self.bends = (
            Bends.draw(self.scored.states, _BENDS, stream(seed, "bends")) if curved else None
        )
        self.search: Search | None = None
        if curved or (trains and settings.bounds):
            width = settings.hidden or (48 if n + m <= 16 and len(record) <= 30_000 else 64)
            self.network, decay = _tanh_networks((n, *[width] * 2 * curved, m), seed)
            self._untrained = self.network.parameters.copy()
            label = "tuned_bc" if plain else "whitened_bc"
            self.search = Search(
                self.network, decay, record.batches(BATCH_ROWS), self.scored, label
            )
        self._small_batches = record.batches(SETTLING_BATCH_ROWS)
        self.steps = max(STEPS_A_ROUND, PASSES_A_ROUND * len(record) // BATCH_ROWS)
        if settings.steps:
            self.steps = -(-settings.steps // (MOST_ROUNDS + MOST_PENALTY_MOVES + 4))

    @cached_property
    def clone(self) -> Stage:
        """A rough fit under white noise."""
        stage = self._refit(self.white, self._least_squares, None, Depth.WHITE)
        stage = replace(stage, checkpoint=self._start(self.white))
        for _ in range(_CLONING_ROUNDS):
            stage = self._settle(stage, Depth.WHITE)
        return stage

    @cached_property
    def settled(self) -> Stage:
        """The operator's parts are chosen, and the intent is good but not yet polished."""
        stage = self.clone
        if not self.plain:
            stage = self._refit(stage.found.operator, stage.outputs, stage.checkpoint, Depth.SURVEY)
            if search := stage.found.searches.get(0):
                rival = search.rival(stage.found.fits[0])
                self.rival = rival.channel if rival else None
            has_terms = any(fit.channel.terms for fit in stage.found.fits.values())
            # What a clone has learnt of the noise is slow to unlearn, so start anew.
            if has_terms and (start := self._start(stage.found.operator)):
                stage = Stage(loosen(self.scored, start.outputs, stage.found), start.outputs, start)
        for depth in _SETTLING:
            stage = self._settle(stage, Depth.WHITE if self.plain else depth)
        return stage

    def rough_policy(self, stage: Stage) -> Policy:
        """The stage's intent as it stands."""
        if self.search is None or stage.checkpoint is None:
            return self._linear_policy(stage.found.operator)[0]
        self.search.network.parameters[:] = stage.checkpoint.parameters
        return self.search.network.policy(
            range(FOLDS), **self.record.frame.policy_units, **self.limits
        )

    def finish(self) -> Policy:
        """Networks trained on every episode or, if it does as well, a linear policy."""
        stage, search = self.settled, self.search
        if search and stage.checkpoint and self._curves(search, stage.checkpoint, stage.found):
            steps = self.steps
            if stage.gain < _CONVERGED and len(search.batches) == 1:
                steps = -(-steps // 3)
            stage, best = self._train_on(search, stage, stage.checkpoint, steps)
            operator = stage.found.operator
            if search.score(best, operator.forgiving) + DECISIVE < linear_score(
                self.scored, operator
            ):
                final = search.round(best, operator, steps, hold_out=False)
                shape = (
                    f"the mean of {FOLDS} networks" if self.bends else "linear within its bounds"
                )
                info = self.report(stage, shape) | {
                    "model": self.settings.model,
                    "penalty": final.penalty,
                    "learning_curve": final.curve,
                }
                return replace(self.rough_policy(replace(stage, checkpoint=final)), info=info)
        policy, operator, outputs = self._linear_policy(stage.found.operator)
        stage = Stage(replace(stage.found, operator=operator), outputs, None)
        return replace(policy, info=self.report(stage, "linear") | {"model": "linear"})

    def report(self, stage: Stage, shape: str = "") -> dict[str, Any]:
        """What `Policy.info` says of the stage's operator."""
        rows = self.scored.sample(TERMS_ROWS)
        outputs, operator = stage.outputs[: len(rows)], stage.found.operator
        found = describe(rows, operator, outputs)
        info = {"summary": f"The policy is {shape}.", "operator": found, "noise": found["wobble"]}
        if not self.plain:
            info["likelihood"] = Stored.of(operator, self.record, self.stride).to_plain()
        if self.rival:
            other = replace(operator, channels=(self.rival, *operator.channels[1:]))
            info["rival_noise"] = describe(rows, other, outputs)["wobble"]
        return info

    def _train_on(
        self, search: Search, stage: Stage, best: Checkpoint, steps: int
    ) -> tuple[Stage, Checkpoint]:
        """Longer rounds, for as long as held-out episodes gain by them."""
        for number in range(MOST_ROUNDS):
            operator = stage.found.operator
            if number:
                trial = search.round(best, operator, steps)
            else:
                trial = search.choose_penalty(best, operator, operator.forgiving, steps)
            gain = search.score(best, operator.forgiving) - search.score(trial, operator.forgiving)
            if gain > 0:
                depth = Depth.WHITE if self.plain else Depth.TERMS
                best, stage = trial, self._refit(operator, trial.outputs, trial, depth)
            if gain < DECISIVE:
                break
        return stage, best

    def _start(self, operator: Operator) -> Checkpoint | None:
        """Fresh networks, whose skip path is the best linear intent."""
        if self.search is None:
            return None
        linear = linear_weights(linear_fits(self.scored, operator), operator)
        self.network.parameters[:] = self._untrained
        self.network.skip[:], self.network.biases[-1][:] = linear[:-1], linear[-1]
        return self.search.checkpoint()

    def _settle(self, stage: Stage, depth: Depth) -> Stage:
        operator, before = stage.found.operator, stage.checkpoint
        if self.search and before:
            steps = -(-min(self.steps, 2 * STEPS_A_ROUND) // 3)
            checkpoint = replace(self.search, batches=self._small_batches).round(
                before, operator, steps
            )
            gain = self.search.score(before, operator.forgiving) - self.search.score(
                checkpoint, operator.forgiving
            )
            return replace(self._refit(operator, checkpoint.outputs, checkpoint, depth), gain=gain)
        weights = linear_weights(linear_fits(self.scored, operator), operator)
        return self._refit(operator, self.scored.linear_features @ weights, None, depth)

    def _refit(
        self, previous: Operator, outputs: np.ndarray, checkpoint: Checkpoint | None, depth: Depth
    ) -> Stage:
        rows = self.scored.sample(SEARCH_ROWS if depth > Depth.TERMS else TERMS_ROWS)
        fitted = checkpoint.fitted if checkpoint else outputs
        found = identify(
            rows, outputs[: len(rows)], fitted[: len(rows)], previous, depth, self.bends
        )
        return Stage(found, outputs, checkpoint)

    def _curves(self, search: Search, checkpoint: Checkpoint, found: Identified) -> bool:
        """Whether anything beyond a linear policy shows promise: the networks, or the bends."""
        operator = found.operator
        if len(found.fits) < len(operator.channels) or len(self.record) > SEARCH_ROWS:
            return True
        if (
            search.score(checkpoint, operator.forgiving)
            < linear_score(self.scored, operator) + DECISIVE
        ):
            return True
        straight = linear_fits(self.scored, operator)
        return sum(straight[j].score - fit.score for j, fit in found.fits.items()) > DECISIVE

    def _linear_policy(self, operator: Operator) -> tuple[Policy, Operator, np.ndarray]:
        """Also the refitted operator, and the outputs on the scored rows."""
        weights, operator = fit_linear(self.record, self.scored, operator)
        fields = self.record.frame.policy_units | self.limits
        outputs = self.scored.linear_features @ weights
        return Policy.linear(weights[:-1].T, weights[-1], **fields), operator, outputs


def _tanh_networks(widths: tuple[int, ...], seed: int) -> tuple[Stack, np.ndarray]:
    """Networks with a linear skip path, and each parameter's share of the penalty."""
    stack = Stack(widths, [stream(seed, "member", k) for k in range(FOLDS)], "tanh", skip=True)
    stack.weights[-1] *= 0.1
    decay = np.ones_like(stack.parameters)
    weights, biases, skip = stack.split(decay)
    weights[0][:] = biases[0][:] = _FIRST_LAYER_PENALTY
    biases[-1][:], skip[:] = 0, _SKIP_PENALTY
    return stack, decay
