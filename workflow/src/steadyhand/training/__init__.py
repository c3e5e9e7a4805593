"""Stacked networks, their optimisers and the one training loop."""
