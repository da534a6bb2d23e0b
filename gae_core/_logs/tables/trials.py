"""A sweep's table: a row for each trial, with its hyperparameters and its score."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import typed
from gae_core._logs.log import UNNAMED, Log, Series, check_run_count
from gae_core._logs.tables.columns import Columns, label
from gae_core._logs.tables.row_codes import distinct, row_codes
from gae_core._numbers import Floats

_OUTCOME = re.compile(r"state|status|sweep|created|runtime|duration|number|done|date.*", re.I)
_FEW_TRIALS, _MOST_JUDGED = 50, 20_000
_FEW_COUNTS, _FEW_VALUES = 4, 10


def trial_logs(columns: Columns, numbers: dict[str, Floats]) -> list[Log]:
    """Return a run of one point for each row, or none if the rows are points of curves."""
    scores = [n for n in numbers if vocabulary.reward_rank(n) or vocabulary.is_placeholder(n)]
    tuned = [n for n in columns if vocabulary.is_tuned(n) and not _is_constant(columns[n])]
    tuned = tuned or (_factors(columns) if scores else [])
    if any(re.search(r"\d\.\d", name) for name in scores):  # Each title tells a run's setting.
        return []
    if not scores or not tuned or not _are_trials(columns, numbers, tuned):
        return []
    count = len(numbers[scores[0]])
    check_run_count(count, "The table")
    texts = {n: list(map(label, column.tolist())) for n, column in columns.items()}
    roles = {vocabulary.role(name): name for name in reversed(list(columns))}
    settings = [n for n in columns if n not in scores and _is_setting(n, texts[n], n in numbers)]
    settings = _of_the_design(columns, list(dict.fromkeys([*settings, *tuned])))
    metrics = {
        UNNAMED if vocabulary.is_placeholder(name) else name: np.where(np.isinf(y), np.nan, y)
        for name, y in numbers.items()
        if name in scores or (name not in settings and vocabulary.is_other_metric(name))
    }
    logs = []
    for row in range(count):
        cells = {role: texts[name][row] for role, name in roles.items()}
        filled = (name for name in settings if texts[name][row])
        config = {vocabulary.unqualified(name): typed(texts[name][row]) for name in filled}
        series = {name: Series(y[row : row + 1], {}) for name, y in metrics.items()}
        name = cells.get("run", "")
        name = name if name and not name.isdigit() else f"trial {name or row + 1}"
        logs.append(Log(series, (name,), task=cells.get("task", ""), config=config))
    return logs


def _factors(columns: Columns) -> list[str]:
    """Return the unknown columns that explain why a seed has a few scores, and no x."""
    labels = [name for name in columns if vocabulary.role(name)]
    if "seed" not in map(vocabulary.role, labels) or len(columns[labels[0]]) > _MOST_JUDGED:
        return []
    if any(vocabulary.is_count(n) and not _is_constant(cells) for n, cells in columns.items()):
        return []
    if not 1 < np.bincount(row_codes([columns[name] for name in labels])).max() <= _FEW_TRIALS:
        return []
    few = _with_few_values(columns)
    tries = [*([name] for name in few), _shared_by_seeds(columns, few)]
    return next((names for names in tries if _tell_each_row(columns, names)), [])


def _of_the_design(columns: Columns, settings: list[str]) -> list[str]:
    """Where each setting was run with the same seeds, take what differs by seed for a result."""
    shared = _shared_by_seeds(columns, list(dict.fromkeys(settings + _with_few_values(columns))))
    if not (shared and _tell_each_row(columns, shared)):
        return settings
    for name in shared[::-1]:  # A flag of how a run went parts what the others leave whole.
        rest = [other for other in shared if other != name]
        if _tell_each_row(columns, rest) and _count(columns, rest) < _count(columns, shared):
            shared = rest
    # SAC and its kin learn their alpha.
    tuned = (n for n in settings if vocabulary.is_tuned(n) and "alpha" not in vocabulary.words(n))
    return list(dict.fromkeys([*filter(vocabulary.role, settings), *tuned, *shared]))


def _with_few_values(columns: Columns) -> list[str]:
    return [n for n in columns if not vocabulary.role(n) and _shared_values(n, columns[n])]


def _shared_by_seeds(columns: Columns, names: list[str]) -> list[str]:
    """Return the columns of which every seed has the same values, as of no result."""
    seeds = [columns[name] for name in columns if vocabulary.role(name) == "seed"]
    if not seeds or not 2 <= distinct(runs := row_codes(seeds)) <= len(runs) / 2:
        return []
    codes = {name: row_codes([columns[name]]) for name in names if not vocabulary.role(name)}
    # A few trainings may be missing.
    least = 0.8 * distinct(runs)
    return [n for n, of in codes.items() if distinct(row_codes([runs, of])) >= least * distinct(of)]


def _tell_each_row(columns: Columns, names: list[str]) -> bool:
    seeds = [name for name in columns if vocabulary.role(name) == "seed"]
    return _count(columns, names + seeds) == len(columns[seeds[0]])


def _count(columns: Columns, names: list[str]) -> int:
    """Count the combinations of some columns with the method and the task."""
    labels = [name for name in columns if vocabulary.role(name) in ("group", "task")]
    return distinct(row_codes([columns[name] for name in labels + names]))


def is_planned(name: str, column: NDArray[Any]) -> bool:
    """Say whether a few values come equally often, as no result's do."""
    return len(set(_shared_values(name, column))) == 1


def _shared_values(name: str, column: NDArray[Any]) -> list[int]:
    """Count the rows of each value, if they are few and may be typed. Many may be an x."""
    is_result = vocabulary.reward_rank(name) and column.dtype == np.float64
    if not name or is_result or vocabulary.is_outcome(name) or vocabulary.axis_rank(name):
        return []
    counts = Counter(filter(None, map(label, column)))
    most = _FEW_COUNTS if all(map(str.isdecimal, counts)) else _FEW_VALUES
    return list(counts.values()) if 1 < len(counts) <= min(most, counts.total() / 2) else []


def is_about_a_trial(name: str) -> bool:
    """Say whether a column tells when a trial ran and how it ended."""
    return bool(_OUTCOME.fullmatch(name))


def _are_trials(columns: Columns, numbers: dict[str, Floats], tuned: list[str]) -> bool:
    """Along a curve x advances, and a learning rate only follows its schedule."""
    rows = len(columns[tuned[0]])
    for name, x in numbers.items():
        is_counter = vocabulary.is_count(name)
        if is_counter and name not in tuned and 10 * (x[1:] > x[:-1]).sum() > 6 * rows:
            return False
    labels = [name for name in columns if name in tuned or vocabulary.role(name)]
    kinds = set(zip(*(map(label, columns[name][:5000].tolist()) for name in labels), strict=True))
    if 10 * len(kinds) < min(rows, 5000) * (2 if rows <= _FEW_TRIALS else 6):
        return False
    is_schedule = all(name in numbers and _drifts(numbers[name]) for name in tuned)
    # One tuned value among losses, as SAC's alpha, is tuned by the training itself.
    is_schedule |= len(labels) == 1 and any("loss" in name.lower() for name in numbers)
    is_each_named = len(labels) > len(tuned) and len(kinds) == min(rows, 5000)
    has_x = any(map(vocabulary.axis_rank, numbers))
    if has_x and len(kinds) < 0.9 * min(rows, 5000):
        return False
    return not is_schedule or is_each_named or (rows <= _FEW_TRIALS and not has_x)


def _is_setting(name: str, cells: list[str], is_number: bool) -> bool:
    if vocabulary.is_tuned(name) or vocabulary.role(name) in ("group", "seed"):
        return True
    if vocabulary.role(name) or is_about_a_trial(name) or vocabulary.axis_rank(name):
        return False
    if vocabulary.is_outcome(name):
        return False
    if vocabulary.key(name) in vocabulary.ROW_NUMBERS or vocabulary.is_summary(name):
        return False
    is_named = vocabulary.HYPERPARAMETERS.issuperset(vocabulary.words(name)[-1:])
    is_outcome = is_number and vocabulary.is_other_metric(name) and not is_named
    return 2 * len(set(cells)) <= len(cells) and not is_outcome


def _is_constant(column: Floats) -> bool:
    return bool((column == column[0]).all())


def _drifts(values: Floats) -> bool:
    """Say whether values go one way, or move by small steps to ever new ones."""
    values = values[np.isfinite(values)]
    moves = np.diff(values)
    if (moves <= 0).all() or (moves >= 0).all():
        return True
    is_each_new = 2 * len(np.unique(values)) > len(values)
    return bool(is_each_new and np.abs(moves).mean() < 0.3 * values.std())
