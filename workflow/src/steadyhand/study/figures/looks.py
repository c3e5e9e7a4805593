"""Each method's name, colour and marker, the same in every figure. The launcher imports this."""

import colorsys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple


class Look(NamedTuple):
    label: str
    color: str
    marker: str

    @property
    def text(self) -> str:
        """The label for Matplotlib, which would read dollar signs as mathematics."""
        return self.label.replace("$", r"\$")


Looks = Mapping[str, Look]

# Okabe and Ito's colour-blind-safe palette. Our method and its control share the blues.
KNOWN = {
    "bc": Look("BC", "#D55E00", "o"),
    "doubil": Look("DoubIL", "#E69F00", "s"),
    "residuil": Look("ResiduIL", "#009E73", "^"),
    "dml_il": Look("DML-IL", "#8C510A", "P"),
    "two_stage": Look("Two-stage", "#CC79A7", "v"),
    "chunked_bc": Look("Chunked BC", "#777777", "H"),
    "tuned_bc": Look("Tuned BC", "#56B4E9", "X"),
    "whitened_bc": Look("Whitened BC", "#0072B2", "D"),
    "expert": Look("Expert", "#000000", "*"),
}
# From Paul Tol's muted palette, which is also colour-blind safe.
SPARE_COLORS = ("#332288", "#882255", "#999933", "#117733", "#AA4499", "#44AA99", "#CC6677")
SPARE_MARKERS = ("8", "p", "<", ">", "h", "d")


def assign_looks(methods: Iterable[str], chosen: Mapping[str, Mapping[str, str]]) -> Looks:
    """No two share a colour. `chosen` holds the labels and colours that the config sets.

    A new method's look follows from its name, so adding one seldom changes another's.
    """
    taken = {own["color"].upper() for own in chosen.values() if "color" in own}
    looks = {}
    for method in in_order([*methods, *KNOWN]):
        own, lot = chosen.get(method, {}), zlib.crc32(method.encode())
        spare = Look(method, SPARE_COLORS[lot % len(SPARE_COLORS)], "")
        label, color, marker = KNOWN.get(method, spare)
        if "color" in own:
            color = own["color"].upper()
        elif color in taken:
            color = next(each for each in _spare_colors() if each not in taken)
        taken.add(color)
        marker = marker or SPARE_MARKERS[lot % len(SPARE_MARKERS)]
        looks[method] = Look(own.get("label", label), color, marker)
    return looks


def as_looks(plain: Mapping[str, Iterable[str]]) -> Looks:
    """From the plain lists that a rule's params hold."""
    return {method: Look(*plain[method]) for method in in_order(plain)}


def in_order(methods: Iterable[str]) -> list[str]:
    present = set(methods)
    return [method for method in KNOWN if method in present] + sorted(present - set(KNOWN))


def _spare_colors() -> Iterator[str]:
    yield from SPARE_COLORS
    for turn in count():  # Steps of the golden angle keep hues apart, however many there are.
        channels = colorsys.hls_to_rgb(turn * 0.381966 % 1, 0.3 + turn * 0.137 % 0.4, 0.65)
        yield "#" + "".join(f"{round(255 * each):02X}" for each in channels)
