"""The lander's world in metres and in state coordinates, with no need of Box2D."""

import numpy as np
from numpy.typing import ArrayLike

# Gymnasium's scaling: a state's (x, y) is (metres - ORIGIN) / METRES_PER_UNIT.
ORIGIN = (10.0, 10 / 3 + 0.6)
METRES_PER_UNIT = (10.0, 20 / 3)
ASPECT = METRES_PER_UNIT[1] / METRES_PER_UNIT[0]  # Draws state coordinates undistorted.

BODY_METRES = np.array([(-14, 17), (-17, 0), (-17, -10), (17, -10), (17, 0), (14, 17)]) / 30
# Gymnasium's pad, between hills of about the shape that the paper's logged flights clear.
TERRAIN_METRES = np.column_stack(
    [np.linspace(0, 20, 11), (3.6, 4.0, 4.2, 4.35, 3.3, 3.3, 3.3, 3.85, 3.85, 3.4, 2.1)]
)

TERRAIN = (TERRAIN_METRES - ORIGIN) / METRES_PER_UNIT
PAD = (-0.2, 0.2)  # From and to which x the ground is flat.


def body_outline(state: ArrayLike) -> np.ndarray:
    """The body's six corners, in state coordinates."""
    x, y, _, _, angle, _ = np.asarray(state, dtype=np.float64)
    cos, sin = np.cos(angle), np.sin(angle)
    return BODY_METRES @ np.array([[cos, sin], [-sin, cos]]) / METRES_PER_UNIT + (x, y)
