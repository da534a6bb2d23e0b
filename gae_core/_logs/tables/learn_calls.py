"""Stable-Baselines3's count of steps, which by default starts again at every call of learn()."""

from collections.abc import Mapping

import numpy as np

from gae_core._finding import Finding
from gae_core._numbers import Floats

_STEPS, _UPDATES = "time/total_timesteps", "train/n_updates"

_MANY_CALLS = 20
CONTINUED = Finding(
    "steps_continued",
    "warning",
    "The steps start again while the updates count on, as when learn() is called repeatedly. "
    "That was read as one run, whose x lacks any steps after each call's last row.",
)


def steps_of_all_calls(numbers: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return the column of steps counted on, if one model was trained by several calls.

    A new model or an earlier checkpoint would set the number of updates back too.

    >>> steps_of_all_calls({_STEPS: np.array([5.0, 9, 5, 9]), _UPDATES: np.arange(4.0)})[_STEPS]
    array([ 5.,  9., 14., 18.])
    """
    if _STEPS not in numbers or _UPDATES not in numbers:
        return {}
    steps, updates = numbers[_STEPS], numbers[_UPDATES][np.isfinite(numbers[_UPDATES])]
    rows = np.flatnonzero(np.isfinite(steps))
    moves = np.diff(steps[rows])
    back = moves < 0 if moves.any() else moves == 0  # Each call may log a single row.
    if not back.any() or not _count_on(updates, int(back.sum())):
        return {}
    earlier = np.zeros(len(steps))
    earlier[rows[1:]] = np.cumsum(np.where(back, steps[rows[:-1]], 0))
    return {_STEPS: steps + earlier}


def _count_on(updates: Floats, restarts: int) -> bool:
    """Over many calls, models that take turns may share a log, and each counts for itself."""
    if not len(updates) or not np.ptp(updates):
        return False
    tenth = len(updates) // 10 + 1
    takes_turns = restarts >= _MANY_CALLS and updates[-tenth:].min() > updates[:tenth].max()
    return bool(takes_turns or (np.diff(updates) >= 0).all())
