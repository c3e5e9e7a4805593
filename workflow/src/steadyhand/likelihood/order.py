"""Choosing the order of the noise, from several starts."""

import numpy as np

from steadyhand.likelihood.arma import Arma
from steadyhand.likelihood.regression import ArmaFit, ArmaRegression

MAX_AR_ORDER = 4
MAX_MA_ORDER = 24
_ROWS_PER_TERM = 25
# In closed loop an AR pole can trade places with a pole of the system, and descent cannot cross
# from one answer to the other. So each of these is a start.
_FIRST_POLES = (0.3, 0.8, 0.97)
_FIRST_MA_ORDERS = (1, 3, 6, 12, 24)


def search_orders(problem: ArmaRegression, mixed: bool = True) -> ArmaFit:
    """The best fit by Schwarz's criterion, in a local search from short and long memories.

    Without `mixed` it keeps to pure AR and pure MA: a pole beside a zero can mimic a wrong gain.
    """
    fits = [problem.solve(Arma()), *_survey(problem)]
    tried: set[tuple[tuple[int, int], tuple[int, int]]] = set()
    # Long moving averages and short autoregressions are separate basins, so descend in each.
    for in_basin in (lambda fit: not fit.arma.ar, lambda fit: not fit.arma.ma, lambda fit: True):
        while True:
            best = min(filter(in_basin, fits), key=lambda fit: fit.bic).arma
            fresh = [
                neighbour
                for neighbour in _neighbours(best)
                if (best.order, neighbour.order) not in tried
                and _allowed(neighbour, problem)
                and (mixed or 0 in neighbour.order)
            ]
            if not fresh:
                break
            for neighbour in fresh:
                tried |= {(best.order, neighbour.order), (neighbour.order, best.order)}
                fits.append(problem.fit(neighbour))
    return min(fits, key=lambda fit: fit.bic)


def _survey(problem: ArmaRegression) -> list[ArmaFit]:
    starts = [Arma(ar=(pole,), inherited=0.5) for pole in _FIRST_POLES]
    fits = [problem.fit(start) for start in starts if _allowed(start, problem)]
    previous = np.inf
    for q in _FIRST_MA_ORDERS:
        start = Arma(ma=tuple(0.5 ** (np.arange(1, q + 1) / q)), inherited=0.5)
        if not _allowed(start, problem):
            break
        fits.append(problem.fit(start))
        if q >= 12 and fits[-1].bic > previous:
            break
        previous = fits[-1].bic
    return fits


def _neighbours(arma: Arma) -> list[Arma]:
    ar, ma = arma.ar, arma.ma
    # A long filter may end in several idle terms at once.
    weights = np.abs([1.0, *ma])
    needed = int(np.flatnonzero(weights >= 0.25 * weights.max())[-1])
    orders = [((*ar, 0.0), ma), (ar, (*ma, 0.0)), (ar[:-1], ma), (ar, ma[:-1]), (ar, ma[:needed])]
    inherited = float(np.clip(arma.inherited, 0.01, 1.0))
    return [Arma(*terms, inherited) for terms in dict.fromkeys(orders) if terms != (ar, ma)]


def _allowed(arma: Arma, problem: ArmaRegression) -> bool:
    p, q = arma.order
    most = int(np.count_nonzero(problem.steps >= max(p, q))) // _ROWS_PER_TERM
    return p <= MAX_AR_ORDER and q <= MAX_MA_ORDER and p + q <= most
