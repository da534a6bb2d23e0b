"""Sorting things into bins."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Return the items by their keys, all in the order in which they came."""
    bins = defaultdict(list)
    for item in items:
        bins[key(item)].append(item)
    return dict(bins)
