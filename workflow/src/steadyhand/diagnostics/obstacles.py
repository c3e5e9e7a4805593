"""Whether it is safe to treat all that a policy leaves unexplained as noise.

Whitening removes whatever is slow in the residuals. If that is intent which the state omits, the
result can ignore the state altogether, so a fit asks here first.
"""

from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.findings import Finding
from steadyhand.diagnostics.sample import MOST_ACTIONS, MOST_STATES
from steadyhand.diagnostics.verdict import examine
from steadyhand.stats.episodes import ENOUGH_EPISODES, cut_into_stretches
from steadyhand.training.loop import one_thread


def obstacle_to_whitening(demos: Demonstrations, seed: int) -> str | None:
    """The reason, in plain words, why the data cannot support a correction, if there is one."""
    if demos.states.shape[1] > MOST_STATES or demos.actions.shape[1] > MOST_ACTIONS:
        return "The logs have too many columns to check that the state is complete."
    if len(demos) < ENOUGH_EPISODES:  # Parts of a few episodes can still show an omission.
        demos = cut_into_stretches(demos, max(len(demos.states) // (2 * ENOUGH_EPISODES), 1))
    with one_thread():
        found = examine(demos, seed)
    if found.omissions:
        return next(iter(found.omissions.values()))
    if not found.findings:
        return "The logs hold too little to tell noise from something that the state omits."
    if set(found.findings) == {Finding.STEADY}:
        return found.reasons[0]
    return None
