"""The passes in a table: the rows from one start of x to the next, among those of some labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gae_core._logs.tables.row_codes import Codes, row_codes
from gae_core._numbers import Floats

Labels = list[NDArray[Any]]


def falls(x: Floats, labels: Labels) -> bool:
    """Say whether x goes back within the rows that these labels leave together."""
    runs = _runs(labels, len(x))
    if (runs[1:] < runs[:-1]).any():  # Most tables need no sorted copy.
        order = np.argsort(runs, kind="stable")
        x, runs = x[order], runs[order]
    return bool(((x[1:] < x[:-1]) & (runs[1:] == runs[:-1])).any())


def parts_passes(column: NDArray[Any], labels: Labels, x: Floats) -> bool:
    """Say whether cells change within a run, and only where another pass starts."""
    is_filled = column[1:] == column[1:]
    if 3 * np.count_nonzero((column[1:] != column[:-1]) & is_filled) > len(x):
        return False
    order, goes_on = _in_order(labels, len(x))
    changes = goes_on & (np.diff(row_codes([column])[order]) != 0)
    return bool(changes.any() and _starts(x[order], goes_on)[1:][changes].all())


def places_in_pass(x: Floats, labels: Labels) -> Floats:
    """Number the rows of each pass."""
    order, goes_on = _in_order(labels, len(x))
    rows, places = np.arange(len(x)), np.empty(len(x))
    places[order] = rows - np.maximum.accumulate(rows * _starts(x[order], goes_on))
    return places


def passes_with_each(
    column: NDArray[Any], labels: Labels, x: Floats
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Count the passes that start with each value of a column: in all, and for each label."""
    firsts = places_in_pass(x, labels) == 0
    starts = [cells[firsts] for cells in [column, *labels]]
    return np.bincount(row_codes(starts[:1])), np.bincount(row_codes(starts))


def _in_order(labels: Labels, rows: int) -> tuple[Codes, NDArray[np.bool_]]:
    """Sort the rows by their labels, and say of each but the last whether the next has the same."""
    order = np.argsort(runs := _runs(labels, rows), kind="stable")
    return order, np.diff(runs[order]) == 0


def _runs(labels: Labels, rows: int) -> Codes:
    return row_codes(labels) if labels else np.zeros(rows, np.int8)


def _starts(x: Floats, goes_on: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where x is the step at which an episode ended, no two passes start at quite the same."""
    return np.append(True, ~goes_on | (x[1:] < x[:-1] / 4))
