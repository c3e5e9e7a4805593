"""What a step or time column says: the order of rows, the length of a step, and lost rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.log_file import Caution, Field, as_floats

_SECONDS = {"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1e-3, "msec": 1e-3, "millis": 1e-3}
_SECONDS |= {"us": 1e-6, "μs": 1e-6, "ns": 1e-9, "min": 60, "h": 3600}


class Clock(NamedTuple):
    key: str
    written: np.ndarray  # Exactly as in the log: whole numbers, fractions or dates.
    values: np.ndarray  # Counted from the earliest.
    is_seconds: bool


def as_clock(field: Field, written: np.ndarray) -> Clock:
    """Cells that are no step or time give values that are not finite."""
    if written.dtype.kind in "OSU" and not np.isfinite(as_floats(written)).any():
        dates = pd.to_datetime(written.astype(str), format="ISO8601", errors="coerce", utc=True)
        written = dates.tz_localize(None).to_numpy()
    if written.dtype.kind in "mM":
        seconds = (written - pd.Series(written).min().to_numpy()) / np.timedelta64(1, "s")
        return Clock(field.key, written, seconds, True)
    written = written if written.dtype.kind in "iu" else as_floats(written)
    first = written[np.isfinite(written)].min(initial=written[np.isfinite(written).argmax()])
    with np.errstate(invalid="ignore"):
        values, name = as_floats(written - first), names.called(names.CLOCK, field.key)
        tick = _tick(np.diff(values))
    stated = "".join(names.words(field.unit)) or (name and name["unit"]) or ""
    unit = _SECONDS.get(stated)
    if name and not stated and not name[0].startswith("frame"):
        # Only seconds come in small fractions, and only a date since 1970 is this large.
        dated = (unit for unit in (1, 1e-3, 1e-6, 1e-9) if 1e9 < first * unit < 4e9)
        unit = 1 if 1e-4 < tick < 1 else next(dated, None)
    return Clock(field.key, written, values * (unit or 1), unit is not None)


def _tick(gaps: np.ndarray) -> float:
    return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else np.nan


class Reading(NamedTuple):
    order: np.ndarray
    cuts: np.ndarray  # The pairs of neighbours between which one episode ends.
    note: str = ""


def follow(clock: Clock, codes: np.ndarray, order: np.ndarray, has_ids: bool) -> Reading | None:
    """Explain where the clock runs backwards among rows of one code. `None` if nothing does."""
    values, within = clock.values[order], np.diff(codes[order]) == 0
    gaps = np.where(within, np.diff(values), 0)
    back, tick, span = gaps < 0, _tick(gaps), np.ptp(values)
    if not back.any():
        return Reading(order, back)
    if not (gaps > 0).any() and clock.written.dtype.kind != "M":
        if clock.key == "T":  # Something cools.
            return None
        if not names.called(names.STEP, clock.key):
            advice = "reverse the rows if the newest come first, or else rename the column"
            raise InputError(f"{clock.key} only counts down; {advice}")
    starts = np.flatnonzero(np.r_[True, back | ~within])
    is_from_zero = values[starts].max() <= max(1.5 * tick, 0.1 * span)
    runs = np.diff(starts, append=len(values))
    # A counter wraps from its top wherever the episode happens to be. Trials end where they end.
    is_from_top = (gaps[back] < -0.9 * span).all() and (np.diff(order)[back] == 1).all()
    if is_from_top and runs.min() < 0.8 * runs.max() and (has_ids or values[0] > 1.5 * tick):
        return Reading(order, back & False, f"{clock.key} wraps round; rows keep their order.")
    if is_from_zero and np.median(runs) > 2 and np.median(gaps[back]) < -1.5 * tick:
        return Reading(order, back)
    # Shuffled rows sort into one even sequence. Pooled episodes and temperatures do not.
    ranks = np.lexsort((values, codes[order]))
    spacing = np.where(within, np.diff(values[ranks]), 0)
    moved = spacing[within & (np.diff(ranks) != 1)] / _tick(spacing)
    if ((moved > 0.3) & (moved < 10)).mean() > 0.95:
        return Reading(order[ranks], back & False, Caution(f"Rows were sorted by {clock.key}."))
    if 4 * back.sum() > (gaps > 0).sum():
        return None
    note = f"{clock.key} runs backwards in {back.sum()} rows, which keep their order."
    return Reading(order, gaps < -3 * tick, Caution(note))


def count_steps(gaps: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, float]:
    """From the time since the row before: the steps since that row, and the length of one.

    A gap of NaN is unknown. The length is NaN if there is no single one.
    """
    steps, known, tick = np.ones(len(gaps), np.int64), gaps[gaps >= 0], _tick(gaps)
    if not tick > 0 or (known == 0).mean() > 0.1:  # Too coarse a clock to show single rows.
        return steps, float(known.mean()) if tick > 0 else np.nan
    ratio = gaps / tick
    # An episode at another rate has lost nothing.
    is_long = np.add.reduceat(gaps > 0, starts) >= 5
    slower, faster = np.fmin.reduceat(ratio, starts) > 1.4, np.fmax.reduceat(ratio, starts) < 0.7
    if (is_long & (slower | faster)).any():
        return steps, np.nan
    for _ in range(2):  # Lost rows push the median up, so centre it on the single steps.
        tick = _tick(gaps[gaps < 1.5 * tick])
    ratio = gaps / tick
    # Lost rows pile up at two steps. Jitter that reaches so far also fills the valley before.
    valley, pile = ((np.abs(ratio - centre) < 0.1).sum() for centre in (1.5, 2))
    jitter = np.nanmedian(np.abs(ratio - 1))
    early = np.pad(np.fmin(ratio - 1, 0), 1)  # A late stamp beside an early one lost nothing.
    is_lost = ratio + np.minimum(early[:-2], early[2:]) > 1.3
    is_lost &= ratio > (1.5 if 2 * valley < pile else max(1.5, 1 + 10 * jitter))
    steps[is_lost] = np.rint(ratio[is_lost])
    return steps, float(gaps[(gaps >= 0) & ~is_lost].mean()) if jitter < 0.5 else np.nan
