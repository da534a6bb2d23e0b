"""The chart of each task, and the groups and styles that every chart of a report shares."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial

import numpy as np

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.tasks import Task, axes, have_no_x
from gae_core._analyses.curves.words import AGGREGATES, band_name, caption
from gae_core._charts.colours import LIGHT, resembles
from gae_core._charts.curve_data import Axes, GroupCurves, Line, Palette, RunCurve, Style
from gae_core._finding import Finding
from gae_core._numbers import Floats, listed
from gae_core._report import Chart, Drawing, Look

ALL_DRAWN = 12
"""With more groups than this, curve charts open on the best few."""

PALE = "Pale lines mark where only some of a group's runs reach."

_TOP_FEW = 6
_EMA_LEVELS = (0.4, 0.1, 0.02)


def task_chart(task: Task) -> Chart:
    """Return the task's curves, with other smoothing levels for a static page to switch to."""
    levels = {"No smoothing": dataclasses.replace(task.settings, smoothing="none")}
    for alpha in _EMA_LEVELS:
        smoother = dataclasses.replace(task.settings, smoothing="ema", alpha=alpha)
        levels[f"EMA, alpha {alpha:g}"] = smoother
    names = drawn([task])
    groups = [group for group in task.groups if group.name in names]

    def draw_level(label: str, look: Look) -> Drawing:
        return _draw(task, [group.resmoothed(levels[label]) for group in groups], look)

    return Chart(
        f"curves:{task.name}" if task.name else "curves",
        task.titled("Reward curves"),
        " ".join([caption(groups, task.axes.x), *remarks([task], groups)]),
        partial(_draw, task, groups),
        brush=True,
        alternatives={
            label: partial(draw_level, label)
            for label, settings in levels.items()
            if settings != task.settings
        },
    )


def palette(task: Task) -> Palette:
    """Return the style of each of the report's groups, which is the same in every chart."""
    settings, names = task.settings, list(task.titles)
    # Where colours repeat, the groups that are drawn together get distinct ones.
    ranked = _best_first(task.peers or [task]) if len(names) > ALL_DRAWN else names
    places = {name: place for place, name in enumerate(ranked)}
    colours = dict(settings.group_colors)
    spare = (p for p in range(len(names), len(LIGHT.series)) if not resembles(p, colours.values()))
    for name in names if colours else ():
        if name not in colours and resembles(places[name], colours.values()):
            places[name] = next(spare, places[name])
    styles = (Style(n, task.labels[n], places[n], colours.get(n, "")) for n in names)
    printing = settings.legend, settings.font_size, settings.dashed_lines
    return Palette(tuple(styles), settings.hidden_groups, *printing)


def drawn(tasks: Sequence[Task]) -> set[str]:
    """Return the names of the groups that a chart of these tasks holds."""
    settings = tasks[0].settings
    names = {group.name for task in tasks for group in task.groups}
    most = settings.top_groups or (ALL_DRAWN if len(names) <= ALL_DRAWN else _TOP_FEW)
    if len(names) <= most:
        return names
    asked = {*settings.group_order, settings.focus, settings.reference}
    return {*_best_first(tasks)[:most], *(names & asked)}


def _best_first(tasks: Sequence[Task]) -> list[str]:
    """Order the report's groups by how many others each ranks above, over the tasks."""
    points: Counter[str] = Counter()
    for task in tasks:
        points.update({group.name: n for n, group in enumerate(reversed(task.ranked), start=1)})
    return sorted(tasks[0].labels, key=lambda name: -points[name])


def remarks(tasks: Sequence[Task], groups: Sequence[Group]) -> Iterator[str]:
    """Yield what a caption must add about the lines that are pale or absent."""
    if any(len(group.rest[0]) for group in groups):
        yield PALE
    count, total = len(drawn(tasks)), len({g.name for t in tasks for g in t.groups})
    if count < total:
        yield f"{count} of {total} groups are drawn: the best, and any that a setting names."
    settings = tasks[0].settings
    lost = [
        side
        for side, log in (("x", settings.log_x), ("y", settings.log_y))
        if log and any(((g.x if side == "x" else g.curve.centre) <= 0).any() for g in groups)
    ]
    if lost:
        yield f"The log scale leaves out the points whose {' or '.join(lost)} is 0 or less."


def unknown_names(task: Task) -> Iterator[Finding]:
    """Yield the names in the figure's settings that match nothing. A near miss is a warning."""
    settings, groups = task.settings, list(task.labels)
    names = {
        "display_names": dict(settings.display_names),
        "group_order": settings.group_order,
        "group_colors": dict(settings.group_colors),
        "hidden_groups": settings.hidden_groups,
    }
    for setting, given in names.items():
        known = groups + [peer.name for peer in task.peers if setting == "display_names"]
        if not (unknown := [name for name in given if name not in known]):
            continue
        message = f"The setting {setting} names {listed(unknown)}, which these runs do not have."
        meant = {name.casefold(): name for name in known if name not in given}
        meant |= {task.labels[name].casefold(): name for name in groups if name not in given}
        near = [
            m for name in unknown[:20] for m in get_close_matches(name.casefold(), meant, 1, 0.8)
        ]
        hint = f" Did you mean {meant[near[0]]}?" if near else ""
        yield Finding("unknown_name", "warning" if near else "info", message + hint)


def axis_titles(tasks: Sequence[Task]) -> Axes:
    """Return what the user calls x and y, or else what the logs do. Bare scores have no x."""
    runs, settings = [run for task in tasks for run in task.runs], tasks[0].settings
    measured = axes(runs)
    logged = "reward" if measured.y == "r" else measured.y  # As in Stable-Baselines3's monitors.
    return Axes(settings.x_label or measured.x * (not have_no_x(runs)), settings.y_label or logged)


def capitalized(title: str) -> str:
    """Return an axis title as the start of a sentence. A logged name keeps its spelling.

    >>> capitalized("episode return"), capitalized("rollout/ep_rew_mean"), capitalized("mAP")
    ('Episode return', 'rollout/ep_rew_mean', 'mAP')
    """
    word = title.partition(" ")[0]
    return title[0].upper() + title[1:] if word.isalpha() and word.islower() else title


def line(group: Group) -> Line:
    """Return the group's smoothed aggregate, with its band."""
    return Line(group.label, group.x, *group.curve[1:])


def rest(group: Group) -> Line:
    """Return how that line goes on with fewer runs."""
    x, curve = group.rest
    return Line(group.label, x, *curve[1:])


def reach(groups: Sequence[Group]) -> tuple[float, float]:
    """Return the range of the smoothed runs and of whiskers. A band does not stretch the y axis."""
    values = [run.cut(group.span).y for group in groups for run in group.smoothed]
    return with_whiskers(values, map(line, groups))


def with_whiskers(values: Sequence[Floats], lines: Iterable[Line]) -> tuple[float, float]:
    """Return the range of some values, and of the intervals of the lines that are one point."""
    ends = (end for each in lines if len(each.x) == 1 for end in (each.low, each.high))
    every = np.concatenate([[np.nan], *values, *ends])
    return float(np.fmin.reduce(every)), float(np.fmax.reduce(every))


def _draw(task: Task, groups: Sequence[Group], look: Look) -> Drawing:
    from gae_core._charts.task_curves import reward_curves

    curves = [
        GroupCurves(
            line(g),
            rest(g),
            g.rest[1].n,
            g.curve.n,
            g.raw,
            g.cumulative,
            _run_curves(g),
            reach([g]),
        )
        for g in groups
    ]
    return reward_curves(
        curves,
        palette(task),
        axis_titles([task]),
        task.settings,
        look,
        aggregate=AGGREGATES[task.settings.aggregate],
        band=band_name(groups),
    )


def _run_curves(group: Group) -> list[RunCurve]:
    curves = []
    for run, logged, smoothed, flags in zip(
        group.runs, group.series, group.smoothed, group.flags, strict=True
    ):
        # A run shorter than a bin has no aligned point.
        points = (smoothed if len(smoothed.known().x) else logged).cut(group.chosen)
        at = flags.diverged_at if flags.failure == "diverged" else flags.collapsed_at
        curves.append(RunCurve(run.name, points, (flags.failure or "").replace("_", " "), at))
    return curves
