"""Scoring a policy against the expert, on states and rollouts that training never saw."""
