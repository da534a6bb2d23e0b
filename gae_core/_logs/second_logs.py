"""Whether the numbers show a log in another format to be of a training that is already here."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gae_core._logs.history import logged_metric
from gae_core._logs.log import Series
from gae_core._logs.scales import is_distinctive
from gae_core._logs.trainings.training import Training
from gae_core._numbers import Floats
from gae_core._vocabulary import is_reward

MOST_COMPARED = 400
"""Every log is compared with every run, so among more trainings only the names decide."""

_WINDOW = 100  # The episodes in Stable-Baselines3's ep_rew_mean.
_MOST_REWARDS, _POINTS_JUDGED = 4, 200


class _Sample(NamedTuple):
    """Points from all along one reward of a run."""

    run: Training
    points: int
    x: Floats
    y: Floats
    tolerance: float


class KnownRewards:
    """The rewards of some runs, which are fetched only once a log is compared with them."""

    def __init__(self, runs: Sequence[Training]) -> None:
        self._runs = runs

    @functools.cached_property
    def _samples(self) -> list[_Sample]:
        samples = []
        for run in self._runs:
            for name in list(filter(is_reward, run.metrics))[:_MOST_REWARDS]:
                series = _series(run, name)
                if is_distinctive(y := series.y):
                    x = next((axis.values for axis in series.axes.values()), np.zeros(len(y)))
                    # Rounding is far below a hundredth of a step, and another training far above.
                    tolerance = float(np.abs(np.diff(y)).mean()) / 100
                    samples.append(_Sample(run, len(y), _thinned(x), _thinned(y), tolerance))
        return samples

    def run_of(self, training: Training, metric: str) -> Training | None:
        """Return the run that logs this reward too, or the running mean of these episodes."""
        mine = _series(training, metric)
        ends = mine.axes.get("steps") if training.lead.log.is_by_episode else None
        sums = np.append(0, np.cumsum(mine.y))
        for run, points, x, y, tolerance in self._samples:
            if ends:
                done = np.searchsorted(ends.values, x, "right").clip(1)
                values = (sums[done] - sums[(done - _WINDOW).clip(0)]) / done.clip(max=_WINDOW)
            elif len(mine.y) == points:
                values = _thinned(mine.y)
            else:
                continue
            if np.mean(np.abs(values - y) <= tolerance) > 0.95:
                return run
        return None


def _series(training: Training, metric: str) -> Series:
    found = logged_metric(training, metric, None)
    return found[0].series if found else Series(np.empty(0), {})


def _thinned(values: Floats) -> Floats:
    return values[:: len(values) // _POINTS_JUDGED + 1].copy()
