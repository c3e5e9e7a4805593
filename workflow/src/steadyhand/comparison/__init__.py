"""Closed-loop evidence from a log: the plant, replay, and the choice between policies."""
