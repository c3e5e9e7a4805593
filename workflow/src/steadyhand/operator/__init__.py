"""The model of a person at the controls, and the search over its parts.

    meant[t] = π(s[t - delay])                               reaction.py
    hand[t]  = lag·hand[t-1] + (1 - lag)·meant[t]
    A(q) ε   = M(q) u + Σ_j C_j w[t-j]                       wobble.py, surprises.py
    a[t]     = clip(hand[t] + scale[t]·(ε[t] + offset))      spread.py, stops.py, holds.py

The policy is `π` alone.
"""
