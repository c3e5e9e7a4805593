"""The diagnosis as a page: a portrait of the operator."""

import html
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from steadyhand.diagnostics import tables
from steadyhand.diagnostics.wording import RIVAL
from steadyhand.operator.portrait import time_constant
from steadyhand.operator.reaction import react
from steadyhand.pages import COLOURS, fill, image

if TYPE_CHECKING:
    from steadyhand.diagnostics.result import Diagnosis, Excerpt

_BLUE, _ORANGE, _GREEN = COLOURS[:3]
_GREY = "#80868b"
_LONGEST_LABEL = 28
_VERDICTS = {
    "confounded": ("Cloning these logs would learn the operator's wobble.", _ORANGE),
    "no_evidence": ("There is no sign that noise misleads cloning.", _GREEN),
    "inconclusive": ("These logs cannot tell whether noise misleads cloning.", _GREY),
}


def render(diagnosis: Diagnosis, title: str) -> str:
    found, ends, excerpt = diagnosis.operator, diagnosis.intervals, diagnosis.excerpt
    action, people = tables.side_by_side(diagnosis)
    plots = {}
    if found and ends and excerpt:
        name = diagnosis.action_names[excerpt.action]
        plots = {
            "response": image(partial(_draw_response, found, ends), 5.4, 2.9),
            "memory": image(partial(_draw_memory, found, ends), 5.4, 2.9),
            "excerpt": image(partial(_draw_excerpt, found, excerpt, name), 11, 3),
        }
    if people:
        colours = [_VERDICTS[diagnosis.groups[name].verdict][1] for name in people]
        plots["people"] = image(partial(_draw_people, people, colours), 11, 1 + 0.28 * len(people))
    return fill(
        Path(__file__).with_name("page.html"),
        title=f"Diagnosis{title and f' of {title}'}",
        diagnosis=diagnosis,
        headline=_VERDICTS[diagnosis.verdict][0],
        traits=tables.traits(diagnosis, tables.by_cost(diagnosis)),
        meanings=tables.MEANINGS,
        rival=RIVAL,
        action=action,
        people=people,
        remarks=tables.remarks_on_groups(diagnosis),
        plots=plots,
        marked_up=_marked_up,
    )


def _marked_up(sentence: str) -> str:
    """As HTML, with the commands that it names set as code."""
    commands = r"`((?:steadyhand )?(?:check|compare|fit))`"
    return re.sub(commands, r"<code>\1</code>", html.escape(sentence))


def _clock(found: dict[str, Any], count: int) -> tuple[np.ndarray, str]:
    step = found["step_seconds"]
    return np.arange(count) * (step or 1), "seconds" if step else "steps"


def _draw_response(found: dict[str, Any], ends: dict[str, Any], figure: Figure) -> None:
    (soonest, latest), (quickest, slowest) = ends["delay"], ends["lag"] or (0, 0)
    lead_in = 2
    count = lead_in + max(8, round(1.3 * found["delay"] + 4 * time_constant(found["lag"])) + 3)
    steps, (times, unit) = np.arange(count), _clock(found, count)
    times, meant = times - times[lead_in], 1.0 * (steps >= lead_in)

    def hand(delay: int, lag: float) -> np.ndarray:
        return react(meant[:, None], steps, delay, float(lag))[:, 0]

    axes = figure.subplots()
    band = hand(count if latest is None else latest, slowest), hand(soonest, quickest)
    axes.fill_between(times, *band, step="post", color=_BLUE, alpha=0.2, linewidth=0)
    axes.step(times, hand(found["delay"], found["lag"]), _BLUE, where="post", lw=2, label="hand")
    axes.step(times, meant, "#202124", where="post", ls=":", label="intent")
    axes.set(xlabel=f"{unit} since the change", ylabel="share of the change")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=unit == "steps", steps=[1, 2, 5, 10]))
    axes.legend(loc="lower right")


def _draw_memory(found: dict[str, Any], ends: dict[str, Any], figure: Figure) -> None:
    values, axes = found["wobble"]["autocorrelation"], figure.subplots()
    times, unit = _clock(found, len(values))
    band = np.transpose(ends["wobble"]["autocorrelation"])
    axes.axhline(0, color=_GREY, linewidth=0.8)
    axes.fill_between(times, *band, color=_BLUE, alpha=0.2, linewidth=0)
    axes.plot(times, values, color=_BLUE, marker="o", markersize=3)
    axes.set(xlabel=f"{unit} apart", ylabel="autocorrelation")
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=unit == "steps", steps=[1, 2, 5, 10]))


def _draw_excerpt(found: dict[str, Any], excerpt: Excerpt, name: str, figure: Figure) -> None:
    (times, unit), axes = _clock(found, len(excerpt.logged)), figure.subplots()
    axes.plot(times, excerpt.logged, color=_GREY, linewidth=1, marker=".", ms=4, label="logged")
    axes.plot(times, excerpt.clone, color=_ORANGE, linewidth=1.4, label="clone")
    axes.plot(times, excerpt.intent, color=_BLUE, linewidth=1.8, label="intent")
    axes.set(xlabel=unit, ylabel=name[-_LONGEST_LABEL:])
    figure.legend(loc="outside upper center", ncols=3)


def _draw_people(people: dict[str, list[tables.Trait]], colours: list[str], figure: Figure) -> None:
    """A panel for each trait that anyone shows."""
    columns = [x for x in zip(*people.values(), strict=True) if any(trait.value for trait in x)]
    panels = figure.subplots(1, len(columns), sharey=True, squeeze=False)[0]
    for axes, column in zip(panels, columns, strict=True):
        for row, (trait, colour) in enumerate(zip(column, colours, strict=True)):
            if trait.ends:
                low, high = (trait.value if end is None else end for end in trait.ends)
                axes.plot([low, high], [row, row], color=colour)
            marker = ">" if trait.ends and None in trait.ends else "o"
            axes.plot(trait.value, row, marker, color=colour, mfc=colour if trait.ends else "white")
        axes.axvline(0, color="#dadce0", linewidth=0.8, zorder=0)
        axes.set_title(column[0].title + (column[0].unit and f" ({column[0].unit})"), fontsize=10)
        axes.locator_params(axis="x", nbins=4)
    panels[0].set_yticks(range(len(people)), [name[-_LONGEST_LABEL:] for name in people])
    panels[0].set_ylim(len(people) - 0.5, -0.5)
