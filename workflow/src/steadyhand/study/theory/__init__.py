"""Closed forms on the LQG task, and the appendix's claims checked against them."""
