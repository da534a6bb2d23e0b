"""A sweep's table: a row for each trial, with its hyperparameters and its score."""

import re

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import typed
from gae_core._logs.log import UNNAMED, Log, Series, check_run_count
from gae_core._logs.tables.axis_columns import find_axes
from gae_core._logs.tables.columns import Columns, is_constant, label
from gae_core._logs.tables.designs import factors, of_the_design
from gae_core._numbers import Floats

_OUTCOME = re.compile(r"state|status|sweep|created|runtime|duration|number|done|date.*", re.I)
_PREFIX = re.compile(r"^(config|params?|hparams)[/._]")
_FEW_TRIALS, _FEW_LENGTHS = 50, 4


def trial_logs(columns: Columns, numbers: dict[str, Floats]) -> list[Log]:
    """Return a run of one point for each row, or none if the rows are points of curves."""
    scores = [n for n in numbers if vocabulary.reward_rank(n) or vocabulary.is_placeholder(n)]
    tuned = [n for n in columns if vocabulary.is_tuned(n) and not is_constant(columns[n])]
    # With so few values beside other settings, it is the length of a rollout or a return.
    lengths = (n for n in numbers if tuned and re.search(r"(?<![a-z])n_steps?$", n))
    tuned += [n for n in lengths if 1 < len(np.unique(numbers[n])) <= _FEW_LENGTHS]
    tuned = tuned or (factors(columns) if scores else [])
    if any(re.search(r"\d\.\d", name) for name in scores):  # Each title tells a run's setting.
        return []
    if not scores or not tuned or not _are_trials(columns, numbers, tuned):
        return []
    count = len(numbers[scores[0]])
    check_run_count(count, "The table")
    texts = {n: list(map(label, column.tolist())) for n, column in columns.items()}
    roles = {vocabulary.role(name): name for name in reversed(list(columns))}
    settings = [n for n in columns if n not in scores and _is_setting(n, texts[n], n in numbers)]
    settings = of_the_design(columns, list(dict.fromkeys([*settings, *tuned])))
    metrics = {
        UNNAMED if vocabulary.is_placeholder(name) else name: np.where(np.isinf(y), np.nan, y)
        for name, y in numbers.items()
        if name in scores or (name not in settings and vocabulary.is_other_metric(name))
    }
    logs = []
    for row in range(count):
        cells = {role: texts[name][row] for role, name in roles.items()}
        filled = (name for name in settings if texts[name][row])
        config = {_PREFIX.sub("", name): typed(texts[name][row]) for name in filled}
        series = {name: Series(y[row : row + 1], {}) for name, y in metrics.items()}
        name = cells.get("run", "")
        name = name if name and not name.isdigit() else f"trial {name or row + 1}"
        logs.append(Log(series, (name,), task=cells.get("task", ""), config=config))
    return logs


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
    clocks = find_axes({n: x for n, x in numbers.items() if vocabulary.axis_rank(n)})
    has_x = bool(clocks) or any(map(vocabulary.is_count, numbers))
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


def _drifts(values: Floats) -> bool:
    """Say whether values go one way, or move by small steps to ever new ones."""
    values = values[np.isfinite(values)]
    moves = np.diff(values)
    if (moves <= 0).all() or (moves >= 0).all():
        return True
    is_each_new = 2 * len(np.unique(values)) > len(values)
    return bool(is_each_new and np.abs(moves).mean() < 0.3 * values.std())
