"""Tables whose column titles may name runs."""

import dataclasses
import re
from collections.abc import Mapping

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._finding import Finding
from gae_core._logs.labels.name_parts import are_tasks, take_task
from gae_core._logs.log import UNNAMED, ColumnGuess, Log, Series
from gae_core._logs.paths import numberless
from gae_core._logs.tables.bare import as_written, guess_columns
from gae_core._numbers import listed
from gae_core._vocabulary import NUMBERED_RUN

_OF_A_WINDOW, _OF_A_TEAM = {"avg", "mean", "average", "last"}, {"agent", "ag", "agt", "player"}
_ENDS_IN_SEED = re.compile(r"(?i) - (seed|run|trial)[ _]?\d+$")
_VARIANTS = {"vanilla", "per", "double", "dueling", "prioritized", "uniform"}
_PERCENTILE = re.compile(r"(?i)(?<![a-z])[pq]_?\d\d$|percentile|quantile")


def wide_logs(log: Log, source: str) -> tuple[list[Log], list[Finding]]:
    """Guess whether a table's columns are runs. W&B's charts say so, and are split at once."""
    series = log.series
    if not series:
        return [], []
    are_seeds = len(series) > 1 and all(map(_ENDS_IN_SEED.search, series))
    is_dashed = all(" - " in title for title in series) and not are_seeds
    if is_dashed or any(f"{name}__MIN" in series for name in series):
        return _chart_export(log, series, source)
    if len(series) == 1:
        ((title, only),) = series.items()
        is_named = vocabulary.reward_rank(title) or vocabulary.is_other_metric(title)
        if not is_named and vocabulary.ALGORITHM.search(title) and "/" not in title:
            config = {"algorithm": title, **log.config}
            return [dataclasses.replace(log, series={UNNAMED: only}, config=config)], []
        is_metric = not (vocabulary.is_placeholder(title) or NUMBERED_RUN.fullmatch(title))
        return [log if is_metric else dataclasses.replace(log, series={UNNAMED: only})], []
    measured = {title: each for title, each in series.items() if title not in each.axes}
    return [dataclasses.replace(log, columns=_guess(measured or series))], []


def _guess(series: Mapping[str, Series]) -> ColumnGuess | None:
    kept = [
        title for title in series if NUMBERED_RUN.search(title) or not vocabulary.is_summary(title)
    ]
    named = list(filter(_names_a_run, kept))
    rewards = [title for title in kept if vocabulary.reward_rank(title)]
    repeated = _repeated(vocabulary.best_reward(rewards) or next(iter(series)), series)
    if repeated and not named:
        return guess_columns(repeated)
    seeds = list(filter(NUMBERED_RUN.search, rewards))
    if rewards and _is_mean(rewards[0], [rewards[0], *seeds], series):  # as Tianshou merges them
        return ColumnGuess("runs", True, tuple(seeds), seeds[0])
    if rewards:
        is_numbered = len(set(map(numberless, rewards))) == 1
        told, numbers = set(vocabulary.words(rewards[0])), re.findall(r"\d{1,9}", " ".join(rewards))
        # The windows of running means do not count on, as seeds do.
        is_count = len(numbers) > 2 and bool((np.diff(list(map(int, numbers))) == 1).all())
        is_numbered &= told.isdisjoint(_OF_A_TEAM) and (is_count or told.isdisjoint(_OF_A_WINDOW))
        is_numbered &= not _PERCENTILE.search(rewards[-1])
        rests, tasks = zip(*(take_task(title, by_name=False) for title in rewards), strict=True)
        is_by_task = all(tasks) and len(set(rests)) == 1 and "/" not in rewards[0]
        if len(rewards) > 1 and (is_numbered or is_by_task or set(rewards) <= set(named)):
            # The agents of one training each have a loss too.
            losses = [title for title in kept if "loss" in title.lower()]
            is_sure = len(losses) < len(rewards) and told.isdisjoint(_OF_A_WINDOW)
            is_sure |= is_by_task or rewards[0] in named
            return ColumnGuess("runs", is_sure, tuple(rewards), rewards[0])
        return None
    others = [t for t in kept if vocabulary.is_other_metric(t) and not re.search(r"\d", t)]
    if len(kept) > 1 and list(series) == list(map(str, range(len(series)))):  # as pandas names them
        return guess_columns(dict(series), may_be_runs=True)
    if len(named) > 1:
        runs = [t for t in kept if t not in others or (t in named and "loss" not in t.lower())]
        mean = next((t for t in (runs[0], runs[-1]) if _is_mean(t, runs, series)), "")
        return ColumnGuess("runs", True, tuple(t for t in runs if t != mean), runs[0], mean)
    is_metric = any("/" in title or vocabulary.is_placeholder(title) for title in kept)
    if len(kept) < 2 or others or is_metric or any(map(vocabulary.is_reward, series)):
        return None
    is_numbered = (
        len({re.sub(r"[\d.]+(e-?\d+)?|(?<![a-z])[a-z]$", "0", t.lower()) for t in kept}) == 1
    )
    guess = guess_columns({title: series[title] for title in kept})
    is_told = is_numbered or named or are_tasks(kept)
    return guess._replace(are="runs", is_sure=True) if is_told else guess


def _names_a_run(title: str) -> bool:
    """Before a slash, a method's name is that of a metric's section, unless a seed comes too."""
    told = set(vocabulary.words(title)) - vocabulary.REWARD
    if told and told <= _VARIANTS:
        return True
    is_counted = NUMBERED_RUN.search(title) or title.rpartition("/")[2].isdecimal()
    return vocabulary.names_a_run(title) and bool("/" not in title or is_counted)


def _repeated(title: str, series: Mapping[str, Series]) -> dict[str, Series]:
    """Return the columns that have this title, if it is a reward's or none, and several do."""
    found = {name: y for name, y in series.items() if as_written(name) == title}
    may_be_reward = vocabulary.reward_rank(title) or vocabulary.is_placeholder(title)
    return found if may_be_reward and len(found) > 1 else {}


def _is_mean(title: str, runs: list[str], series: Mapping[str, Series]) -> bool:
    """Say whether a column that is not called a seed is the mean of the others."""
    others = [series[other].y for other in runs if other != title]
    if len(others) < 2 or title.isdigit() or NUMBERED_RUN.search(title):
        return False
    if not all(other.isdigit() or NUMBERED_RUN.search(other) for other in runs if other != title):
        return False
    return np.allclose(np.mean(others, axis=0), series[title].y, 1e-3, 1e-2, equal_nan=True)


def _run_and_metric(title: str) -> tuple[str, str]:
    """Split at the last dash, unless that cuts a reward's name.

    >>> _run_and_metric("ppo - big - loss"), _run_and_metric("ppo - Reward - mean")
    (('ppo - big', 'loss'), ('ppo', 'Reward - mean'))
    """
    run, _, metric = title.rpartition(" - ")
    shorter, _, start = run.rpartition(" - ")
    is_cut = shorter and vocabulary.is_reward(start) and not vocabulary.is_reward(metric)
    is_cut = is_cut and metric != "_step"
    return (shorter, f"{start} - {metric}") if is_cut else (run, metric)


def _chart_export(
    log: Log, series: Mapping[str, Series], source: str
) -> tuple[list[Log], list[Finding]]:
    """Read W&B's columns ``<run> - <metric>``, each with a __MIN and a __MAX twin."""
    by_run: dict[tuple[str, str], dict[str, Series]] = {}
    averaged = set()
    for title, column in series.items():
        written = as_written(title) if as_written(title) in series else title
        (run, metric), count = _run_and_metric(written), title.removeprefix(written)
        if written.endswith(("__MIN", "__MAX")) or metric == "_step":
            continue
        by_run.setdefault((run, count), {})[metric] = column
        low, high = (series.get(written + twin + count, column).y for twin in ("__MIN", "__MAX"))
        if re.match(r"(?!name|seed)[\w./]+: ", run, re.I) or not np.array_equal(low, high, True):
            averaged.add(run)
    logs = []
    for (run, _), metrics in by_run.items():
        title = re.sub(r"^(group|name): ", "", run, flags=re.IGNORECASE)
        if run in averaged and not NUMBERED_RUN.search(run):
            logs.append(dataclasses.replace(log, series=metrics, group=title, stacked=False))
        else:
            logs.append(dataclasses.replace(log, series=metrics, name=(title,), stacked=False))
    message = (
        f"{source}: the columns of {listed(sorted(averaged))} are already means, as in a grouped "
        "W&B chart. Each counts as one run, so nothing here shows the spread between its seeds. "
        "Ungroup the chart and export it again."
    )
    return logs, [Finding("already_grouped", "warning", message)] if averaged else []
