"""Runs that an average would hide. These are flags, not tests."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from gae_core._curves.series import Series, first_streak, present
from gae_core._curves.smoothing import sma

Failure = Literal["diverged", "did_not_learn", "collapsed"]
_BLOW_UP = 1_000


class Flags(NamedTuple):
    """What went wrong in one run, if anything."""

    diverged_at: float = np.nan
    did_not_learn: bool = False
    collapsed_at: float = np.nan

    @property
    def failure(self) -> Failure | None:
        """The gravest flag."""
        if not np.isnan(self.diverged_at):
            return "diverged"
        if self.did_not_learn:
            return "did_not_learn"
        return None if np.isnan(self.collapsed_at) else "collapsed"


def flag(runs: Sequence[Series]) -> list[Flags]:
    """Flag the runs of one group, each of which has at least one value."""
    diverged = np.array([_divergence(run) for run in runs])
    extents, collapses = np.array([_extent_and_collapse(run) for run in runs]).reshape(-1, 2).T
    # The mean of the runs' ranges: their maximum would let one lucky seed condemn the rest.
    sound = extents[np.isnan(diverged)]
    idle = extents < (sound.mean() / 4 if len(sound) else 0)
    return [
        Flags(float(diverged[i]), bool(idle[i]), np.nan if idle[i] else float(collapses[i]))
        for i in range(len(runs))
    ]


def _divergence(run: Series) -> float:
    """Return the x from which a run is, to its end, missing or far below all it began with."""
    x, y = run
    if y[-1] >= 0:
        return np.nan
    early = np.abs(present(y[: len(y) // 2])).max(initial=0)
    sound = np.flatnonzero(y >= (-_BLOW_UP * early if early else -np.inf))
    lost = x[sound[-1] + 1 :]
    return float(lost[0]) if len(lost) >= 2 else np.nan


def _extent_and_collapse(run: Series) -> tuple[float, float]:
    """Return the range of a run's trailing mean, and the x at which it fell far and stayed."""
    x, y = run.known()
    window, hold = max(3, len(y) // 20), max(3, len(y) // 50)
    trailing = sma(y, window)
    extent = float(np.ptp(trailing))
    drop = np.maximum.accumulate(trailing) - trailing
    if np.count_nonzero(drop > extent / 2) < hold:
        return extent, np.nan
    jitter = np.sqrt(np.mean(np.diff(y) ** 2))
    wander = 1.4826 * np.median(np.abs(y[window:] - y[:-window]))
    onset = first_streak(drop > max(extent / 2, 3 * max(jitter, wander) / np.sqrt(2)), hold)
    return extent, np.nan if onset is None else float(x[onset])
