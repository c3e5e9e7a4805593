"""Each method's name, colour and marker, the same in every figure."""

from collections.abc import Iterable
from typing import NamedTuple

from steadyhand.seeds import derive_seed


class Look(NamedTuple):
    label: str
    color: str
    marker: str


# Okabe and Ito's colour-blind-safe palette. Our method and its control share the blues.
KNOWN = {
    "bc": Look("BC", "#D55E00", "o"),
    "doubil": Look("DoubIL", "#E69F00", "s"),
    "residuil": Look("ResiduIL", "#009E73", "^"),
    "two_stage": Look("Two-stage", "#CC79A7", "v"),
    "tuned_bc": Look("Tuned BC", "#56B4E9", "X"),
    "whitened_bc": Look("Whitened BC", "#0072B2", "D"),
    "expert": Look("Expert", "#000000", "*"),
}
# From Paul Tol's muted palette, which is also colour-blind safe.
SPARE_COLORS = ("#332288", "#882255", "#999933", "#117733", "#AA4499", "#44AA99", "#CC6677")
SPARE_MARKERS = ("P", "p", "<", ">", "h", "d")


def look(method: str) -> Look:
    """A new method's look follows from its name alone, so adding one changes no other."""
    if method in KNOWN:
        return KNOWN[method]
    marker, color = divmod(derive_seed(method), len(SPARE_COLORS))
    return Look(method, SPARE_COLORS[color], SPARE_MARKERS[marker % len(SPARE_MARKERS)])


def in_order(methods: Iterable[str]) -> list[str]:
    present = set(methods)
    return [method for method in KNOWN if method in present] + sorted(present - set(KNOWN))
