"""Tables with a row for each run, as people and trackers save them beside the curves."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from numpy.typing import NDArray

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import section, typed, without_secrets
from gae_core._logs.tables.columns import Columns, as_column, label
from gae_core._logs.tables.designs import is_planned
from gae_core._logs.tables.trials import is_about_a_trial
from gae_core._run import Config

_MOST_ROWS, _MOST_CELLS = 5000, 200_000
_NAMES_A_RUN = re.compile(
    r"id|((run|exp|experiment|log|csv|output)_?)?(name|dir|folder|path|file|filename)|exp(eriment)?"
)
_SUFFIX = re.compile(r"\.[a-z]{3,5}$")


def naming_columns(columns: Columns) -> list[str]:
    """Return the columns that name another run on each row, unless they only number episodes."""
    rows = len(next(iter(columns.values())))
    if not 1 < rows <= min(_MOST_ROWS, _MOST_CELLS / len(columns)):
        return []
    found = [n for n in filter(_may_name_a_run, columns) if columns[n][0] != columns[n][1]]
    found = [n for n in found if len(set(map(label, columns[n]))) == rows]
    return found if found and any(map(_may_describe, columns.keys() - set(found))) else []


def _may_name_a_run(name: str) -> bool:
    return vocabulary.role(name) == "run" or bool(_NAMES_A_RUN.fullmatch(vocabulary.key(name)))


def _may_describe(name: str) -> bool:
    is_label = vocabulary.role(name) in ("group", "task", "seed")
    return is_label or vocabulary.is_tuned(name) or vocabulary.key(name) in vocabulary.CONFIG_WORDS


def _is_factor(name: str, cells: NDArray[Any]) -> bool:
    return not vocabulary.is_in_config(name) and is_planned(name, cells)


def with_sections_apart(columns: Columns) -> Columns:
    """Make columns of a ``config`` or ``summary`` whose cells are dictionaries."""
    found: dict[str, NDArray[Any]] = {}
    for name, cells in columns.items():
        found |= dict(_apart(name, cells)) or {name: cells}
    return found


def _apart(name: str, cells: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    is_config = vocabulary.key(name) in vocabulary.CONFIG_WORDS
    if is_config or vocabulary.key(name) == "summary":
        rows = [section(label(cell), "config." * is_config) for cell in cells]
        keys = list(dict.fromkeys(key for row in rows for key in row))
        for key in keys[: _MOST_CELLS // len(rows)]:
            yield key, as_column([str(row.get(key, "")) for row in rows])


def rows_by_name(columns: Columns, naming: list[str]) -> dict[str, Config]:
    """Return the other cells of each row, by each name of its run. Of a path, that is the end."""
    others = [n for n in columns if n and n not in naming and not is_about_a_trial(n)]
    cells = zip(*(map(label, columns[name]) for name in others), strict=True)
    titles = ["config." * _is_factor(name, columns[name]) + name for name in others]
    pairs = (zip(titles, row, strict=True) for row in cells)
    rows = [without_secrets({n: typed(text) for n, text in row if text}) for row in pairs]
    found: dict[str, Config] = {}
    for title in naming:
        paths = (PureWindowsPath(label(cell)[-500:]) for cell in columns[title])
        ends = [_SUFFIX.sub("", path.name) for path in paths]
        found |= dict(zip(ends, rows, strict=True)) if len(set(ends)) == len(rows) else {}
    return found
