"""The chart of each task, and the figure and table for a paper."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.tasks import Task, axes
from gae_core._analyses.curves.words import AGGREGATES, band_name, between, caption, percent
from gae_core._charts.curve_data import MOST_GROUPS, Axes, GroupCurves, Line, Palette, RunCurve
from gae_core._numbers import MISSING, position, shown
from gae_core._report import Chart, Draw, Drawing, Look, Table
from gae_core._settings.curves import CurveSettings

_EMA_LEVELS = (0.4, 0.1, 0.02)


def task_chart(task: Task, index: int) -> Chart:
    """Return the task's curves, with other smoothing levels for a static page to switch to."""
    levels = {"No smoothing": dataclasses.replace(task.settings, smoothing="none")}
    for alpha in _EMA_LEVELS:
        smoother = dataclasses.replace(task.settings, smoothing="ema", alpha=alpha)
        levels[f"EMA, alpha {alpha:g}"] = smoother
    alternatives: dict[str, Draw] = {
        # A Task made at each drawing holds its smoothed runs no longer than that.
        label: partial(_draw_task, partial(Task, task.runs, task.label, task.labels, settings))
        for label, settings in levels.items()
        if settings != task.settings
    }
    return Chart(
        f"curves-{index}",
        task.titled("Reward curves"),
        caption(_drawn(task), task.axes.x) + _left_out([task]),
        partial(_draw_task, lambda: task),
        brush=True,
        alternatives=alternatives,
    )


def paper_figure(tasks: Sequence[Task]) -> Chart:
    """Return every task as a panel, under one legend."""
    measured = axes([run for task in tasks for run in task.runs])
    titles = _titles(measured, tasks[0].settings)

    def draw(look: Look) -> Drawing:
        from gae_core._charts.lines import panels

        lines = {task.label: [_line(group) for group in _drawn(task)] for task in tasks}
        return panels(lines, palette(tasks[0]), titles, tasks[0].settings.baseline, look)

    text = caption([group for task in tasks for group in _drawn(task)], measured.x)
    if (baseline := tasks[0].settings.baseline) is not None:
        text += f" The thin horizontal line is the baseline, {baseline:g}."
    return Chart("figure", "Reward curves", text + _left_out(tasks), draw)


def paper_table(tasks: Sequence[Task]) -> Table:
    """Return the final reward of each task and group, ready to print."""
    settings = tasks[0].settings
    level = percent(settings.confidence)

    def row(task: Task, group: Group) -> dict[str, str]:
        final, low, high = (shown(value, settings.decimals) for value in group.final)
        best, _, spread = (shown(value, settings.decimals) for value in group.best)
        return {
            "Task": task.label,
            "Group": group.label,
            "Runs": str(group.final_runs),
            "Final": final,
            f"{level} CI": MISSING if np.isnan(group.final.low) else f"[{low}, {high}]",
            "Best ± SD": f"{best} ± {spread}" if len(group.runs) > 1 and best != MISSING else best,
        }

    table = pd.DataFrame([row(task, group) for task in tasks for group in task.groups])
    measured = axes([run for task in tasks for run in task.runs])
    metric = _titles(measured, settings).y
    ends = between(g.span.end for task in tasks for g in task.groups if not g.span.empty)
    window = "the last tenth of the range"
    if settings.final_window is not None:
        window = f"a window of {position(settings.final_window)}"
        ends = ends if settings.end is None else position(settings.end)
    title = (
        f"Final {metric}: the mean over runs, with its {level} Student's t interval, of each "
        f"run's mean over {window} (ending at {measured.x} {ends or MISSING}). Best is the peak of "
        f"the unsmoothed {AGGREGATES[settings.aggregate]} curve, which is optimistic, with the "
        "standard deviation of the runs there."
    )
    return Table("", title, table if tasks[0].label else table.drop(columns="Task"))


def palette(task: Task) -> Palette:
    """Return the order of the report's groups, which gives each its colour in every chart."""
    return tuple(task.labels.values())


def _titles(measured: Axes, settings: CurveSettings) -> Axes:
    return Axes(settings.x_label or measured.x, settings.y_label or measured.y)


def _drawn(task: Task) -> list[Group]:
    chosen = list(dict.fromkeys([task.focus, *task.ranked]))[:MOST_GROUPS]
    return [group for group in task.groups if group in chosen]


def _left_out(tasks: Sequence[Task]) -> str:
    if all(len(task.groups) <= MOST_GROUPS for task in tasks):
        return ""
    return f" Only {MOST_GROUPS} groups are drawn, highest first; the tables hold all."


def _line(group: Group) -> Line:
    return Line(group.label, group.x, *group.curve[1:])


def _draw_task(make_task: Callable[[], Task], look: Look) -> Drawing:
    from gae_core._charts.curves import reward_curves

    task = make_task()
    groups = _drawn(task)
    curves = [GroupCurves(_line(g), g.curve.n, g.raw, g.cumulative, _run_curves(g)) for g in groups]
    return reward_curves(
        curves,
        palette(task),
        _titles(task.axes, task.settings),
        look,
        aggregate=AGGREGATES[task.settings.aggregate],
        band=band_name(groups),
        baseline=task.settings.baseline,
    )


def _run_curves(group: Group) -> list[RunCurve]:
    curves = []
    for run, own, smoothed, flags in zip(
        group.runs, group.series, group.smoothed, group.flags, strict=True
    ):
        # A run shorter than a bin has no aligned point.
        line = smoothed if len(smoothed.known().x) else own
        line = line.cut(group.chosen)
        at = flags.diverged_at if flags.failure == "diverged" else flags.collapsed_at
        failure = (flags.failure or "").replace("_", " ")
        curves.append(RunCurve(run.name, line, failure, at))
    return curves
