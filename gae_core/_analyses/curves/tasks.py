"""Runs sorted into tasks and groups, in the order in which they first appear."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from gae_core._analyses.curves.groups import Group
from gae_core._charts.curve_data import Axes
from gae_core._finding import Finding, Level
from gae_core._run import Run
from gae_core._settings.curves import CurveSettings

MOST_PAIRED = 20
"""With more groups than this, each is compared with one only."""


class Task:
    """The groups that ran on one task.

    Attributes:
        label: The name; empty only where the one task has none.
        labels: The label of every group in the report, by name. Its order gives the colours.
    """

    def __init__(
        self,
        runs: Sequence[Run],
        label: str,
        labels: dict[str, str],
        settings: CurveSettings,
    ) -> None:
        self.name, self.label = runs[0].task, label
        self.runs, self.labels, self.settings = runs, labels, settings

    @cached_property
    def groups(self) -> list[Group]:
        members: dict[str, list[Run]] = {name: [] for name in self.labels}
        for run in self.runs:
            members[run.group].append(run)
        return [
            Group(name, self.labels[name], runs, self.settings)
            for name, runs in members.items()
            if runs
        ]

    @cached_property
    def ranked(self) -> list[Group]:
        """The groups from the highest final reward down."""
        return sorted(self.groups, key=lambda group: np.nan_to_num(-group.final.value, nan=np.inf))

    @cached_property
    def focus(self) -> Group:
        """The group that the cards describe."""
        return next((g for g in self.groups if g.name == self.settings.focus), self.ranked[0])

    @property
    def axes(self) -> Axes:
        return axes(self.runs)

    def titled(self, text: str) -> str:
        """Put the task's name, if it has one, before a title or message."""
        return f"{self.label}: {text}" if self.label else text

    def finding(self, code: str, level: Level, message: str) -> Finding:
        return Finding(code, level, self.titled(message))

    def run_label(self, run: Run) -> str:
        """Name a run, with its group wherever the name alone could be another's."""
        plain = len(self.groups) == 1 or run.group in run.name
        return run.name if plain else f"{run.name} of {run.group}"


def split(runs: Sequence[Run], settings: CurveSettings) -> list[Task]:
    """Return the runs by task."""
    names = dict.fromkeys(run.group for run in runs)
    labels = {name: name or ("(no group)" if len(names) > 1 else "All runs") for name in names}
    tasks: dict[str, list[Run]] = {}
    for run in runs:
        tasks.setdefault(run.task, []).append(run)
    unnamed = "(no task)" if len(tasks) > 1 else ""
    return [Task(members, name or unnamed, labels, settings) for name, members in tasks.items()]


def axes(runs: Sequence[Run]) -> Axes:
    """Return what the runs' x and y measure."""
    units, metrics = dict.fromkeys(r.x_unit for r in runs), dict.fromkeys(r.metric for r in runs)
    return Axes(" / ".join(list(units)[:3]), " / ".join(list(metrics)[:3]))


def pairs(names: Sequence[str], reference: str | None) -> list[tuple[str, str]]:
    """Return the groups to compare: each with the reference if it is there, or else all pairs."""
    if reference is None or reference not in names:
        if len(names) <= MOST_PAIRED:
            return list(combinations(names, 2))
        reference = names[0]
    return [(name, reference) for name in names if name != reference]
