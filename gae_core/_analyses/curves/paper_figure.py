"""The figure for a paper: which panels it has, and what its caption says."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import numpy as np

from gae_core._analyses.curves import figures
from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.scores import Scores
from gae_core._analyses.curves.tasks import Task, are_scores, axes
from gae_core._analyses.curves.words import AGGREGATES, band_name, caption, percent, smoothing_name
from gae_core._charts.curve_data import Line, Panel
from gae_core._curves import aggregates
from gae_core._curves.series import present
from gae_core._errors import InputError
from gae_core._numbers import counted, listed
from gae_core._report import Chart, Drawing, Look
from gae_core._settings.reference_scores import described

_FEWEST_SUMMED = 3
_CHECKPOINTS = 41


def paper_figure(scores: Scores) -> Chart:
    """Return the chosen tasks as panels under one legend, after their aggregate."""
    settings, tasks = scores.settings, _chosen(scores.tasks, scores.settings.panels)
    names = figures.drawn(tasks) - set(settings.hidden_groups)
    by_task = {task: [g for g in task.groups if g.name in names] for task in tasks}
    groups = [group for task in tasks for group in by_task[task]]
    summary = _summary(scores, names) if len(tasks) >= _FEWEST_SUMMED else None
    rests = [*map(figures.rest, groups), *(summary[0].rests if summary else ())]
    pale = any(len(rest.x) for rest in rests)

    def draw(look: Look) -> Drawing:
        from gae_core._charts.grid import grid

        panels = [
            Panel(
                task.label,
                [figures.line(group) for group in shown],
                [figures.rest(group) for group in shown],
                figures.reach(shown),
            )
            for task, shown in by_task.items()
        ]
        panels = [summary[0], *panels] if summary else panels
        note = " ".join(_note(groups, pale)) if settings.figure_note else ""
        return grid(
            panels, figures.palette(tasks[0]), figures.axis_titles(tasks), settings, look, note
        )

    y = figures.axis_titles(tasks).y
    where = f" on {tasks[0].label if len(tasks) == 1 else counted(len(tasks), 'task')}"
    runs = [run for task in tasks for run in task.runs]
    when = "" if are_scores(runs) else " during training"
    sentences = [f"{figures.capitalized(y)}{when}{where * bool(tasks[0].label)}."]
    sentences += [caption(groups, axes(runs).x)]
    sentences += [*summary[1:]] if summary else []
    sentences += dict.fromkeys([*[figures.PALE] * pale, *figures.remarks(tasks, groups)])
    if hidden := [label for n, label in tasks[0].labels.items() if n in settings.hidden_groups]:
        sentences.append(f"Not drawn: {listed(hidden)}.")
    if settings.baseline is not None:
        sentences.append(f"The thin horizontal line is the baseline, {settings.baseline:g}.")
    return Chart("figure", "Reward curves", " ".join(sentences), draw)


def _chosen(tasks: Sequence[Task], patterns: Sequence[str]) -> list[Task]:
    chosen: list[Task] = []
    for pattern in patterns:
        found = [task for task in tasks if pattern in (task.name, task.label)]
        if not (found := found or [task for task in tasks if fnmatchcase(task.name, pattern)]):
            names = listed([task.name or "(no task)" for task in tasks], 8)
            raise InputError(f'No task matches "{pattern}". The tasks are {names}.', "panels")
        chosen += found
    return list(dict.fromkeys(chosen or tasks))


def _summary(scores: Scores, names: set[str]) -> tuple[Panel, str] | None:
    """Return the panel of the aggregate across tasks, and the caption's sentence on it."""
    statistic, labels = scores.settings.aggregate_panel, scores.tasks[0].labels
    if statistic == "none":
        return None
    # A group that lacks a task would be drawn over other tasks than the rest.
    ranked = names & set(scores.ranked)
    if not (curves := [line for line in scores.curves(statistic) if line.group in ranked]):
        return None
    tasks = list(scores.groups[curves[0].group])
    scales = {scores.scales[task] for task in tasks}
    # Where all tasks have one scale, the aggregate can stay in their unit and share their axis.
    (low, high), alike = next(iter(scales)), len(scales) == 1
    low, high = (low, high) if alike else (0, 1)

    def drawn(curve: Line) -> Line:
        y, *band = (low + (high - low) * values for values in curve[2:])
        return Line(labels[curve.group], curve.x, y, *band[:: 1 if high > low else -1])

    lines = list(map(drawn, curves))
    rests = [drawn(_beyond(curve, scores, statistic)) for curve in curves]
    name, count = AGGREGATES[statistic], counted(len(tasks), "task")
    title = f"{name[0].upper()}{name[1:]}, {count}" if alike else f"Normalized {name}, {count}"
    by = described(scores.settings.reference_scores) if scores.references else "each task's range"
    sentence = f"The first panel is the {name} of the runs of {count}"
    if any(np.isfinite(line.low).any() for line in lines):
        sentence += f", with {percent(scores.settings.confidence)} intervals"
    if not alike:
        turned = any(task.meaning.sign < 0 for task in tasks)
        sentence += f", normalized by {by}{' so that higher is better' * turned}"
    if absent := [labels[n] for n in labels if n in names - {curve.group for curve in curves}]:
        sentence += f"; it leaves out {listed(absent)}, for lack of results on all of them"
    reach = figures.with_whiskers([], lines)
    return Panel(title, lines, rests, reach, summary=True, normalized=not alike), f"{sentence}."


def _beyond(curve: Line, scores: Scores, statistic: str) -> Line:
    """Return the aggregate before and after the curve, as far as every task still has a run."""
    groups = scores.groups[curve.group]
    spans = [[run.cut(g.chosen).known().span for run in g.smoothed] for g in groups.values()]
    start = max(min(span.start for span in task if not span.empty) for task in spans)
    end = min(max(span.end for span in task if not span.empty) for task in spans)
    grid = np.linspace(start, end, _CHECKPOINTS)
    margin = (end - start) / _CHECKPOINTS
    before, after = grid[grid < curve.x[0] - margin], grid[grid > curve.x[-1] + margin]
    # Each part joins the curve. The middle of the curve has no value, which keeps them apart.
    parts = [*before, *curve.x[:1][: len(before)]], [*curve.x[-1:][: len(after)], *after]
    x = np.array([*parts[0], *[curve.x.mean()] * all(parts), *parts[1]])
    rewards = {
        task: np.array([np.interp(x, *run, left=np.nan, right=np.nan) for run in group.smoothed])
        for task, group in groups.items()
    }
    y = np.full(len(x), np.nan)
    for i in range(len(x)):
        column = [scores.scales[t].scores(present(runs[:, i])) for t, runs in rewards.items()]
        if all(map(len, column)) and not curve.x[0] < x[i] < curve.x[-1]:
            y[i] = getattr(aggregates, statistic)([runs[:, None] for runs in column]).value[0]
    return Line(curve.group, x, y, *np.full((2, len(x)), np.nan))


def _note(groups: Sequence[Group], pale: bool) -> Iterator[str]:
    if not (groups := [group for group in groups if len(group.x)]):
        return
    single = all(len(group.runs) == 1 for group in groups)
    kind = "one run each" if single else f"{AGGREGATES[groups[0].settings.aggregate]} of runs"
    are_dots = are_scores(run for group in groups for run in group.runs)
    yield f"Dots: {kind}." if are_dots else f"Lines: {kind}, {smoothing_name(groups)}."
    if band := band_name(groups):
        yield f"{'Whiskers' if are_dots else 'Bands'}: {band}."
    if pale:
        yield "Pale lines: fewer runs."
