"""Is one group better than another on a task?"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gae_core._analyses.curves.figures import palette
from gae_core._analyses.curves.findings import score_warnings
from gae_core._analyses.curves.ranking import MOST_PAIRED, Pair, Standing
from gae_core._analyses.curves.tables import frame
from gae_core._analyses.curves.tasks import Task, have_no_x
from gae_core._analyses.curves.verdict import headline
from gae_core._analyses.curves.words import digits, interval, measure_name, percent
from gae_core._charts.curve_data import MOST_GROUPS, IntervalRow
from gae_core._curves.bands import Estimate
from gae_core._curves.series import NOWHERE, present
from gae_core._finding import Finding
from gae_core._numbers import MISSING, position, shown
from gae_core._report import Block, Chart, Drawing, Look, Table, Text

_MOST_IN_MATRIX = 8
_MOST_UNFOLDED = 10
_CLAIMS = {
    "final": "{a} ends {gap} {better} than {b}",
    "area": "{a} averages {gap} {better} over the range than {b}",
    "slope": "{a} has a slope {gap} {better} than {b}",
}


def compare(task: Task) -> Iterator[Block]:
    """Yield the verdict, each group's difference from the best, and the matrix of all pairs."""
    ranking = task.ranking
    if len(task.groups) == 1:
        yield Text(task.titled("Only one group has runs here, so none is compared."))
        return
    if len(task.groups) == 2:
        yield Text(_sentence(task, ranking.pairs[0]), "verdict")
    else:
        yield Text(headline(task), "verdict")
    if len(ranking.scored) > 1:
        yield _chart(task)
    if 2 < len(ranking.scored) <= _MOST_IN_MATRIX:
        yield _matrix(task)
    yield from score_warnings([task])
    yield from _findings(task)


def _sentence(task: Task, pair: Pair) -> str:
    settings, ranking = task.settings, task.ranking
    a, b, difference = pair.a, pair.b, pair.difference
    if task.meaning.sign * difference.value < 0:
        a, b, difference = b, a, difference.turned()
    both = f"{a.group.label} and {b.group.label}"
    if np.isnan(difference.value):
        return f"{both} cannot be compared: one has no score. See why below."
    gap = difference if task.meaning.sign > 0 else difference.turned()
    decimals = digits(settings, gap.value)
    claim = _CLAIMS[settings.measure].format(
        a=a.group.label, b=b.group.label, gap=shown(gap.value, decimals), better=task.meaning.better
    )
    claim = claim if gap.value else f"{both} are level"
    if not have_no_x(task.runs):
        claim = f"At {ranking.unit} {position(ranking.budget)}, {claim}"
    support = f"{a.runs} and {b.runs} runs"
    if min(a.runs, b.runs) < 2:
        return f"{claim} ({support}), but a test needs two runs or more in each group."
    if np.isnan(gap.p):
        return f"{claim} ({support}). Neither group's runs vary at all, so there is no p-value."
    if cautions := ", ".join(dict.fromkeys(a.cautions + b.cautions)):
        support += f"; caution: {cautions}"
    claim += f" ({percent(settings.confidence)} interval {interval(gap, decimals)}; {support})"
    if pair.clear:
        return f"{claim}."
    needed = ranking.runs_needed(pair)
    remedy = f"; about {needed:,.0f} a group would" if needed <= 1_000 else ""
    return f"{claim}, but these runs cannot tell them apart{remedy}."


def _chart(task: Task) -> Chart:
    ranking, measure = task.ranking, measure_name([task])
    chosen = (s for s in ranking.scored if s.group.name == task.settings.reference)
    base = next(chosen, ranking.scored[0])
    others = [standing for standing in ranking.scored if standing is not base]

    def row(other: Standing) -> IntervalRow:
        label = other.group.label
        runs = {s.group.label: present(s.scores) - base.estimate.value for s in (other, base)}
        estimate = Estimate(*ranking.test(other, base, among=len(others))[:3])
        return IntervalRow(f"{label} − {base.group.label}", label, estimate, runs)

    def draw(look: Look) -> Drawing:
        from gae_core._charts.intervals import intervals

        rows = list(map(row, others[: MOST_GROUPS - 1]))
        return intervals(rows, palette(task), f"difference in {measure}", 0, look)

    caption = (
        f"Each bar is a group's mean less that of {base.group.label} at {ranking.unit} "
        f"{position(ranking.budget)}, with its {percent(task.settings.confidence)} Welch interval"
        f"{', widened for the number of groups' * (len(others) > 1)}. Each dot is a run, "
        "less the same mean."
    )
    if len(others) >= MOST_GROUPS:
        caption += f" The best {MOST_GROUPS - 1} of {len(others)} are drawn; the results have all."
    name = f"differences:{task.name}" if task.name else "differences"
    return Chart(name, task.titled(f"Differences in {measure}"), caption, draw)


def _matrix(task: Task) -> Table:
    cells = {}
    for pair in task.ranking.pairs:
        for a, b, sign in (pair.a, pair.b, 1), (pair.b, pair.a, -1):
            value = sign * pair.difference.value
            number = "+" * bool(value > 0) + shown(value, digits(task.settings, value))
            cells[a.group, b.group] = number + " *" * pair.clear
    groups = [standing.group for standing in task.ranking.scored]
    rows = [[a.label, *(cells.get((a, b), MISSING) for b in groups)] for a in groups]
    # Trailing spaces keep apart columns whose groups have the same label.
    columns = ["Row less column"]
    for group in groups:
        columns.append(group.label + " " * sum(c.rstrip() == group.label for c in columns))
    title = task.titled(f"Differences in {measure_name([task])}, best first")
    note = (
        f"* Clear at {percent(task.settings.confidence)} by Welch's test, with Holm's correction "
        "for the number of pairs. No star means not shown to differ, and does not mean equal."
    )
    return Table("", title, pd.DataFrame(rows, columns=columns), notes=[note])


def _findings(task: Task) -> Iterator[Finding]:
    reference = task.settings.reference
    named = any(group.name == reference for group in task.groups)
    if reference is not None and not named:
        message = f'There is no group "{reference}" to compare against, so it is ignored.'
        yield task.finding("no_reference", "warning", message)
    if len(task.groups) > MOST_PAIRED and not named:
        yield task.finding(
            "default_reference",
            "info",
            f"With over {MOST_PAIRED} groups, the table of comparisons sets each against the "
            f"first, {task.ranking.pairs[0].b.group.label}. Choose another as the reference.",
        )


def comparisons_table(tasks: Sequence[Task]) -> Table:
    """Return a row per task and pair. The difference is a less b."""
    rows = [
        {
            "task": task.title,
            "a": pair.a.group.title,
            "b": pair.b.group.title,
            **dict(zip(("difference", "low", "high", "p"), pair.difference, strict=True)),
            "p_holm": pair.p_holm,
            "runs_needed": task.ranking.runs_needed(pair),
            "a_runs": pair.a.runs,
            "b_runs": pair.b.runs,
            **(task.ranking.span if pair.a.runs and pair.b.runs else NOWHERE)._asdict(),
        }
        for task in tasks
        for pair in task.ranking.pairs
    ]
    slopes = tasks[0].settings.measure == "slope"
    return Table(
        "comparisons",
        f"Tests of {measure_name(tasks)} (a less b), and the runs they would need",
        frame(rows, "task a b difference low high p p_holm runs_needed a_runs b_runs start end"),
        positions=["runs_needed", "start", "end"],
        significant=["p", "p_holm", *(["difference", "low", "high"] if slopes else [])],
        folded=len(rows) > _MOST_UNFOLDED,
    )
