"""Runs that an average would hide. These are flags, not tests. Higher is better throughout."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from gae_core._curves.series import Series, first_streak, present
from gae_core._curves.smoothing import sma
from gae_core._numbers import Floats

Failure = Literal["diverged", "did_not_learn", "collapsed"]
_BLOW_UP = 1_000
_FEWEST_VALUES = 4
_FEWEST_TO_SHOW_CHANGE = 8


class Flags(NamedTuple):
    """What went wrong in one run, if anything.

    Attributes:
        collapsed_at: Where the run had lost half of its range.
        fell_from: The last x before that at which it was still near its peak.
        recovered: It collapsed, but ends with over three quarters of its rise.
        constant: The value never changes, and is not known to be the best.
        got_worse: It ends far below its start, without having collapsed from a rise.
        unjudged: It had its chance, but the task has no real yardstick to judge it by.
        progress: Where it ends on the task's yardstick, from 0 to 1; NaN without a real one.
    """

    diverged_at: float = np.nan
    did_not_learn: bool = False
    collapsed_at: float = np.nan
    fell_from: float = np.nan
    recovered: bool = False
    constant: bool = False
    got_worse: bool = False
    unjudged: bool = False
    progress: float = np.nan

    @property
    def failure(self) -> Failure | None:
        """The gravest flag."""
        if not np.isnan(self.diverged_at):
            return "diverged"
        if self.did_not_learn:
            return "did_not_learn"
        return None if np.isnan(self.collapsed_at) else "collapsed"


class _Course(NamedTuple):
    """A run's means over full trailing windows, and the noise of one value.

    Attributes:
        trailing: All its trailing means, if they are ever far below their peak for long.
    """

    first: float
    peak: float
    last: float
    noise: float
    trailing: Floats | None


class _Yardstick(NamedTuple):
    """A task's poor and good level. It is `real` if it shows learning and not just wobble."""

    low: float
    high: float
    real: bool

    @property
    def length(self) -> float:
        return self.high - self.low


def flag(
    groups: Sequence[Sequence[Series]],
    finished: Sequence[Sequence[bool]],
    reference: tuple[float, float] | None = None,
    ceiling: float = np.inf,
) -> list[list[Flags]]:
    """Flag the runs of one task, by group. Each run has at least one value.

    Args:
        finished: Whether each run has had its chance to learn.
        reference: A poor and a good score, in place of those that the runs show.
        ceiling: The best value possible.
    """
    courses = [[_course(run) for run in runs] for runs in groups]
    known = [found for group in courses if (found := [c for c in group if c])]
    if not known:
        return [[Flags(_divergence(run)) for run in runs] for runs in groups]
    firsts = [course.first for group in known for course in group]
    low, high = min(firsts), max(float(np.median([c.peak for c in group])) for group in known)
    seen = _Yardstick(low, high, high - low > max(abs(high), abs(low)) / 4)
    stick = _Yardstick(*reference, real=True) if reference else seen
    best = min(ceiling, stick.high if stick.real else np.inf)
    usual_start = float(np.median(firsts))

    def flags(run: Series, course: _Course | None, done: bool) -> Flags:
        if course is None:
            return Flags(_divergence(run))
        first, peak, last, noise, trailing = course
        stuck = stick.real and peak < stick.low + stick.length / 10 and last - first <= 4 * noise
        onset = fell_from = np.nan
        if trailing is not None:
            start = min(first, usual_start)
            onset, fell_from = _collapse(run.known(), trailing, start, noise, seen.length)
        far = seen.length / 5 if seen.real else max(abs(first), abs(last)) / 4
        could_improve = done and len(run.known().x) >= _FEWEST_TO_SHOW_CHANGE and first < best
        return Flags(
            _divergence(run),
            did_not_learn=done and stuck,
            collapsed_at=onset,
            fell_from=fell_from,
            recovered=not np.isnan(onset) and peak - last < (peak - min(first, usual_start)) / 4,
            constant=could_improve and noise == 0,
            unjudged=could_improve and noise > 0 and not stick.real,
            got_worse=bool(np.isnan(onset)) and first - last > max(far, 4 * noise),
            progress=(last - stick.low) / stick.length if done and stick.real else np.nan,
        )

    return [
        [flags(*run) for run in zip(*group, strict=True)]
        for group in zip(groups, courses, finished, strict=True)
    ]


def _window(y: Floats) -> int:
    return max(3, len(y) // 20)


def _hold(y: Floats) -> int:
    return max(3, len(y) // 50)


def _course(run: Series) -> _Course | None:
    y = present(run.y)
    if len(y) < _FEWEST_VALUES:
        return None
    trailing, steps = sma(y, _window(y)), np.diff(y)
    means, drop = trailing[_window(y) - 1 :], np.maximum.accumulate(trailing) - trailing
    falls = np.count_nonzero(drop > np.ptp(trailing) / 2) >= _hold(y)
    noise = np.sqrt(np.einsum("i,i", steps, steps) / len(steps) / 2)
    first, peak, last = map(float, (means[0], means.max(), means[-1]))
    return _Course(first, peak, last, float(noise), trailing if falls else None)


def _divergence(run: Series) -> float:
    """Return the x from which a run is, to its end, missing or far below all it began with."""
    x, y = run
    if y[-1] >= 0:
        return np.nan
    early = np.abs(present(y[: len(y) // 2])).max(initial=0)
    sound = np.flatnonzero(y >= (-_BLOW_UP * early if early else -np.inf))
    lost = x[sound[-1] + 1 :]
    return float(lost[0]) if len(lost) >= 2 else np.nan


def _collapse(
    run: Series, trailing: Floats, start: float, jitter: float, scale: float
) -> tuple[float, float]:
    """Return where a run that rose from `start` fell far and stayed, and where the fall began."""
    x, y = run
    window, hold = _window(y), _hold(y)
    peak, extent = np.maximum.accumulate(trailing), float(np.ptp(trailing))
    drop = peak - trailing
    wander = 1.4826 * np.median(np.abs(y[window:] - y[:-window])) / np.sqrt(2)
    noise = max(jitter, wander)
    # A rise within the first window is hidden in that window's mean.
    start = min(start, y[0] + 3 * jitter)
    # A mean over less than a window is too noisy to show a rise.
    rise = (
        np.maximum.accumulate(np.where(np.arange(len(y)) < window - 1, -np.inf, trailing)) - start
    )
    size = np.maximum(np.abs(peak), abs(start))
    large = rise > np.maximum(size / 4, scale / 10)
    clear = rise > np.maximum(size / 20, max(scale / 5, 4 * noise))
    onset = first_streak((drop > max(extent / 2, 3 * noise)) & (large | clear), hold)
    if onset is None:
        return np.nan, np.nan
    return float(x[onset]), float(x[np.flatnonzero(drop[:onset] <= drop[onset] / 10)[-1]])
