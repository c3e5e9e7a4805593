"""What a comparison found: the table, the winner and the words."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from steadyhand.comparison.choice import Margin, interval
from steadyhand.comparison.replay import Replay
from steadyhand.files.atomic import PAGE, atomic_path


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    policies: dict[str, Any]  # As they were scored, so fitted on a part of the episodes.
    replay: Replay
    paths: dict[str, np.ndarray]  # The replayed state at each row of `replay.windows`.
    action_errors: dict[str, float]
    returns: dict[str, np.ndarray]  # For each episode in the environment, if there was one.
    clones: list[str]  # The candidates that are plain cloning.
    fitted_episodes: int
    notes: list[str]

    @cached_property
    def errors(self) -> dict[str, np.ndarray]:
        """Each scored episode's replay error, for each candidate, the best first."""
        errors = {name: self.replay.errors(path) for name, path in self.paths.items()}
        return dict(sorted(errors.items(), key=lambda item: item[1].mean()))

    @cached_property
    def margins(self) -> dict[str, Margin]:
        """The leader's margin over each of the others."""
        leader, *others = self.errors
        return {name: Margin.between(self.errors[leader], self.errors[name]) for name in others}

    @property
    def doubt(self) -> str | None:
        """Why the plant cannot be trusted, if it cannot."""
        return self.replay.plant.doubt

    @property
    def tied(self) -> list[str]:
        """Those that the leader does not beat decisively."""
        return [name for name, margin in self.margins.items() if not margin.decisive]

    @property
    def best(self) -> str | None:
        """The leader, if the plant is trusted and it beats all others, or at least cloning."""
        leader = next(iter(self.errors))
        beats_cloning = self.clones and not {leader, *self.tied} & set(self.clones)
        decided = self.margins and (beats_cloning or not self.tied)
        return leader if decided and not self.doubt else None

    @cached_property
    def table(self) -> pd.DataFrame:
        """`low` and `high` leave out how hard each episode is for all, so they are paired."""
        count, rows = len(self.errors), []
        hardness = np.mean(list(self.errors.values()), axis=0) if count > 1 else 0
        for name, errors in self.errors.items():
            own = (errors - hardness) * np.sqrt(count / max(count - 1, 1))
            low, high = errors.mean() + np.array(interval(own - own.mean()))
            row = {"name": name, "replay_error": errors.mean(), "low": low, "high": high}
            row["action_error"] = self.action_errors[name]
            if self.returns:
                earned = self.returns[name]
                row["return"] = earned.mean()
                row["return_low"], row["return_high"] = interval(earned)
            rows.append(row)
        return pd.DataFrame(rows)

    @property
    def reasons(self) -> list[str]:
        """The verdict first, and then what it rests on."""
        leader = next(iter(self.errors))
        if self.doubt:
            verdict = [
                f"No winner: the fitted plant cannot be trusted, as {self.doubt}.",
                "So the replay errors may mislead. To decide, give a simulator or an environment.",
            ]
        elif not self.margins:
            verdict = [f"No winner: {leader} is the only candidate."]
        elif self.best:
            tie = f", though it cannot be told from {', '.join(self.tied)}" if self.tied else ""
            verdict = [f"Best: {leader}{tie}."]
        else:
            verdict = [f"No winner: {leader} cannot be told apart from {', '.join(self.tied)}."]
        if not self.doubt:
            verdict += [
                f"In replay {leader} strays {margin} than {name}."
                for name, margin in self.margins.items()
            ]
        fitted = (
            f"Fitted on {self.fitted_episodes:,} and scored" if self.fitted_episodes else "Scored"
        )
        count = len(self.errors[leader])
        return [*verdict, f"{fitted} on {count:,} episodes or stretches of them.", *self.notes]

    def summary(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.4g}".format)
        return "\n".join([table, "", *self.reasons])

    def __repr__(self) -> str:
        return self.summary()

    def to_json(self) -> str:
        """A number that is not finite becomes null."""
        rows = json.loads(self.table.to_json(orient="records", double_precision=15))
        found = {name: getattr(self, name) for name in ("best", "tied", "doubt", "reasons")}
        return json.dumps(found | {"table": rows}, indent=2)

    def save_html(self, path: str | os.PathLike[str], title: str = "") -> None:
        """One page that needs no other file."""
        from steadyhand.contest.page import render

        with atomic_path(path, PAGE) as scratch:
            scratch.write_text(render(self, title), "utf-8", "backslashreplace")
