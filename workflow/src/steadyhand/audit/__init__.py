"""Faults in a log's values. One file finds, repairs and words each kind."""
