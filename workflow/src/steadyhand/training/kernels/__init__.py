"""The Numba backend: stacked networks and their passes."""
