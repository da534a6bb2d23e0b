"""What a log's rows are: the course of a training, a test's episodes, or an episode's steps."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._logs.log import UNNAMED, Axis, Series
from gae_core._logs.paths import name_of
from gae_core._logs.tables.columns import counts_each_step
from gae_core._logs.trainings.training import MOST_TESTS, Training

_FEWEST_EVIDENT = 10
_OF_A_TRAINING = {"train", "training", "learning", "curve", "curves", "progress"}
_OF_REPLAYS = {"demo", "demos", "traces", "trajectories", "replays", "inference", "playback"}


class Shape(NamedTuple):
    """A training's likeliest reward, in its best source, and its count of points in all of them."""

    training: Training
    reward: str
    series: Series
    points: int

    @property
    def is_told(self) -> bool:
        """Whether a tool or the file's name says that it follows a training."""
        file, log = self.training.lead.file, self.training.lead.log
        is_of_a_tool = file.folder is not None or log.is_by_episode
        return vocabulary.is_reward(self.reward) and (
            is_of_a_tool or not _OF_A_TRAINING.isdisjoint(vocabulary.words(name_of(file.path)))
        )

    @property
    def is_evident(self) -> bool:
        """Whether it is also long enough to be a curve."""
        return self.points >= _FEWEST_EVIDENT and self.is_told

    @property
    def is_in_steps(self) -> bool:
        """Whether it has a row for every step, and counts nothing else."""
        axes = list(self._counters.values())
        if len(axes) != 1 or axes[0].unit != "step" or len(self.series.y) < 2:
            return False
        return counts_each_step(axes[0].values)

    @property
    def is_replay(self) -> bool:
        """Whether it lies in a folder such as demos, and has a row for each step."""
        is_placed = not _OF_REPLAYS.isdisjoint(self.training.parts[1:-1])
        return is_placed and (self.is_in_steps or self._has_actions)

    @property
    def follows_no_training(self) -> bool:
        """Whether its rows have no x, or are the steps of single episodes."""
        if self.points > MOST_TESTS and any("loss" in n.lower() for n in self.training.metrics):
            return False
        is_summed = any(finding.code == "steps_summed" for finding in self.series.findings)
        if is_summed or self._counters.keys() <= {"row"}:
            return True
        restarts = ((np.diff(axis.values) < 0).any() for axis in self._counters.values())
        return self.is_in_steps and (self._has_actions or any(restarts))

    @property
    def episodes(self) -> float:
        """The count of its episodes if it has no other x, and otherwise infinity."""
        axes = list(self._counters.values())
        episodes = next((axis.values for axis in axes if axis.unit == "episode"), None)
        if episodes is None:
            return np.inf if axes else self.points
        # Where every episode has its row, steps are only the sum of their lengths.
        is_each = (np.diff(episodes) == 1).all() and episodes[0] <= 1 and "steps" in self._counters
        is_alone = is_each or all(axis.unit == "episode" for axis in axes)
        return float(np.fmax.reduce(episodes)) if is_alone else np.inf

    @property
    def counts_few_rows(self) -> bool:
        """Whether it is no longer than a test, and has no x that goes beyond its rows."""
        is_within = all(np.nanmax(x, initial=0) <= self.points for x, _ in self._counters.values())
        return self.points <= MOST_TESTS and is_within

    @property
    def _counters(self) -> dict[str, Axis]:
        return {name: axis for name, axis in self.series.axes.items() if axis.unit != "second"}

    @property
    def _has_actions(self) -> bool:
        return any(
            vocabulary.OF_A_STEP.intersection(vocabulary.words(n)) for n in self.training.metrics
        )


Shapes = Mapping[Training, Shape]


def shape_of(training: Training) -> Shape | None:
    """Return a training's shape, or None if it holds nothing that could be a reward."""
    reward = training.likeliest_reward or UNNAMED
    series = [holder.series for holder in training.metrics.get(reward, ())]
    points = sum(len(each.rows()) for each in series)
    return Shape(training, reward, series[0], points) if series else None
