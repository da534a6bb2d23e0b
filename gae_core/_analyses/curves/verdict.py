"""The sentences and the cards that open a task."""

import numpy as np

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.ranking import Ranking, Standing
from gae_core._analyses.curves.tasks import Task, have_no_x
from gae_core._analyses.curves.words import digits, interval, percent, sorted_into
from gae_core._curves.bands import mean_interval
from gae_core._curves.convergence import FEWEST_POINTS
from gae_core._curves.series import present
from gae_core._numbers import MISSING, counted, listed, position, shown
from gae_core._report import Card, Cards, Text

_CARD_LETTERS = 24
# What a group does, and what the best group does.
_CLAIMS = {
    "final": ("ends at {score}", "ends {best}, at {score}"),
    "area": ("averages {score}", "averages {best} over the range, {score}"),
    "slope": ("has a slope of {score}", "has the {best} slope, {score}"),
}
_TRENDS = {
    "too_short": "is too short to judge convergence",
    "flat": "is flat",
    "still_rising": "is still rising",
    "still_falling": "is still falling",
    "not_settled": "has not settled",
    "converged": "converged at {unit} {at}",
}


def headline(task: Task) -> str:
    """Say which group is best at the budget, and whether the runs show it."""
    ranking = task.ranking
    if not ranking.scored:
        return f"There is no final {task.meaning.noun} in this range; see why below."
    return " ".join(
        filter(None, [_result(task, ranking.scored[0]), _rivals(ranking), _if_full(task)])
    )


def verdict(task: Task) -> Text:
    """Say where the group in focus ends, whether it has settled, and if it met the baseline."""
    group, unit, ranking = task.focus, task.axes.x, task.ranking
    if group is task.ranked[0]:
        text = headline(task)
    elif (standing := ranking.of(group)).runs:
        text = _result(task, standing)
    else:
        text = f"{group.label} has no score; see why below."
    if not group.final_runs or have_no_x(task.runs):
        return Text(text, "verdict")
    trend = _TRENDS[group.convergence.status].format(unit=unit, at=position(group.convergence.at))
    text += f" The curve of {group.label}" if len(task.groups) > 1 else " Its curve"
    if group.span.end - ranking.budget > group.span.length / 20:
        final = shown(group.final.value, task.settings.decimals)
        text += f" goes on to {final} at {unit} {position(group.span.end)}, and"
    text += f" {trend}"
    if task.settings.baseline is not None:
        text += f", and {_baseline_met(group, unit)}"
    return Text(f"{text}.", "verdict")


def _result(task: Task, standing: Standing) -> str:
    ranking, settings, meaning = task.ranking, task.settings, task.meaning
    group, estimate = standing.group, standing.estimate
    subject = group.label if group.name or len(task.groups) > 1 else f"The {meaning.noun}"
    means = [other.estimate.value for other in ranking.scored]
    leads = len(means) > 1 and estimate.value == means[0] != means[1]
    decimals = digits(settings, estimate.value)
    score = shown(estimate.value, decimals)
    claim = _CLAIMS[settings.measure][leads].format(best=meaning.best, score=score)
    support = counted(standing.runs, "run")
    if standing.runs > 1:
        ends = interval(estimate, decimals)
        support = f"{percent(settings.confidence)} interval {ends}; {support}"
    support += f"; caution: {standing.caution}" * bool(standing.cautions)
    whom = "with every group scored" if len(means) > 1 else "scored"
    where = f", {whom} at {ranking.unit} {position(ranking.budget)}"
    text = f"{subject} {claim} ({support}){'' if have_no_x(task.runs) else where}."
    if meaning.sign < 0:
        text += f" Lower is better{'' if settings.direction else ', going by the name'}."
    return text


def _rivals(ranking: Ranking) -> str:
    """Sort the other groups by what the runs show against the best."""
    best, *others = ranking.scored
    tested = {
        frozenset((pair.a.group, pair.b.group)): pair.clear
        for pair in ranking.pairs
        if not np.isnan(pair.p_holm)
    }
    sentences: dict[str, list[str]] = {
        "It is clearly ahead of {}.": [],
        "Its lead over {} is borderline: it depends on which comparisons are corrected for.": [],
        "The runs do not show it to be better than {}.": [],
        "With a single run there is no test against {}.": [],
        "No run varies, so there is no test of its lead over {}.": [],
        "Not ranked, for lack of a score there: {}.": [
            standing.group.label for standing in ranking.standings if not standing.runs
        ],
    }
    behind, borderline, tied, untested, constant, _ = sentences.values()
    for other in others:
        clear = tested.get(frozenset((best.group, other.group)), not other.tied)
        if min(best.runs, other.runs) < 2:
            kind = untested
        elif not other.tied and np.isnan(ranking.test(best, other).p):
            kind = constant
        else:
            kind = borderline if clear == other.tied else tied if other.tied else behind
        doubt = other.unlike_best and kind is not tied
        kind.append(other.group.label + " (but spreads differ widely)" * doubt)
    return sorted_into(sentences, len(ranking.standings))


def _if_full(task: Task) -> str:
    """Say what the runs or groups that are far shorter than the rest do to the ranking."""
    ranking = task.ranking
    usual = np.median([group.members.usual_end for group in ranking.groups])
    long = [group for group in task.groups if not group.members.usual_end < usual / 2]
    kept = [run for g in long for run in g.runs if run not in g.members.short]
    if ranking.shortest in kept or not kept:
        return ""
    full = Task(kept, task.label, task.labels, task.settings).ranking
    if not full.budget > ranking.budget or len(full.scored) < min(2, len(task.groups)):
        return ""
    best = full.scored[0]
    outcome = (
        f"the score is {shown(best.estimate.value, digits(task.settings, best.estimate.value))}"
    )
    if len(full.scored) > 1:
        still = "still " * (best.group.name == ranking.scored[0].group.name)
        outcome = f"{best.group.label} {still}leads"
    left = ["the runs that stopped early"] * any(group.members.short for group in long)
    left += [counted(len(task.groups) - len(long), "far shorter group")] * (long != task.groups)
    return (
        f"That budget is cut short by {task.run_label(ranking.shortest)}: without {listed(left)}, "
        f"{outcome} at {full.unit} {position(full.budget)}."
    )


def _baseline_met(group: Group, unit: str) -> str:
    if not np.isnan(sustained := group.crossing(group.hold)):
        return f"first holds the baseline at {unit} {position(sustained)}"
    if not np.isnan(group.crossing(1)):
        return "touches the baseline without holding it"
    return "never reaches the baseline"


def cards(task: Task) -> list[Cards]:
    """Return the headline figures of the group in focus, with a second row for a baseline."""
    group, unit = task.focus, task.axes.x
    name = group.label if len(group.label) <= _CARD_LETTERS else f"{group.label[:_CARD_LETTERS]}…"
    whose = f" of {name}" if len(task.groups) > 1 else ""
    if have_no_x(task.runs):
        return [Cards([_final(task, whose)])]
    rows = [[_final(task, whose), *_shape(group, unit), _convergence(group, unit)]]
    if task.settings.baseline is not None:
        rows.append(_crossings(group, unit))
    return [Cards(row) for row in rows]


def _final(task: Task, whose: str) -> Card:
    group, settings, ranking = task.focus, task.settings, task.ranking
    finals = present(ranking.measured(group, "final"))
    final = mean_interval(finals, settings.confidence, task.meaning.bounds)
    window = "the last tenth of the range (at least 3 points)"
    if settings.final_window is not None:
        window = f"a final window of {position(settings.final_window)}"
    note = counted(len(finals), "run")
    if len(finals) > 1:
        note = f"{percent(settings.confidence)}: {interval(final, settings.decimals)}"
    if len(finals) and group.span.end > ranking.budget:
        note = f"at {ranking.unit} {position(ranking.budget)}; {note}"
    return Card(
        f"Final {task.meaning.noun}{whose}",
        shown(final.value, settings.decimals),
        note,
        f"Each run's unsmoothed mean over {window}, at the budget that all groups share; then the "
        f"mean over the runs, with its interval. The other cards describe all of {group.label}'s "
        "own range.",
    )


def _shape(group: Group, unit: str) -> list[Card]:
    decimals = group.settings.decimals
    best, best_at, _ = group.best
    value, low, high = group.slope
    area = group.area.total
    return [
        Card(
            f"Best {group.meaning.noun}",
            shown(best, decimals),
            "" if np.isnan(best) else f"at {unit} {position(best_at)}; optimistic",
            "The best point of the unsmoothed curve. Picking it also picks its luck, so a rerun "
            "will tend to do worse.",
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
            "The area under each run, averaged. Its mean height is in the units of y, and favours "
            "learning early as well as ending well.",
        ),
    ]


def _compact(value: float, decimals: int) -> str:
    """Keep a large number short enough for a card.

    >>> _compact(-29_613_000, 2), _compact(720_614.78, 2), _compact(6035, 2)
    ('-29.61M', '720.61k', '6035.00')
    """
    for suffix, size in ("k", 1e3), ("M", 1e6), ("G", 1e9), ("T", 1e12):
        if max(size, 1e5) <= abs(value) < 1000 * size:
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

    median, side = group.median_reached, "above" if group.meaning.sign > 0 else "below"
    return [
        card(
            "First crossing",
            1,
            f"{unit} at the baseline, {group.settings.baseline:g}",
            f"Where the smoothed curve is first at or {side} the baseline.",
        ),
        card(
            "Sustained crossing",
            group.hold,
            f"held for {counted(group.hold, 'point')}",
            f"Where the smoothed curve first stays at or {side} the baseline for long enough.",
        ),
        Card(
            "Runs on target",
            f"{group.reached_runs} of {len(group.runs)}",
            "median not reached" if np.isnan(median) else f"median {unit} {position(median)}",
            "Runs with a sustained crossing of their own. The Kaplan-Meier median also counts the "
            "runs that never get there.",
        ),
    ]
