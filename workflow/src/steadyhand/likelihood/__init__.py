"""The likelihood of logged actions under noise that is correlated over time."""
