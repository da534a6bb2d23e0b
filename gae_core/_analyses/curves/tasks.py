"""Runs sorted into tasks and groups, in the order in which they first appear."""

import dataclasses
import weakref
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.meaning import Meaning, meaning
from gae_core._analyses.curves.members import Lengths, Members, flags
from gae_core._analyses.curves.ranking import Ranking
from gae_core._charts.curve_data import Axes
from gae_core._curves.failures import Flags
from gae_core._finding import Finding, Level
from gae_core._run import Run
from gae_core._settings.curves import CurveSettings
from gae_core._settings.figure import displayed


class Task:
    """The groups that ran on one task.

    Attributes:
        label: The name to display; empty only where the one task has none.
        labels: The label of every group in the report, by name. Its order gives the colours.
        asked: The report's settings.
        settings: The same, without a range that belongs to another task or unit.
    """

    def __init__(
        self,
        runs: Sequence[Run],
        label: str,
        labels: dict[str, str],
        settings: CurveSettings,
    ) -> None:
        self.name, self.label = runs[0].task, label
        self.runs, self.labels = runs, labels
        self.asked = self.settings = settings
        self._peers = [weakref.ref(self)]
        elsewhere = settings.range_task not in (None, self.name)
        if elsewhere or any(settings.range_unit not in (None, run.x_unit) for run in runs):
            self.settings = dataclasses.replace(settings, start=None, end=None)

    @property
    def peers(self) -> list["Task"]:
        """Every task of the report. They are held weakly, so that a dropped report goes at once."""
        return [task for peer in self._peers if (task := peer())]

    @property
    def title(self) -> str:
        """What a table calls the task."""
        return self.label if self.name else ""

    @property
    def titles(self) -> dict[str, str]:
        """What a table calls each group of the report, in the order to display them."""
        first = [name for name in self.settings.group_order if name in self.labels]
        return {name: self.labels[name] if name else "" for name in (*first, *self.labels)}

    @cached_property
    def meaning(self) -> Meaning:
        return meaning(self.runs, self.settings)

    @cached_property
    def groups(self) -> list[Group]:
        by_name: dict[str, list[Run]] = {name: [] for name in self.titles}
        for run in self.runs:
            by_name[run.group].append(run)
        lengths = Lengths.of(list(by_name.values()))
        members = {
            name: Members(runs, lengths, self.settings) for name, runs in by_name.items() if runs
        }
        # Groups do not refer to their task, so that dropping it frees their arrays at once.
        judged = cache(partial(flags, list(members.values()), self.meaning))

        def flags_of(place: int) -> list[Flags]:
            return judged()[place]

        return [
            Group(name, self.labels[name], runs, self.settings, self.meaning, partial(flags_of, i))
            for i, (name, runs) in enumerate(members.items())
        ]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.groups, list(self.labels))

    @property
    def ranked(self) -> list[Group]:
        """The groups from the best down."""
        return [standing.group for standing in self.ranking.standings]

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
        """Return a finding that names its task, if the report has several."""
        return Finding(code, level, self.titled(message) if len(self._peers) > 1 else message)

    def run_label(self, run: Run) -> str:
        """Name a run, with its group wherever the name alone could be another's."""
        plain = len(self.groups) == 1 or self.labels[run.group] in run.name or not run.group
        return run.name if plain else f"{run.name} of {self.labels[run.group]}"


def split(runs: Sequence[Run], settings: CurveSettings) -> list[Task]:
    """Return the runs by task."""
    names = dict.fromkeys(run.group for run in runs)
    labels = {name: name or ("(no group)" if len(names) > 1 else "All runs") for name in names}
    tasks: dict[str, list[Run]] = {}
    for run in runs:
        tasks.setdefault(run.task, []).append(run)
    unnamed = "(no task)" if len(tasks) > 1 else ""
    shown = displayed({n: n or unnamed for n in tasks}, settings, title_case=settings.title_case)
    labels = displayed(labels, settings)
    found = [Task(members, shown[name], labels, settings) for name, members in tasks.items()]
    peers = [weakref.ref(task) for task in found]
    for task in found:
        task._peers = peers
    return found


def are_scores(runs: Iterable[Run]) -> bool:
    """Say whether each run is one value, and so no curve."""
    return all(len(run.x) == 1 for run in runs)


def have_no_x(runs: Iterable[Run]) -> bool:
    """Say whether each run is one value, which was only numbered."""
    return all(len(run.x) == 1 == run.x[0] and run.x_unit == "episode" for run in runs)


def axes(runs: Sequence[Run]) -> Axes:
    """Return what the runs' x and y measure."""
    units, metrics = dict.fromkeys(r.x_unit for r in runs), dict.fromkeys(r.metric for r in runs)
    return Axes(" / ".join(list(units)[:3]), " / ".join(list(metrics)[:3]))
