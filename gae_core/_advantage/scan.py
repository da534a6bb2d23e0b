"""The backward recurrence behind every estimator, in whole-array NumPy operations.

Partial sums are only ever added, never subtracted, so a zero decay keeps episodes apart exactly.
"""

import numpy as np
from numpy.typing import NDArray

from gae_core._rollout import Floats

# From this many environments, a row is long enough to hide the cost of a Python loop.
_WIDE = 512
# Up to this many values, the number of NumPy calls matters more than the arithmetic.
_SMALL = 8192


def scan(terms: Floats, decay: NDArray[np.floating]) -> Floats:
    """Do ``terms[t] += decay[t] * terms[t + 1]`` from the end backwards, in place.

    Args:
        terms: Of shape (T,) or (T, envs). It is overwritten and returned.
        decay: Of the same shape, with or without the last row, which has no effect.

    Example:
        >>> scan(np.array([1.0, 2.0, 4.0, 8.0]), np.array([0.5, 0.0, 0.5])).tolist()
        [2.0, 2.0, 8.0, 8.0]
    """
    decay = decay[: len(terms) - 1]
    if terms[0].size >= _WIDE:
        for t in reversed(range(len(decay))):
            terms[t] += decay[t] * terms[t + 1]
    elif terms.size <= _SMALL:
        _double_the_reach(terms, decay)
    else:
        _halve_the_problem(terms, decay)
    return terms


def _double_the_reach(terms: Floats, decay: NDArray[np.floating]) -> None:
    reach = 1
    while reach < len(terms):
        terms[:-reach] += decay * terms[reach:]
        decay = decay[:-reach] * decay[reach:]
        reach *= 2


def _halve_the_problem(terms: Floats, decay: NDArray[np.floating]) -> None:
    """Fold each odd step into the even one before it, scan the even steps, then fill in."""
    even = terms[::2].copy()
    even[: len(terms) // 2] += decay[::2] * terms[1::2]
    terms[::2] = scan(even, decay[:-1:2] * decay[1::2])
    terms[1:-1:2] += decay[1::2] * even[1:]
