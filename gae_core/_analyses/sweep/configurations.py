"""Whether a task's runs are a sweep, and which runs are seeds of which configuration."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gae_core._bookkeeping import is_bookkeeping, without_address
from gae_core._run import Run
from gae_core._sweep.importance import Value
from gae_core._vocabulary import ALGORITHM, role

_FEWEST = 3
_MOST_NAMED = 8
"""Up to this many groups may be methods or variants that someone wrote out one by one."""


class Configuration(NamedTuple):
    """One choice of the hyperparameters that vary, and its seeds in a fixed order."""

    name: str
    values: Mapping[str, Value]
    runs: Sequence[Run]


def configurations(runs: Sequence[Run], titles: Mapping[str, str]) -> list[Configuration]:
    """Return the configurations in the order of their names, or none if this is not a sweep.

    Where groups and configurations are the same, `titles` names them by group.
    """
    runs = [run for run in runs if run.config]
    names = _hyperparameters(runs)
    seeds: dict[tuple[Value, ...], list[Run]] = {}
    for run in sorted(runs, key=_seed):
        seeds.setdefault(tuple(_value(run, name) for name in names), []).append(run)
    if len(seeds) < _FEWEST or _are_named_methods(names, seeds):
        return []
    # A configuration whose every trial was lost is in no group.
    groups = [{run.group for run in members if run.group in titles} for members in seeds.values()]
    are_groups = sum(map(len, groups)) == len(set().union(*groups)) == sum(map(bool, groups)) > 1
    found = []
    for (tried, members), group in zip(seeds.items(), groups, strict=True):
        values = dict(zip(names, tried, strict=True))
        title = titles[min(group)] if are_groups and group else _spelled(values)
        found.append(Configuration(title, values, members))
    return sorted(found, key=lambda configuration: configuration.name)


def _spelled(values: Mapping[str, Value]) -> str:
    """Name a configuration as the readers name a group.

    >>> _spelled({"algo.lr": 0.1 + 0.2, "algo.gamma": 1, "net": None})
    'gamma=1, lr=0.3'
    """
    ends = {name: name.rpartition(".")[2] for name in values}
    is_clear = len(set(ends.values())) == len(ends)
    return ", ".join(
        f"{ends[name] if is_clear else name}={value:{'.12g' * isinstance(value, float)}}"
        for name in sorted(values)
        if (value := values[name]) is not None
    )


def _value(run: Run, name: str) -> Value:
    value = run.config.get(name)
    return None if value != value else without_address(value)  # NaN is an empty cell.


def _seed(run: Run) -> tuple[list[tuple[int, str]], str]:
    seeds = [str(value) for name, value in run.config.items() if role(name) == "seed"]
    return [(len(seed), seed) for seed in seeds], run.name


def _varying(runs: Sequence[Run]) -> dict[str, list[Value]]:
    """Return each run's value of the config entries that differ, and are not bookkeeping."""
    examples = {name: value for run in runs for name, value in run.config.items()}
    tried = {
        name: [_value(run, name) for run in runs]
        for name, value in examples.items()
        if not is_bookkeeping(name, value) and role(name) != "task"
    }
    return {name: values for name, values in tried.items() if len(set(values)) > 1}


def _hyperparameters(runs: Sequence[Run]) -> list[str]:
    """Leave out the entries that only name a run or a configuration that the others define."""
    tried, groups = _varying(runs), len({run.group for run in runs})
    texts = [name for name, values in tried.items() if set(map(type, values)) == {str}]
    whole = [name for name, values in tried.items() if set(map(type, values)) == {int}]
    for name in sorted(texts, key=lambda name: -len(set(tried[name]))) + whole:
        others = [values for other, values in tried.items() if other != name]
        apart, distinct = len(set(zip(*others, strict=True))), len(set(tried[name]))
        if name in texts:
            is_dump = all(str(text).startswith("{") for text in tried[name])
            is_name = role(name) is not None or distinct > _MOST_NAMED
            is_label = distinct >= apart and (is_name or is_dump)
        else:
            # What alone tells apart the runs of every group is a seed by another name.
            is_label = distinct == len(runs) > groups == apart
        if is_label and apart >= _FEWEST and not _are_algorithms(tried[name], distinct):
            del tried[name]
    return list(tried)


def _are_algorithms(texts: Sequence[Value], count: int) -> bool:
    """Say whether the texts name that many different algorithms."""
    found = (ALGORITHM.search(str(text)) for text in texts)
    return len({algorithm[1].lower() for algorithm in found if algorithm}) == count


def _are_named_methods(
    names: Sequence[str], seeds: Mapping[tuple[Value, ...], Sequence[Run]]
) -> bool:
    """Say whether each configuration is a method of its own, whatever settings come with it."""
    columns = dict(zip(names, zip(*seeds, strict=True), strict=True))
    labels = [name for name in names if role(name) in ("group", "run")]
    if labels == names or any(len(set(columns[n])) == len(seeds) <= _MOST_NAMED for n in labels):
        return True
    groups = [members[0].group for members in seeds.values()]
    if any(_are_algorithms(texts, len(seeds)) for texts in (*columns.values(), groups)):
        return True
    # Variants of a baseline leave each setting as it is in most, or add a setting of their own.
    kept = (2 * max(Counter(values).values()) > len(values) for values in columns.values())
    if len(seeds) <= _MOST_NAMED and all(kept):
        return True
    partial = sum(None in values for values in columns.values())
    return len(seeds) <= max(_MOST_NAMED, partial) and 2 * partial >= len(columns)
