"""What a reader of one task's curves should know: one finding per kind."""

from collections.abc import Iterator, Sequence

import numpy as np

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.tasks import Task
from gae_core._analyses.curves.words import percent
from gae_core._curves.alignment import shared_span, whole_span
from gae_core._curves.bands import median_level
from gae_core._finding import Finding, Level
from gae_core._numbers import LARGEST_VALUE, counted, listed, position

_Remark = tuple[str, Level, Sequence[object], str]
"""A code, a level, the cases if there are any, and a message with {} where they are listed."""

_MUCH_CUT = 0.1


def task_findings(task: Task) -> Iterator[Finding]:
    """Yield what was left out, cut, resampled or flagged."""
    for remarks in _failures, _unusable, _ranges, _resampling, _bands, _values:
        for code, level, cases, message in remarks(task):
            if cases:
                yield task.finding(code, level, message.format(listed(cases)))


def _failures(task: Task) -> Iterator[_Remark]:
    unit = task.axes.x
    runs = [
        (task.run_label(run), flags)
        for group in task.groups
        for run, flags in zip(group.runs, group.flags, strict=True)
    ]
    yield (
        "diverged",
        "warning",
        [
            f"{n} (from {unit} {position(f.diverged_at)})"
            for n, f in runs
            if f.failure == "diverged"
        ],
        "{} diverged. Such a run ends in missing or exploding values.",
    )
    yield (
        "collapsed",
        "warning",
        [
            f"{n} (at {unit} {position(f.collapsed_at)})"
            for n, f in runs
            if f.failure == "collapsed"
        ],
        "{} collapsed. Such a run loses over half of its range, which an average can hide.",
    )
    yield (
        "did_not_learn",
        "warning",
        [name for name, flags in runs if flags.failure == "did_not_learn"],
        "{} did not learn. Such a run moves under a quarter as far as its group's average run.",
    )


def _unusable(task: Task) -> Iterator[_Remark]:
    groups = task.groups
    yield (
        "blank_runs",
        "warning",
        [task.run_label(run) for group in groups for run in group.blank],
        "Left out, because every value is missing: {}.",
    )
    units = list(dict.fromkeys(run.x_unit for run in task.runs))
    yield (
        "mixed_x_units",
        "warning",
        units if len(units) > 1 else [],
        "The runs count x in different units ({}). Such runs are neither averaged nor compared: "
        "choose an x that they share.",
    )
    metrics = list(dict.fromkeys(run.metric for run in task.runs))
    yield (
        "mixed_metrics",
        "warning",
        metrics if len(metrics) > 1 else [],
        "The runs hold different metrics ({}). Check that these measure the same thing.",
    )
    placed = [group for group in groups if group.runs and len(group.units) == 1]
    yield (
        "no_shared_range",
        "warning",
        [group.label for group in placed if group.default_span.empty],
        "No curve or measures for {}: one run ends before another starts. Leave that run out, "
        "or keep every point (keep_all).",
    )
    yield (
        "empty_range",
        "warning",
        [
            f"{g.label} (which covers {position(g.default_span.start)} to "
            f"{position(g.default_span.end)})"
            for g in placed
            if not g.default_span.empty and not g.curve.n.any()
        ],
        "The chosen range holds no point of the curve of {}. Widen it.",
    )
    yield (
        "no_final_value",
        "warning",
        [
            task.run_label(run)
            for group in groups
            for run, final in zip(group.runs, group.finals, strict=True)
            if np.isnan(final) and not group.span.empty
        ],
        "Left out of the final reward, having no value in the final window: {}.",
    )


def _ranges(task: Task) -> Iterator[_Remark]:
    groups = [group for group in task.groups if not group.span.empty]
    if task.settings.keep_all:
        yield (
            "survivor_bias",
            "warning",
            [g.label for g in groups if shared_span(g.series).overlap(g.span) != g.span],
            "The runs of {} cover different ranges, and every point is kept. Where runs drop out, "
            "the curve shows the survivors only, and can rise for that reason alone.",
        )
        return
    cuts = [(share, _limit(task, g, share)) for g in groups if (share := _share_cut(g))]
    yield (
        "range_cut",
        "warning" if any(share >= _MUCH_CUT for share, _ in cuts) else "info",
        [text for _, text in sorted(cuts, reverse=True)],
        "A curve covers only the range that all of its runs share: {}. To use the rest, keep "
        "every point (keep_all).",
    )


def _share_cut(group: Group) -> float:
    """Return the share of points that the shared range drops, and `start` and `end` would not."""
    offered = sum(len(run.cut(group.chosen).x) for run in group.series)
    return 1 - sum(len(run.cut(group.span).x) for run in group.series) / offered if offered else 0


def _limit(task: Task, group: Group, share: float) -> str:
    whole, shared = whole_span(group.series), group.default_span
    if whole.end - shared.end >= shared.start - whole.start:
        run, where = min(group.runs, key=lambda r: r.x[-1]), f"ends at {position(shared.end)}"
    else:
        run, where = max(group.runs, key=lambda r: r.x[0]), f"starts at {position(shared.start)}"
    cut = "under 1%" if share < 0.01 else f"{share:.0%}"
    return f"{task.run_label(run)} {where} ({cut} of the group's points cut)"


def _resampling(task: Task) -> Iterator[_Remark]:
    groups = [group for group in task.groups if len(group.x)]
    yield (
        "binned",
        "info",
        [f"{g.label} ({counted(len(g.x), 'bin')})" for g in groups if g.aligned.method == "bins"],
        "The runs log at different x, so the curve averages each run over equal bins: {}. Final "
        "reward, slope and area use the runs' own points.",
    )
    yield (
        "interpolated",
        "info",
        [group.label for group in groups if group.aligned.method == "interpolation"],
        "The runs of {} log at different x, so the curve interpolates each run between its points.",
    )


def _bands(task: Task) -> Iterator[_Remark]:
    settings = task.settings
    groups = [group for group in task.groups if len(group.x)]
    yield (
        "one_run",
        "info",
        [group.label for group in groups if len(group.runs) == 1],
        "One run only in {}, so there is no band or interval. Another seed may end far from it.",
    )
    yield (
        "two_runs",
        "warning",
        [group.label for group in groups if len(group.runs) == 2],
        "Two runs only in {}: intervals are very wide, and a spread says little. Five or more "
        "runs give a useful band.",
    )
    yield (
        "pointwise_band",
        "info",
        [settings.aggregate] if task.focus.band_kind != settings.band else [],
        "Only the mean has a whole-curve band. That of the {} holds at each x separately.",
    )
    if settings.aggregate == "median" and task.focus.band_kind == "ci":
        levels = [(g, float(median_level(len(g.runs), 0))) for g in groups if len(g.runs) > 1]
        yield (
            "median_level",
            "warning",
            [f"{g.label} ({percent(level)})" for g, level in levels if level < settings.confidence],
            f"Too few runs for a {percent(settings.confidence)} interval of the median. The band "
            "is the range of the runs, whose true level is lower: {}.",
        )
    if settings.aggregate != "mean":
        yield (
            "hidden_failures",
            "info",
            [f"{g.failed_runs} of {len(g.runs)} in {g.label}" for g in groups if g.failed_runs],
            "The median and the IQM ignore the worst runs. Flagged as failed: {}.",
        )


def _values(task: Task) -> Iterator[_Remark]:
    runs = [
        (task.run_label(run), before.y, after.y)
        for group in task.groups
        for run, before, after in zip(group.runs, group.unclipped, group.series, strict=True)
    ]
    yield (
        "huge_values",
        "warning",
        [task.run_label(run) for group in task.groups for run in group.huge],
        f"Values beyond ±{LARGEST_VALUE:g} count as infinite, and so as missing, in {{}}.",
    )
    yield (
        "gaps",
        "info",
        [f"{name} ({gaps:,})" for name, y, _ in runs if (gaps := np.count_nonzero(np.isnan(y)))],
        "Missing values leave gaps, where the curve rests on the other runs: {}.",
    )
    clipped = sum(np.count_nonzero(abs(new - old) > 0) for _, old, new in runs if new is not old)
    yield (
        "clipped",
        "info",
        [counted(int(clipped), "value")] if clipped else [],
        "Clipping changed {}. Failure flags and the worst episodes use the values as logged.",
    )
