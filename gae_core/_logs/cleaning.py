"""From points in the order they were logged to runs whose x only rises."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gae_core._logs.log import check_run_count
from gae_core._numbers import Floats, counted, position
from gae_core._remarks import Remarks

Indices = NDArray[np.intp]


def separate(
    x: Floats, file_starts: Sequence[int], stacked: bool, name: str, remarks: Remarks
) -> list[Indices]:
    """Return the points of each run in a log, without those that a resume replaced.

    >>> x = np.array([1.0, 2, 3, 4, 3, 4, 5, 1, 2])
    >>> [points.tolist() for points in separate(x, [], False, "a", Remarks())]
    [[0, 1, 4, 5, 6], [7, 8]]
    """
    back = np.flatnonzero(x[1:] < x[:-1]) + 1
    if _is_unordered(x, np.setdiff1d(back, file_starts)):
        remarks.add("rows_sorted", name)
        runs = [np.argsort(x, kind="stable")]
        if _may_be_measured(x, len(back)):
            remarks.add("rows_shuffled", name)
    else:
        repeats = [i for i in file_starts if 0 < i < len(x) and x[i] == x[i - 1]]
        bounds = [0, *sorted({*back.tolist(), *repeats}), len(x)]
        passes = _restarts(x, bounds, set(file_starts))
        runs = [_after_resumes(x, run, name, remarks) for run in passes]
        if len(runs) > 1 and stacked:
            remarks.add("runs_stacked", name, counted(len(runs), "run"))
    if stacked and len(runs) == 1 and (k := _rows_at_every_x(x[runs[0]])) > 1:
        check_run_count(k, name)
        remarks.add("rows_dealt", name)
        remarks.add("runs_stacked", name, counted(k, "run"))
        return [runs[0][i::k] for i in range(k)]
    return runs


def without_false_starts(
    x: Floats, runs: list[Indices], name: str, remarks: Remarks
) -> dict[int, Indices]:
    """Drop each pass that a later one went twice as far as, or an earlier one twenty times."""
    reach = np.array([x[run[-1]] for run in runs]) - min(0, *(x[run[0]] for run in runs))
    farthest_later = np.maximum.accumulate(reach[::-1])[::-1]
    kept = {i: run for i, run in enumerate(runs) if 2 * reach[i] > farthest_later[i]}
    kept[len(runs) - 1] = runs[-1]
    farthest, most = reach.max(), max(map(len, kept.values()))
    kept = {i: run for i, run in kept.items() if 20 * reach[i] >= farthest or 20 * len(run) >= most}
    if lost := sum(map(len, runs)) - sum(map(len, kept.values())):
        remarks.add("false_starts", name, counted(lost, "point"))
        if 5 * lost > len(kept[max(kept)]):
            remarks.add("long_false_starts", name)
    return kept


def _is_unordered(x: Floats, back: Indices) -> bool:
    """Tell shuffled or reversed rows from a few resumes, and from runs that follow each other."""
    inner = int((x[back] != x[0]).sum())
    if inner == len(x) - 1 > 1 or (inner > 2 and 5 * inner > len(x)):
        return True
    # Parallel environments report a little out of turn, again and again.
    if inner < 5 or 50 * inner <= len(x):
        return False
    is_each_new = 10 * len(np.unique(x)) > 9 * len(x)  # A resume logs the same x again.
    return bool((x[back - 1] - x[back]).max() <= (0.25 if is_each_new else 0.05) * np.ptp(x))


def _may_be_measured(x: Floats, falls: int) -> bool:
    """Say whether x goes up and down at random, and would not count evenly if it were sorted."""
    if not (0.3 < falls / (len(x) - 1) < 0.7 and np.abs(np.diff(x)).mean() > np.ptp(x) / 10):
        return False
    gaps = np.diff(np.unique(x))
    return bool(np.mean(gaps == np.median(gaps)) < 0.5)


def _restarts(x: Floats, bounds: list[int], file_starts: set[int]) -> list[list[slice]]:
    """Split the rising stretches wherever x returns to the run's start."""
    runs: list[list[slice]] = []
    for start, stop in itertools.pairwise(bounds):
        is_anew = start in file_starts and counts_from_zero(x[start:stop], x[start - 1])
        is_anew |= bool(runs) and _has_own_interval(x[start:stop], x[runs[-1][-1]])
        if runs and not is_anew and not _is_start(x[start:stop], x[runs[-1][0]], x[start - 1]):
            runs[-1].append(slice(start, stop))
        else:
            runs.append([slice(start, stop)])
            check_run_count(len(runs), "A log")
    return runs


def counts_from_zero(x: Floats, reached: float) -> bool:
    """Tell a new training's file, which may log at other intervals, from a resume's."""
    interval = np.median(np.diff(x[:10])) if len(x) > 1 else 0
    return bool(x[0] < reached and x[0] <= max(interval, 0.02 * reached))


def _has_own_interval(x: Floats, earlier: Floats) -> bool:
    """Say whether x goes k, 2k, 3k where it went by another k, unlike after a resume.

    The first few may be missing, since there is no reward until an episode has ended.
    """
    if len(x) < 3 or len(earlier) < 2:
        return False
    k = x[1] - x[0]
    return bool(x[2] - x[1] == k != earlier[-1] - earlier[-2] and x[0] in k * np.arange(1, 6))


def _is_start(stretch: Floats, first_stretch: Floats, reached: float) -> bool:
    x, start = stretch[0], first_stretch[0]
    if x <= start:
        return bool(reached > start)
    # Where x is the step at which an episode ended, no two runs start at quite the same one.
    is_logged = np.searchsorted(first_stretch, x, "right") > np.searchsorted(first_stretch, x)
    episode = np.median(np.diff(stretch[:10])) if len(stretch) >= 10 else 0
    is_near = x - start <= 0.02 * (reached - start) or 0 < x < min(3 * episode, reached)
    return bool(is_near and not is_logged)


def _after_resumes(x: Floats, stretches: list[slice], name: str, remarks: Remarks) -> Indices:
    kept, resumed_at = [], np.inf
    for stretch in reversed(stretches):
        count = int(np.searchsorted(x[stretch], resumed_at))
        kept.append(np.arange(stretch.start, stretch.start + count))
        resumed_at = min(resumed_at, x[stretch.start])
    points = np.concatenate(kept[::-1])
    if len(stretches) > 1:
        replaced = counted(stretches[-1].stop - stretches[0].start - len(points), "point")
        more = f" and {counted(len(stretches) - 2, 'more place')}" if len(stretches) > 2 else ""
        remarks.add("resumed", name, f"at {position(x[stretches[1].start])}{more}; {replaced}")
    return points


def _rows_at_every_x(x: Floats) -> int:
    counts = np.diff(_firsts(x), append=len(x))
    return int(counts[0]) if len(counts) > 1 and (counts == counts[0]).all() else 1


def _firsts(x: Floats) -> Indices:
    return np.flatnonzero(np.append(True, x[1:] != x[:-1]))


def averaged(x: Floats, y: Floats, name: str, remarks: Remarks) -> tuple[Floats, Floats]:
    """Average the values at equal x. Only where all of them are missing is the result.

    >>> averaged(np.array([1.0, 1, 2]), np.array([3.0, 5, 7]), "a", Remarks())[1].tolist()
    [4.0, 7.0]
    """
    firsts = _firsts(x)
    if len(firsts) == len(x):
        return x, y
    remarks.add("repeats_averaged", name, f"{len(x):,} values at {len(firsts):,} x")
    known = np.isfinite(y)
    sums, counts = (np.add.reduceat(v, firsts) for v in (np.where(known, y, 0), known * 1.0))
    return x[firsts], np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)


def continued(clock: Floats) -> Floats:
    """Carry a clock on where a resume set it back.

    >>> continued(np.array([1.0, 5, 2, 3])).tolist()
    [1.0, 5.0, 7.0, 8.0]
    """
    lost = np.where(clock[1:] < clock[:-1] / 2, clock[:-1], 0)
    return np.maximum.accumulate(clock + np.append(0, np.cumsum(lost)))
