"""The sentence and the cards that open a task."""

import numpy as np

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.tasks import Task
from gae_core._analyses.curves.words import interval, percent
from gae_core._curves.convergence import FEWEST_POINTS
from gae_core._numbers import MISSING, counted, position, shown
from gae_core._report import Card, Cards, Text

_TRENDS = {
    "too_short": "is too short to judge convergence",
    "flat": "is flat",
    "still_rising": "is still rising",
    "still_falling": "is still falling",
    "not_settled": "has not settled",
    "converged": "converged at {unit} {at}",
}


def verdict(task: Task) -> Text:
    """Say where the group in focus ends, whether it has settled, and if it met the baseline."""
    group, settings, unit = task.focus, task.settings, task.axes.x
    if not group.final_runs:
        whose = f" for {group.label}" if group.name else ""
        return Text(f"There is no final reward{whose} in this range; see why below.", "verdict")
    subject = group.label if group.name or len(task.groups) > 1 else "The reward"
    finals = [other.final.value for other in task.ranked if other.final_runs]
    leads = len(finals) > 1 and group.final.value == finals[0] > finals[1]
    support = counted(group.final_runs, "run")
    if group.final_runs > 1:
        ends = interval(group.final, settings.decimals)
        support = f"{percent(settings.confidence)} interval {ends}; {support}"
    trend = _TRENDS[group.convergence.status].format(unit=unit, at=position(group.convergence.at))
    text = (
        f"{subject} ends {'highest, ' * leads}at {shown(group.final.value, settings.decimals)} "
        f"({support}). Its curve {trend}"
    )
    if settings.baseline is not None:
        text += f", and {_baseline_met(group, unit)}"
    return Text(f"{text}.", "verdict")


def _baseline_met(group: Group, unit: str) -> str:
    if not np.isnan(sustained := group.crossing(group.hold)):
        return f"first holds the baseline at {unit} {position(sustained)}"
    if not np.isnan(group.crossing(1)):
        return "touches the baseline without holding it"
    return "never reaches the baseline"


def cards(task: Task) -> list[Cards]:
    """Return the headline figures of the group in focus, with a second row for a baseline."""
    group, unit = task.focus, task.axes.x
    whose = f" of {group.label}" if len(task.groups) > 1 else ""
    rows = [[_final(group, whose), *_shape(group, unit), _convergence(group, unit)]]
    if task.settings.baseline is not None:
        rows.append(_crossings(group, unit))
    return [Cards(row) for row in rows]


def _final(group: Group, whose: str) -> Card:
    settings = group.settings
    window = "the last tenth of the range (at least 3 points)"
    if settings.final_window is not None:
        window = f"a final window of {position(settings.final_window)}"
    note = counted(group.final_runs, "run")
    if group.final_runs > 1:
        note = f"{percent(settings.confidence)}: {interval(group.final, settings.decimals)}"
    return Card(
        f"Final reward{whose}",
        shown(group.final.value, settings.decimals),
        note,
        f"Each run's unsmoothed mean over {window}; then the mean over the runs, with Student's "
        f"t interval. All these cards describe {group.label}.",
    )


def _shape(group: Group, unit: str) -> list[Card]:
    decimals = group.settings.decimals
    best, best_at, _ = group.best
    value, low, high = group.slope
    area = group.area.total
    return [
        Card(
            "Best reward",
            shown(best, decimals),
            "" if np.isnan(best) else f"at {unit} {position(best_at)}; optimistic",
            "The peak of the unsmoothed curve. Picking the peak also picks its luck, so a rerun "
            "will tend to score lower.",
        ),
        Card(
            "Slope",
            MISSING if np.isnan(value) else f"{value:.3g}",
            f"per {unit}" + "; may be 0" * bool(low <= 0 <= high),
            "The mean of the runs' least-squares slopes over the range. It may be 0 if its "
            "confidence interval, in the summary table, includes 0.",
        ),
        Card(
            "Area",
            _compact(area, decimals),
            "" if np.isnan(area) else f"mean height {shown(group.area.per_x, decimals)}",
            "The area under each run, averaged. Its mean height is in reward units, and favours "
            "learning early as well as ending high.",
        ),
    ]


def _compact(value: float, decimals: int) -> str:
    """Keep a large number short enough for a card.

    >>> _compact(-29_613_000, 2), _compact(603.5, 2)
    ('-29.61M', '603.50')
    """
    for suffix, size in ("M", 1e6), ("G", 1e9), ("T", 1e12):
        if 1 <= abs(value) / size < 1000:
            return f"{value / size:.2f}{suffix}"
    return shown(value, decimals)


def _convergence(group: Group, unit: str) -> Card:
    status, level, tolerance, at = group.convergence
    decimals = group.settings.decimals
    note = f"level {shown(level, decimals)} ± {shown(tolerance, decimals)}"
    if status == "too_short":
        note = f"needs {FEWEST_POINTS} points"
    elif status == "converged":
        note = f"at {unit} {position(at)}; {note}"
    return Card(
        "Convergence",
        status.replace("_", " ").capitalize(),
        note,
        "Converged means that the smoothed curve stays within the tolerance of its final level for "
        "at least the last fifth of the range, and that the runs show no clear trend.",
    )


def _crossings(group: Group, unit: str) -> list[Card]:
    def card(label: str, hold: int, note: str, explanation: str) -> Card:
        x = group.crossing(hold)
        return Card(label, "Never" if np.isnan(x) else position(x), note, explanation)

    median = group.median_reached
    return [
        card(
            "First crossing",
            1,
            f"{unit} at the baseline, {group.settings.baseline:g}",
            "Where the smoothed curve is first at or above the baseline.",
        ),
        card(
            "Sustained crossing",
            group.hold,
            f"held for {counted(group.hold, 'point')}",
            "Where the smoothed curve starts its first long enough stay at or above the baseline.",
        ),
        Card(
            "Runs on target",
            f"{group.reached_runs} of {len(group.runs)}",
            "median not reached" if np.isnan(median) else f"median {unit} {position(median)}",
            "Runs with a sustained crossing of their own. The Kaplan-Meier median also counts the "
            "runs that never get there.",
        ),
    ]
