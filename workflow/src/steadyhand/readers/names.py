"""What people call their columns, and how to compare, sort and list such names."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

OBSERVATION = {"observation", "observations", "obs", "ob"}
STATE = {"state", "states"}
ACTION = {"action", "actions", "act", "acts", "acs"}
COMMAND = {"command", "commands", "cmd", "control", "controls", "ctrl"}
IMAGE = {"image", "images", "img", "rgb", "rgbd", "depth", "pixels", "video", "segmentation"}
EARLIER = {"prev", "previous", "last", "past"}
# `action_mask` and `obs_timestamp` describe an action or a state without being part of it.
ABOUT = {"next", "noise", "mask", "pad", "prob", "probs", "logprob", "logp", "valid", "dim"}
ABOUT |= {"timestamp", "timestamps", "stamp", "names", "mean", "std", "space"}

# Patterns for the words of a name, joined without separators.
_ID = "(ids?|index|indices|idx|number|num|no|nr|name|uuid)?"
EPISODE = re.compile(
    f"(episodes?|ep|traj|trajectory|demo|demonstration|rollout|trial|run|take){_ID}"
)
SESSION = re.compile(f"(session|env){_ID}")  # Tells apart episodes that share a number.
STEP = re.compile(f"frameindex|(episode)?(steps?|timesteps?|tick){_ID}")
CLOCK = re.compile(f"(t|times?|timestamps?|stamp|datetime)(s|sec|seconds|ms|us|ns)?|frame{_ID}")
END = re.compile(
    "(is|next|episode)?(dones?|terminals?|terminated|terminations?|timeouts?|truncated"
    "|truncations?)|islast|episodeend"
)
START = re.compile("isfirst|episodestarts?|newepisode")
BOOKKEEPING = re.compile("(next)?(rewards?|rews?|returns?|success)|r|(task)?index|unnamed0|seed")


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """`JointPos_10` gives `joint`, `pos`, `10`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"\d+|[^\W\d_]+", spaced.casefold()))


def stem(name: str) -> tuple[str, ...]:
    """The words that numbered columns such as `state_2` and `state_10` share."""
    return tuple(word for word in words(name) if not word.isdecimal())


def called(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.fullmatch("".join(words(name))) is not None


def has_role(name: str) -> bool:
    """Whether the name is plainly that of a state or an action."""
    return "".join(words(name)) in OBSERVATION | STATE | ACTION


def natural(name: str) -> list[int | str]:
    """A sort key that puts `demo_2` before `demo_10`."""
    parts = re.split(r"(\d+)", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def in_column_order(names: Iterable[str]) -> list[str]:
    """The order given, except that columns which differ only by number are sorted by it."""
    families: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        families.setdefault(stem(name), []).append(name)
    return [name for family in families.values() for name in sorted(family, key=natural)]


def listing(names: Iterable[str], most: int = 40) -> str:
    """Names for a message, with long numbered runs shortened."""
    parts = []
    for _, group in groupby(names, key=stem):
        run = list(group)
        parts += run if len(run) <= 8 else [f"{run[0]} to {run[-1]} ({len(run)} columns)"]
    rest = f" and {len(parts) - most} more" if len(parts) > most else ""
    return ", ".join(parts[:most]) + rest or "none"
