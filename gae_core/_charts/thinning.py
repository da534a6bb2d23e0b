"""Fewer points to draw, with every spike kept."""

import numpy as np
from numpy.typing import NDArray


def thin(y: NDArray[np.float64], most: int) -> NDArray[np.intp]:
    """Return the sorted indices of at most `most` points (or 5) that draw like all of `y`.

    Each bucket of neighbours keeps its first, last, lowest and highest point, and its first gap.

    >>> y = np.zeros(1000); y[617] = -100
    >>> 617 in thin(y, 20)
    True
    """
    if len(y) <= most:
        return np.arange(len(y))
    size = -(-len(y) // max(1, most // 5))
    buckets = np.pad(y, (0, -len(y) % size), mode="edge").reshape(-1, size)
    gaps = np.isnan(buckets)
    starts = np.arange(len(buckets)) * size
    offsets = (
        0,
        size - 1,
        np.where(gaps, np.inf, buckets).argmin(axis=1),
        np.where(gaps, -np.inf, buckets).argmax(axis=1),
        gaps.argmax(axis=1),
    )
    return np.unique(np.minimum(np.concatenate([starts + i for i in offsets]), len(y) - 1))
