"""`audit`: run every check on a log, repair what is clear, and say what was found."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from steadyhand.audit import (
    alignment,
    constants,
    copies,
    disagreement,
    glitches,
    idle,
    lost_rows,
    repeats,
    resets,
    saturation,
    stale,
)
from steadyhand.audit.angles import Angle, find_angles, unwrap
from steadyhand.audit.finding import Fault, Finding, word
from steadyhand.audit.log import Log
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError

# Each comes before those that its fault would mislead.
_CHECKS = (
    glitches.check_wild,
    constants.check,
    copies.check,
    idle.check,
    repeats.check,
    stale.check,
    disagreement.check_units,
    glitches.check_spikes,
    disagreement.check_polarity,
    alignment.check,
    resets.check,
    lost_rows.check,
    disagreement.check_offsets,
    lost_rows.check_clock,
    saturation.check,
)
_MOST_REPAIRS = 30


@dataclass(frozen=True, eq=False)
class Audit:
    demos: Demonstrations  # Repaired. Angles keep their logged values, which a policy will meet.
    findings: tuple[Finding, ...]  # Fatal ones first, then repairs, then remarks.
    wraps: tuple[Angle, ...] = ()  # The angles, in states and actions, that a fit must allow for.

    @property
    def angles(self) -> tuple[int, ...]:
        """The state columns that wrap."""
        return tuple(angle.column for angle in self.wraps if not angle.action)

    def unwrapped(self) -> Demonstrations:
        """`demos` with no jumps: each angle is cut where it never goes, or is a sine and cosine."""
        return unwrap(self.demos, self.wraps)

    def require_usable(self) -> None:
        if fatal := [finding.message for finding in self.findings if finding.fatal]:
            raise InputError(" ".join(fatal))

    def worst_episodes(self) -> list[tuple[int, int]]:
        """Episodes with their counts of rows at fault, most first. Remarks do not count."""
        counts: Counter[int] = Counter()
        for finding in self.findings:
            if finding.kind not in _NOT_OF_ROWS:
                counts.update(dict(zip(finding.episodes, finding.rows, strict=True)))
        return counts.most_common()


_NOT_OF_ROWS = ("angle", "constant", "late_state", "saturation", "shift")


def audit(demos: Demonstrations, repair: bool = True) -> Audit:
    """With `repair=False` the findings are the same, and the log is returned as it came."""
    if not isinstance(repair, bool | np.bool_):
        raise InputError(f"repair must be True or False, not {repair!r}")
    # The ratio of a glitch to a tiny scale may overflow.
    with np.errstate(over="ignore", invalid="ignore"):
        log, faults = _examine(demos)
    pooled: dict[tuple, list[Fault]] = {}
    for fault in faults:
        pooled.setdefault((fault.kind, fault.seen, fault.remedy), []).append(fault)
    same = sorted(pooled.values(), key=lambda each: (not each[0].fatal, not each[0].remedy))
    findings = tuple(word(each, demos, bool(repair)) for each in same)
    return Audit(log.demos, findings, log.angles) if repair else Audit(demos, findings)


def _examine(demos: Demonstrations) -> tuple[Log, list[Fault]]:
    """One fault can hide another, so start again after each repair until there is none."""
    log = Log(demos, np.arange(len(demos.states)), demos, ())
    repairs: list[Fault] = []
    while True:
        angles, wraps = find_angles(log.demos)
        remarks = [replace(fault, rows=log.origin[fault.rows]) for fault in wraps]
        log = replace(log, angles=angles)
        for check in _CHECKS:
            if not (outcome := check(log)):
                continue
            fault, repaired = outcome
            if not fault.remedy:
                remarks.append(fault)
                if fault.fatal:  # What the later checks see would follow from it.
                    return log, repairs + remarks
            elif len(repairs) < _MOST_REPAIRS:
                repairs.append(fault)
                log = repaired
                break
        else:
            return log, repairs + remarks
