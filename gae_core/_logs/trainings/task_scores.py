"""Lists that hold the seeds' final scores, as rliable's tables do for each task."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from gae_core._logs.doubts import Doubts
from gae_core._logs.labels.name_parts import are_tasks
from gae_core._logs.log import UNNAMED, Log, Series, check_run_count
from gae_core._logs.paths import name_of
from gae_core._logs.trainings.training import Source
from gae_core._numbers import Floats
from gae_core._vocabulary import words

_FEW_SEEDS, _MOST_SEEDS = 10, 100


def with_scores_apart(sources: Sequence[Source], doubts: Doubts) -> Iterator[Source]:
    """Make a run of each value, where lists are named for tasks or as final, and do not rise."""
    lists = {s: next(iter(s.log.series.values())) for s in sources if _is_list(s.log)}
    by_key = {s: each for s, each in lists.items() if s.log.name and UNNAMED in s.log.series}
    if are_tasks({source.log.name[-1] for source in by_key}):
        lists = by_key
    elif len(lists) < len(sources) or len(lists) < 2 or not all(map(_may_be_final, lists)):
        lists = {}
    if not lists or _show_learning([each.y for each in lists.values()]):
        yield from sources
        return
    seeds = {source.key: len(each.rows()) for source, each in lists.items()}
    check_run_count(sum(seeds.values()), "The input")
    for source in sources:
        if source not in lists:
            yield source
            continue
        doubts.scores.add(source.file.path)
        for row in lists[source].rows():
            series = dict.fromkeys(source.log.series, Series(lists[source].y[row : row + 1], {}))
            log = dataclasses.replace(source.log, series=series, seed=f"{row + 1}")
            yield dataclasses.replace(source, log=log)


def _is_list(log: Log) -> bool:
    """Say whether it is one short series under a label, with no x but pandas' index."""
    if not (log.name or log.group) or log.seed or len(log.series) != 1:
        return False
    (series,) = log.series.values()
    return 1 < len(series.y) <= _MOST_SEEDS and series.axes.keys() <= {"row", "episodes"}


def _may_be_final(source: Source) -> bool:
    """Say whether a few values are called final, or stand beside a method and a task."""
    ((name, series),), log = source.log.series.items(), source.log
    is_told = "final" in words(f"{name} {name_of(source.file.path)}") or (log.group and log.task)
    return bool(is_told) and len(series.y) <= _FEW_SEEDS


def _show_learning(lists: Sequence[Floats]) -> bool:
    """Judge them together, since a random agent's curves show none. A few scores may be sorted."""
    varying = [known for y in lists if len(set(known := y[np.isfinite(y)])) > 1]
    if varying and all(len(y) <= _FEW_SEEDS and (np.diff(y) >= 0).all() for y in varying):
        return False
    with np.errstate(all="ignore"):
        trend = sum(np.corrcoef(y, range(len(y)))[0, 1] for y in varying)
    # Of n values in no order, the correlation with their places has the variance 1 / (n - 1).
    error = np.sqrt(sum(1 / (len(y) - 1) for y in varying))
    return not trend < min(3 * error, len(varying) / 2)
