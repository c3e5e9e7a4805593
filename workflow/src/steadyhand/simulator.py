"""What a method may know of the dynamics."""

from collections.abc import Callable

import numpy as np

# Maps states (rows, n) and actions (rows, m) to the next states (rows, n).
Simulator = Callable[[np.ndarray, np.ndarray], np.ndarray]
