"""The ``results`` table as papers print it: tasks down and groups across, or a row for each."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gae_core._analyses.curves.figures import axis_titles, capitalized
from gae_core._analyses.curves.ranking import Standing
from gae_core._analyses.curves.scores import Scores
from gae_core._analyses.curves.tasks import Task, are_scores, have_no_x
from gae_core._analyses.curves.words import AGGREGATES, between, percent
from gae_core._curves.bands import Estimate, at_bounds
from gae_core._curves.series import present
from gae_core._numbers import MISSING, counted, position, shown
from gae_core._report import Table

_MOST_IN_ONE_ROW = 6
_DOUBT = "§"
_DOUBT_NOTE = (
    f"{_DOUBT} One run lies far from the others, or the spread is unlike the best's: the interval "
    "and the bold are less dependable."
)


def paper_table(scores: Scores) -> Table:
    """Return the table in the layout that the settings ask for."""
    tasks = scores.tasks
    one_long_row = len(tasks) == 1 and len(tasks[0].groups) > _MOST_IN_ONE_ROW
    return _long(tasks) if scores.settings.table_layout == "long" or one_long_row else _wide(scores)


def _wide(scores: Scores) -> Table:
    tasks, names = scores.tasks, list(scores.titles)
    found = [{s.group.name: s for s in task.ranking.scored} for task in tasks]
    counts = {name: [row[name].runs for row in found if name in row] for name in names}
    # A group's usual number of runs is in the caption or its heading; any other gets a footnote.
    usual = {name: Counter(sorted(n)[::-1]).most_common(1)[0][0] for name, n in counts.items() if n}
    odd = sorted({n for name in usual for n in counts[name] if n != usual[name]}, reverse=True)
    marks = {n: "†‡"[place % 2] * (place // 2 + 1) for place, n in enumerate(odd)}
    keys = _keys(tasks)
    rows: list[list[str]] = []
    bold = set()
    for task, row in zip(tasks, found, strict=True):
        decimals = _decimals([s.estimate.value for s in row.values()], task.settings.decimals)
        cells = [column[len(rows)] for column in keys.values()]
        for name in names:
            if not (standing := row.get(name)):
                cells.append(MISSING)
                continue
            if _is_bold(standing, task):
                bold.add((len(rows), len(cells)))
            mark = marks[standing.runs] if standing.runs != usual[name] else ""
            cells.append(_cell(standing.estimate, decimals) + mark + _doubt(standing))
        rows.append(cells)
    notes = [f"{mark} {counted(n, 'run')}." for n, mark in marks.items()]
    notes += [_DOUBT_NOTE] * any(_doubt(s) for row in found for s in row.values())
    notes += [f"{MISSING} No result."] * any(len(row) < len(names) for row in found)
    for title, estimates, tied in _aggregates(scores):
        bold |= {(len(rows), len(keys) + names.index(name)) for name in tied}
        rows.append([title, *[""] * (len(keys) - 1), *(estimates.get(n, MISSING) for n in names)])
    if footer := len(rows) - len(tasks):
        notes.append(f"Last rows: {_aggregates_note(scores)}")
    headings = list(keys)
    for name in names:
        runs = f" (n = {usual[name]})" if name in usual and len(set(usual.values())) > 1 else ""
        # Trailing spaces keep apart columns that are called alike.
        headings.append(label := tasks[0].labels[name] + runs)
        headings[-1] += " " * headings[:-1].count(label)
    caption = _caption(tasks, between(usual.values()), bool(bold))
    frame = pd.DataFrame(rows, columns=headings)
    return Table("", caption, frame, bold=bold, footer=footer, notes=notes)


def _long(tasks: Sequence[Task]) -> Table:
    settings, keys = tasks[0].settings, _keys(tasks)
    score = {"final": "Final", "area": "Mean height", "slope": "Slope"}[settings.measure]
    rows: list[dict[str, str]] = []
    bold, standings = set(), []
    for place, task in enumerate(tasks):
        decimals = _decimals([s.estimate.value for s in task.ranking.scored], settings.decimals)
        for standing in map(task.ranking.of, task.groups):
            value, _, interval = _cell(standing.estimate, decimals).partition(" ")
            best, _, spread = (shown(v, settings.decimals) for v in standing.group.best)
            several = len(standing.group.runs) > 1 and best != MISSING
            if _is_bold(standing, task):
                bold.add((len(rows), len(keys) + 2))
            standings.append(standing)
            rows.append(
                {
                    **{heading: column[place] for heading, column in keys.items()},
                    "Group": standing.group.label,
                    "Runs": str(standing.runs),
                    score: value,
                    f"{percent(settings.confidence)} CI": (interval or MISSING) + _doubt(standing),
                    "Best ± SD": f"{best} ± {spread}" if several else best,
                }
            )
    caption = _caption(tasks, between(s.runs for s in standings if s.runs), bool(bold))
    caption += (
        f" Best is the peak of the group's whole unsmoothed {AGGREGATES[settings.aggregate]} "
        "curve, which is optimistic, with the standard deviation of the runs there."
    )
    notes = [_DOUBT_NOTE] * any(map(_doubt, standings))
    return Table("", caption, pd.DataFrame(rows), bold=bold, notes=notes)


def _keys(tasks: Sequence[Task]) -> dict[str, list[str]]:
    """Return the columns that say which task a row is about, and its budget if these differ."""
    keys = {"Task": [task.label for task in tasks]} if tasks[0].label else {}
    budgets = _budgets([task.ranking.budget for task in tasks])
    if len({task.ranking.unit for task in tasks}) > 1:
        budgets = [f"{x} ({task.ranking.unit})" for x, task in zip(budgets, tasks, strict=True)]
    return keys | ({"Budget": budgets} if len(set(budgets)) > 1 else {})


def _budgets(values: Sequence[float]) -> list[str]:
    """Return budgets in millions or thousands, if that rounds none of them.

    >>> _budgets([7e5, 3.9e6, 1.4e7]), _budgets([5e5]), _budgets([4e6, 1_003_520])
    (['0.7M', '3.9M', '14M'], ['500k'], ['4,000,000', '1,003,520'])
    """
    known = [value for value in values if not math.isnan(value)]
    for unit, suffix, least in (1e6, "M", 1e6), (1e3, "k", 1e4):
        if least <= max(known, default=0) < 1e3 * unit and not any(v % (unit / 100) for v in known):
            return [MISSING if math.isnan(v) else f"{v / unit:g}{suffix}" for v in values]
    return list(map(position, values))


def _decimals(values: Sequence[float], least: int) -> int:
    """Return the decimals of a row: enough to give its largest score two digits.

    >>> _decimals([950.2, 0.3], 0), _decimals([0.83], 0), _decimals([0.00041], 2)
    (0, 2, 5)
    """
    largest = max(map(abs, values), default=0)
    return max(least, 1 - math.floor(math.log10(largest))) if largest else least


def _cell(estimate: Estimate, decimals: int) -> str:
    value, low, high = (
        shown(v if abs(v) >= 1e15 or decimals > 12 else round(v, decimals), min(decimals, 12))
        for v in map(float, estimate)
    )
    return value if np.isnan(estimate.low) else f"{value} [{low}, {high}]"


def _doubt(standing: Standing) -> str:
    # Unlike spreads make the test miss a true best, so they put no doubt on a bold cell.
    return _DOUBT * (standing.outlier or (standing.unlike_best and not standing.tied))


def _is_bold(standing: Standing, task: Task) -> bool:
    """With single runs there is no test, and only the best stands out."""
    best, *others = task.ranking.scored or [standing]
    tested = min(best.runs, standing.runs) > 1 or standing.estimate[0] == best.estimate[0]
    return bool(others) and standing.tied and tested


def _aggregates(scores: Scores) -> Iterator[tuple[str, dict[str, str], list[str]]]:
    """Yield each aggregate's title, its cells by group, and the groups tied with its best."""
    if not scores.ranked or (count := len(scores.groups[scores.ranked[0]])) < 2:
        return
    settings = scores.settings
    for statistic, title in ("mean", "Mean"), ("iqm", "IQM"):
        estimates = {name: scores.estimates[name][statistic] for name in scores.ranked}
        behind = {
            name
            for name, p in scores.against_leader(statistic).items()
            if not p >= 1 - settings.confidence
        }
        yield (
            f"{title}, {counted(count, 'task')}",
            {name: _cell(value, max(3, settings.decimals)) for name, value in estimates.items()},
            [name for name in estimates if name not in behind and len(estimates) > 1],
        )


def _aggregates_note(scores: Scores) -> str:
    note = f"{scores.normalization[0].lower()}{scores.normalization[1:]}"
    if not all(map(math.isnan, scores.against_leader("mean").values())):
        note += " Their bold comes from t tests across tasks, with Holm's correction."
    return note


def _caption(tasks: Sequence[Task], runs: str, bold: bool) -> str:
    settings, titles = tasks[0].settings, axis_titles(tasks)
    budgets = [task.ranking.budget for task in tasks if task.ranking.scored]
    if not budgets:
        return "No group has a result in this range."
    unit = " / ".join(dict.fromkeys(task.ranking.unit for task in tasks))
    budget = f"{unit} {' to '.join(dict.fromkeys(_budgets([min(budgets), max(budgets)])))}"
    budget = f"each task's budget ({budget})" if "Budget" in _keys(tasks) else budget
    window = "last tenth of the way there"
    if settings.final_window is not None:
        window = f"last {position(settings.final_window)} before that"
    subject, of_run = {
        "final": (f"{capitalized(titles.y)} at", f"its mean over the {window}"),
        "area": (f"Mean {titles.y} up to", "the area under its curve per unit of x"),
        "slope": (f"Slope of {titles.y} up to", "its least-squares slope"),
    }[settings.measure]
    level = percent(settings.confidence)
    cell = "one run" if runs == "1" else f"the mean of {runs} runs, with its {level} t interval"
    bounds, *others = {task.meaning.bounds for task in tasks}
    ends = [position(end) for end in bounds if math.isfinite(end) and not others]
    if ends and runs != "1" and settings.measure != "slope":
        cell += f", cut at {' and '.join(ends)}"
        if any(at_bounds(present(s.scores), bounds) for t in tasks for s in t.ranking.scored):
            cell += " (Clopper-Pearson where every run is at a bound)"
    caption = f"{subject} {budget}: {cell}. A run's score is {of_run}."
    if settings.measure == "final" and are_scores(every := [r for t in tasks for r in t.runs]):
        caption = f"{capitalized(titles.y) if have_no_x(every) else f'{subject} {budget}'}: {cell}."
    if bold:
        best = " or ".join(dict.fromkeys(task.meaning.best for task in tasks))
        corrected = ", Bonferroni-corrected" * any(len(t.ranking.scored) > 2 for t in tasks)
        tied = f"those not shown to be worse (Welch's test at {level}{corrected})"
        caption += f" Bold: the {best} score{f', and {tied}' * (runs != '1')}."
    return caption
