"""What people call their columns, and how to compare, sort and list such names."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

OBSERVATION = {"observation", "observations", "obs", "ob"}
STATE = {"state", "states"}
ACTION = {"action", "actions", "act", "acts", "acs"}
COMMAND = {"command", "commands", "cmd", "control", "controls", "ctrl"}
ROLE = OBSERVATION | STATE | ACTION
IMAGE = {"image", "images", "img", "rgb", "rgbd", "depth", "pixels", "video", "segmentation"}
EARLIER = {"prev", "previous", "last", "past"}
# `action_mask` and `state_x_std` describe an action or a state without being part of it.
ABOUT = {"next", "noise", "mask", "prob", "probs", "logprob", "logp", "valid", "dim", "names"}
ABOUT |= {"mean", "std", "space", "time", "count", "index", "idx"}
# Wherever they stand: ROS's headers, and the embedding of a task's description.
METADATA = {"header", "stamp", "timestamp", "timestamps", "seq", "counter", "lang", "language"}
COUNTING = {"t", "time", "step", "tick", "count", "frame", "index", "sec", "secs"}
SETTING = {"mode", "enabled", "status", "id", "source", "type", "name", "label", "frame", "flag"}
# `action.joint_position` and `action.cartesian_velocity` may be one action, written twice.
VIEW = {"joint", "cartesian", "eef", "ee", "pos", "position", "pose", "vel", "velocity", "torque"}
VIEW |= {"abs", "absolute", "rel", "relative", "delta", "raw", "normalized", "clipped", "target"}
VIEW |= {"commanded", "desired", "executed", "applied", "expert", "policy"}

# Patterns for the words of a name, joined without separators.
_ID = "(?:ids?|index|indices|idx|number|num|no|nr|name|uuid)?"
TAKE = "episodes?|ep|traj|trajectory|demos?|demonstration|rollout|trial|run|take"
EPISODE = re.compile(f"({TAKE}){_ID}")
# Tells apart episodes that share a number.
_PERSON = "participant|person|subject|(tele)?operator|demonstrator|user|driver|pilot|player|name"
OWNER = re.compile(f"(session|env|{_PERSON}){_ID}")
STEP = re.compile(f"frameindex|(episode)?(steps?|timesteps?|tick){_ID}")
CLOCK = re.compile(
    "(t|times?|timestamps?|(.*header)?stamp|datetime|elapsed(time)?)"
    f"(?P<unit>s|secs?|seconds|ms|msec|millis|us|μs|ns)?|frame{_ID}"
)
END = re.compile(
    "(is|next|episode)?(dones?|terminals?|terminated|terminations?|timeouts?|truncated"
    "|truncations?)|islast|episodeend"
)
LAST = re.compile("islast")
START = re.compile("isfirst|episodestarts?|newepisode")
HUMAN = re.compile("(complementaryinfo|infos?)?(is)?(human)?(interventions?|intervened)|ishuman")
BOOKKEEPING = re.compile("(next)?(rewards?|rews?|returns?|success)|r|(task)?index|unnamed0|seed")
_SYNONYMS = {
    r"(?<![a-z])(tp1|t ?\+ ?1|prime|new$)(?![a-z])|(?<=\w)['′](?![a-z])": " next ",
    r"(?<![a-z])is.?pad$": " mask ",
    r"^'(.*) next $|(?<![a-z])dim(?=.?\d)": r"\1",
}


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """`JointPos_10` gives `joint`, `pos`, `10`; and `x'` gives `x`, `next`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    for pattern, synonym in _SYNONYMS.items():
        spaced = re.sub(pattern, synonym, spaced)
    return tuple(re.findall(r"\d+|[^\W\d_]+", spaced))


def stem(name: str) -> tuple[str, ...]:
    """The words that numbered columns such as `state_2` and `state_10` share."""
    return tuple(word for word in words(name) if not word.isdecimal())


def called(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    return pattern.fullmatch("".join(words(name)))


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


def listing(names: Iterable[str], most: int = 40, things: str = "columns") -> str:
    """Names for a message, with long numbered runs shortened."""
    parts = []
    for _, group in groupby(names, key=stem):
        run = list(group)
        parts += run if len(run) <= 8 else [f"{run[0]} to {run[-1]} ({len(run)} {things})"]
    rest = f" and {len(parts) - most} more" if len(parts) > most else ""
    return ", ".join(parts[:most]) + rest or "none"
