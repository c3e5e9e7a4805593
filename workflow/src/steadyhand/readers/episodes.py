"""Finding the episodes in one file, and the order of the rows in each."""

import numpy as np
import pandas as pd

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.clocks import Clock, as_clock, follow
from steadyhand.readers.log_file import Caution, Column, LogFile, as_floats
from steadyhand.readers.selection import Selection

_ASK = "name the episode column, or several that together tell episodes apart, with --episode"


class Episodes:
    """Loads a file. `order` lists its rows by episode, and `firsts` marks where each starts."""

    def __init__(self, file: LogFile, selection: Selection, one_of_many: bool) -> None:
        self.file, self.selection, self.request = file, selection, selection.request
        self.loaded = file.load(self.request)
        self.notes: list[str] = []
        if not (rows := len(self.cells(selection.states[0]))):
            raise InputError("has no rows")
        self.ids, codes = self._identify(rows)
        self.order = np.argsort(codes, kind="stable")
        self.has_ids = bool(selection.ids or (file.layout and not file.has_splits))
        within = np.diff(codes[self.order]) == 0
        self.clocks, borders = self._follow_clocks(codes)
        borders |= self._returns(within)
        borders |= self._flags(within, borders)
        borders = {evidence: ends for evidence, ends in borders.items() if (ends & within).any()}
        self.firsts = np.r_[True, np.any([~within, *borders.values()], axis=0)]
        if borders and self.ids:  # Episodes that share an id follow each other as in the file.
            first_rows = self.order[self.firsts][np.cumsum(self.firsts) - 1]
            places = np.argsort(first_rows, kind="stable")
            self.order, self.firsts = self.order[places], self.firsts[places]
        unmarked = "one a file" if one_of_many else "nothing marks any, so all rows are one"
        evidence = " and ".join([*self.ids, *borders])
        self.notes.insert(0, f"Episodes: {f'by {evidence}' if evidence else unmarked}.")

    def cells(self, column: Column) -> np.ndarray:
        values = self.loaded.numbers[column.key]
        return values[:, self.request.numbers[column.key].index(column.entry)]

    def flag(self, key: str) -> np.ndarray:
        values = as_floats(self.loaded.numbers[key][self.order, 0])
        if not np.isfinite(values).all():
            raise InputError(f"column {key} must be true or false in every row")
        return values != 0

    def titles(self, keys: dict[str, np.ndarray]) -> list[str]:
        """For each episode, its values of these columns."""
        parts = [map(str, values[self.order[self.firsts]]) for values in keys.values()]
        return ["/".join(title) for title in zip(*parts, strict=True)]

    def _identify(self, rows: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
        labels, selection = self.loaded.labels, self.selection
        ids = {key: labels[key] for key in selection.groups + selection.ids}
        for key, values in ids.items():
            if (blank := pd.isna(values)).any():
                place = self.file.locate(int(blank.argmax()))
                raise InputError(f"column {key} names no episode{place}")
        if self.file.layout and self.loaded.episodes is not None:
            ids = {self.file.layout: self.loaded.episodes} | ids
        codes = _codes(ids, rows)
        for key in reversed(selection.owners):
            if not pd.isna(labels[key]).any():
                finer = _codes({key: labels[key]} | ids, rows)
                if codes.max() < finer.max() < rows / 2:
                    ids, codes = {key: labels[key]} | ids, finer
        return ids, codes

    def _follow_clocks(self, codes: np.ndarray) -> tuple[list[Clock], dict[str, np.ndarray]]:
        """The columns that are clocks. The first puts the rows in order, and may end episodes."""
        clocks: list[Clock] = []
        borders = {}
        for key in self.selection.clocks:
            clock = as_clock(self.file.fields[key], cells := self.loaded.numbers[key][:, 0])
            is_valid = np.isfinite(clock.values)
            if is_valid.any() and not (is_valid.all() or clocks or self.file.layout):
                row = int(is_valid.argmin())
                cell, place = str(cells[row]), self.file.locate(row)
                raise InputError(f"column {key} has {cell!r:.60}{place}, not a step or time")
            # A `timestep` of 0.02 is a duration, not a count.
            is_duration = names.called(names.STEP, key) and (clock.values[is_valid] % 1).any()
            if not is_valid.all() or not clock.values.any() or is_duration:
                continue
            if clocks:
                clocks += [clock] if (np.diff(clock.values[self.order]) < 0).mean() < 0.25 else []
            elif reading := follow(clock, codes, self.order, self.has_ids):
                self.order, borders[f"restarts of {key}"], note = reading
                self.notes += [note] if note else []
                clocks.append(clock)
            elif self.file.layout or self._likeness(codes, 1) > 0.2:
                self.notes.append(f"{key} is no clock, so the rows keep their order.")
            else:
                raise InputError(f"{key} repeats or runs backwards; sort the rows, or {_ASK}")
        if clocks and self._take_turns(clocks[0], codes):
            raise InputError(f"several recordings take turns at each {clocks[0].key}; {_ASK}")
        return clocks, borders

    def _take_turns(self, clock: Clock, codes: np.ndarray) -> bool:
        """Whether rows come in bursts, each more like an earlier row than like its neighbour."""
        gaps = np.abs(np.diff(clock.values[self.order])[np.diff(codes[self.order]) == 0])
        if not len(gaps) or np.mean(gaps < 0.3 * np.quantile(gaps, 0.99)) < 0.4:
            return False
        margin = max(0.08, 3 / len(gaps) ** 0.5)
        return self._likeness(codes, *range(2, 17)) > self._likeness(codes, 1) + margin

    def _likeness(self, codes: np.ndarray, *lags: int) -> float:
        """The states' highest correlation at these lags, less what chance may give."""
        rows, columns = self.order[:10_000], self.selection.states
        states = pd.DataFrame({c.name: as_floats(self.cells(c)[rows]) for c in columns})
        states -= states.groupby(codes[rows]).transform("mean")
        products = pd.DataFrame([(states * states.shift(lag)).sum() for lag in lags]).max()
        return (products / (states**2).sum()).max() - 3 / len(rows) ** 0.5

    def _returns(self, within: np.ndarray) -> dict[str, np.ndarray]:
        """An id that comes back after a block of other rows names a new episode."""
        leaps = np.diff(self.order) != 1
        returns = within & leaps
        if returns.any() and self.clocks:  # Unless its clock simply runs on.
            gaps = np.diff(self.clocks[0].values[self.order])
            returns &= gaps > 20 * np.median(gaps[within])
        if returns.any() and np.median(np.diff(np.flatnonzero(np.r_[True, leaps, True]))) < 5:
            self.notes.append("Episodes were interleaved; rows with the same id were joined.")
            return {}
        return {"where an id comes back": returns}

    def _flags(self, within: np.ndarray, known: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        firm, lasting = {}, {}
        for key in self.selection.flags:
            if not (raised := self.flag(key)).any():
                continue
            # A flag that stays up marks success, and ends an episode only if nothing else does.
            if (raised[1:] & raised[:-1]).sum() >= min(raised.sum() / 2, 2 + raised.sum() / 5):
                lasting[key] = raised[:-1] & ~raised[1:]
            else:
                firm[key] = raised[1:] if names.called(names.START, key) else raised[:-1]
        if successors := self.selection.successors:
            name = names.listing(dict.fromkeys(column.key for column in successors.values()))
            breaks = np.zeros_like(within)
            for state, successor in successors.items():
                now = as_floats(self.cells(state)[self.order[1:]])
                expected = as_floats(self.cells(successor)[self.order[:-1]])
                breaks |= np.abs(now - expected) > 1e-6 * np.abs(now)  # One may be float32.
            unflagged = ~np.any([~within, *known.values(), *firm.values()], axis=0)
            if breaks[unflagged].sum() > max(2, unflagged.sum() / 2):
                raise InputError(
                    f"most rows' {name} is not the state of the row below; "
                    "steadyhand needs consecutive steps, not shuffled transitions"
                )
            firm[f"breaks in {name}"] = breaks
        if lasting and (firm or any(ends.any() for ends in known.values())):
            self.notes.append(f"{names.listing(lasting)} stays true, so it ends no episode.")
            return firm
        return firm | lasting

    def drop_total(self) -> None:
        """A last row that sums up the others, in whatever language it says so."""
        columns = (as_floats(self.cells(c)) for c in self.selection.states + self.selection.actions)
        is_sum = (np.isclose(v[-1], v[:-1].sum(), 1e-3, 0) and v[-1] != 0 for v in columns)
        if len(self.order) > 10 and self.order[-1] == len(self.order) - 1 and all(is_sum):
            self.order, self.firsts = self.order[:-1], self.firsts[:-1]
            self.notes.append(Caution("Left out, as a summary: the last row."))

    def drop_final_states(self) -> None:
        """An episode's last row may record only the state reached: with no action, or flagged."""
        last = np.flatnonzero(np.r_[self.firsts[1:], True] & ~self.firsts)
        is_bare = np.full(len(last), bool(self.selection.actions))
        for column in self.selection.actions:
            is_bare &= np.isnan(as_floats(self.cells(column)[self.order[last]]))
        for key in self.selection.last:
            is_bare |= self.flag(key)[last]
        if is_bare.any():
            self.order = np.delete(self.order, last[is_bare])
            self.firsts = np.delete(self.firsts, last[is_bare])
            flagged = "".join(f" (as `{key}` says)" for key in self.selection.last)
            self.notes.append(f"Rows that end an episode and have no action{flagged} were dropped.")

    def gaps(self, clock: Clock | None, is_repeat: np.ndarray) -> np.ndarray:
        """Each row's time since the row before. NaN where that is unknown, or the row a repeat."""
        if clock is None:
            return np.full(len(self.order), np.nan)
        gaps = np.where(self.firsts, np.nan, np.diff(clock.values[self.order], prepend=0))
        if (ties := gaps == 0).any():
            if names.called(names.STEP, clock.key) and (ties & ~is_repeat).mean() > 0.3:
                place = self.file.locate(self.order[(ties & ~is_repeat).argmax()])
                raise InputError(f"different rows share a {clock.key}{place}; {_ASK}")
            self.notes.append(Caution(f"Some rows repeat the {clock.key} before; all are kept."))
        return np.where((gaps < 0) | (ties & is_repeat), np.nan, gaps)


def _codes(ids: dict[str, np.ndarray], rows: int) -> np.ndarray:
    """Number the episodes: whole-number ids in their order, other ids as they first appear."""
    combined = np.zeros(rows, dtype=np.int64)
    for values in ids.values():
        codes, distinct = pd.factorize(values)
        if (texts := pd.Series(distinct).astype(str)).str.fullmatch(r"-?[0-9]{1,18}(\.0*)?").all():
            whole = texts.str.replace(r"\..*", "", regex=True).astype(np.int64)
            codes = np.unique(whole, return_inverse=True)[1][codes]
        combined = pd.factorize(combined * len(distinct) + codes, sort=True)[0]
    return combined
