"""The distinct rows of some columns, as small whole numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.signedinteger]


def row_codes(columns: Sequence[NDArray[Any]]) -> Codes:
    """Number the distinct rows from 0, in order of appearance."""
    import pandas as pd

    # Labels stay for many rows, so only the first of each stretch is looked up.
    is_new = np.zeros(len(columns[0]) if columns else 0, bool)
    is_new[:1] = True
    for column in columns:
        is_new[1:] |= column[1:] != column[:-1]
    starts = np.flatnonzero(is_new)
    codes = np.zeros(len(starts), np.intp)
    for column in columns:
        places, values = pd.factorize(column[starts])
        codes = pd.factorize(codes * (len(values) + 1) + places + 1)[0]
    codes = codes.astype(np.min_scalar_type(-len(starts) - 1))
    return np.repeat(codes, np.diff(starts, append=len(is_new)))


def distinct(codes: Codes) -> int:
    """Count the distinct rows."""
    return int(codes.max(initial=0)) + 1


def blocks(codes: Codes) -> int:
    """Count the stretches of equal rows."""
    return 1 + int(np.count_nonzero(codes[1:] != codes[:-1]))
