"""Arrays by name, as a .npz file or a JSON object holds them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.delimited import check_table_size
from gae_core._errors import InputError
from gae_core._finding import Finding
from gae_core._logs.grouping import grouped
from gae_core._logs.log import UNNAMED, Log, Series
from gae_core._logs.tables.axis_columns import find_axes
from gae_core._logs.tables.bare import array_logs, downloaded
from gae_core._logs.tables.columns import counts_up, label
from gae_core._logs.tables.long import table_logs
from gae_core._numbers import Floats

_MOST_LABELS, _FEW_POINTS = 100, 20
_SWEPT = vocabulary.word_set("lr learning_rate gamma alpha epsilon lambda tau batch_size")


def named_array_logs(
    arrays: Mapping[str, NDArray[Any]], source: str
) -> tuple[list[Log], list[Finding]]:
    """Read flat arrays as a table's columns, and an array with two axes as several runs."""
    arrays = {name: _squeezed(array) for name, array in arrays.items() if array.size}
    flat = {name: array for name, array in arrays.items() if array.ndim == 1}
    paired = _paired_metrics(arrays)
    arrays = {name: array for name, array in arrays.items() if name not in paired}
    logs = [Log(paired, (vocabulary.best_reward(paired) or "",))] if paired else []
    labels = set[str]()
    findings: list[Finding] = []
    for name, array in arrays.items():
        for row, seeds in _slices(array, flat):
            runs, notes = named_array_logs(_only_axes(flat) | {name: seeds}, source)
            logs += [dataclasses.replace(run, name=(row, *run.name)) for run in runs]
            findings += notes
        if _are_pairs(array) and not _slices(array, flat):
            for seed, pairs in enumerate(array, start=1):
                runs, _ = array_logs(
                    pairs, source, () if vocabulary.is_placeholder(name) else (name,)
                )
                logs += [dataclasses.replace(run, seed=str(seed)) for run in runs]
        if array.ndim != 2 or array.dtype != np.float64 or _are_shares(name, array, flat):
            continue
        if _is_beside_a_curve(name, array, flat):
            message = f'{source}: "{name}" is unlike the curve beside it, and was passed over.'
            findings.append(Finding("array_skipped", "warning", message))
            continue
        may_have_labels = not vocabulary.axis_rank(name)
        if not _row_labels(array, flat) and _names_tasks(_row_labels(array.T, flat)):
            array = array.T  # rliable takes a column for each task.
        if may_have_labels and (key := _row_labels(array, flat)):
            along = _axes_of_rows(array, flat)
            method = [name] * (_names_tasks(key) and not vocabulary.reward_rank(name))
            for row, y in zip(_titles(key, flat[key]), array, strict=True):
                runs, _ = table_logs(along | {"value" if method else name: y}, source)
                logs += [dataclasses.replace(run, name=(*method, row)) for run in runs]
            labels.add(key)
        elif may_have_labels and (cells := _of_each_row(array, flat)):
            runs, notes = table_logs(_as_long_table(name, array, cells, flat), source)
            logs, findings = logs + runs, findings + notes
            labels |= cells.keys()
        else:
            along = {n: a for n, a in flat.items() if len(a) in array.shape and a.dtype != object}
            axes = dict(list(find_axes(_only_axes(along)).items())[:1])
            title = () if vocabulary.is_placeholder(name) else (name,)
            runs, notes = array_logs(array, source, title, axes)
            logs, findings = logs + runs, findings + notes
    for columns in _tables({name: array for name, array in flat.items() if name not in labels}):
        others = (name for name in flat if name in columns and not vocabulary.axis_rank(name))
        if any(not (logs and _describes(name, flat[name])) for name in others):
            runs, notes = table_logs(columns, source)
            logs, findings = logs + runs, findings + notes
    best = vocabulary.best_reward(arrays) or ""
    are_labels = logs and all(len(s.y) < _FEW_POINTS for log in logs for s in log.series.values())
    if are_labels and best and arrays[best].ndim > 2 and not _slices(arrays[best], flat):
        raise InputError(
            f'{source} holds "{best}" of shape {arrays[best].shape}, and nothing says what its '
            "axes are. Save an array of shape (runs, points) for each method."
        )
    return logs, findings


def _paired_metrics(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Series]:
    """Return the lists of step and value, if they are named as the metrics of one training."""
    pairs = {n: a for n, a in arrays.items() if a.dtype == np.float64 and a.shape[1:] == (2,)}
    pairs = {name: array for name, array in pairs.items() if counts_up(array[:, 0])}
    rewards = list(filter(vocabulary.is_reward, pairs))
    are_metrics = rewards and any(map(vocabulary.is_other_metric, pairs))
    if not are_metrics or any(map(vocabulary.names_a_run, rewards)):
        return {}
    found = {name: array_logs(array, "")[0][0].series for name, array in pairs.items()}
    return {name: series[UNNAMED] for name, series in found.items() if UNNAMED in series}


def _slices(array: NDArray[Any], flat: Mapping[str, NDArray[Any]]) -> list[tuple[str, Floats]]:
    """Part three axes by the list that names one: the first, MATLAB's last, or rliable's tasks."""
    for at in (0, 2, 1) if array.ndim == 3 and array.dtype == np.float64 else ():
        if key := _row_labels(turned := np.moveaxis(array, at, 0), flat):
            return list(zip(_titles(key, flat[key]), turned, strict=True))
    return []


def _are_pairs(array: NDArray[Any]) -> bool:
    """Say whether it holds each seed's pairs of x and reward."""
    is_shaped = array.ndim == 3 and array.shape[2] == 2 and len(array) < array.shape[1]
    return is_shaped and all(counts_up(pairs[:, 0]) for pairs in array)


def _describes(name: str, values: NDArray[Any]) -> bool:
    """Say whether an array beside the curves is a setting, or lists their seeds or methods."""
    return len(values) == 1 or values.dtype == object or vocabulary.role(name) == "seed"


def _titles(name: str, cells: NDArray[Any]) -> list[str]:
    texts = map(label, cells.tolist())
    return [text if cells.dtype == object else f"{name}={text}" for text in texts]


def _row_labels(array: NDArray[Any], flat: Mapping[str, NDArray[Any]]) -> str | None:
    """Return the list, such as gammas or methods, that has another entry for each curve."""
    for name, cells in flat.items() if len(array) < _MOST_LABELS else ():
        one = name.removesuffix("s").removesuffix("_value")
        is_setting = one != name and one in _SWEPT
        is_name = vocabulary.role(one) in ("group", "run") and cells.dtype == object
        is_task = _names_tasks(name) and cells.dtype == object
        is_told = is_task or ((is_setting or is_name) and len(array) < max(array.shape[1:]))
        if is_told and len(array) == len(cells) == len(set(cells.tolist())):
            return name
    return None


def _names_tasks(name: str | None) -> bool:
    return vocabulary.role((name or "").removesuffix("s")) == "task"


def _of_each_row(array: Floats, flat: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Return the method, task and seed of each row, where a method or task comes again."""
    roles = {
        n: vocabulary.role(n.removesuffix("s")) for n, a in flat.items() if len(a) == len(array)
    }
    told = [name for name, role in roles.items() if role in ("group", "task")]
    comes_again = any(1 < len(set(flat[name].tolist())) < len(array) for name in told)
    if not comes_again or len(array) >= array.shape[1]:
        return {}
    told += [n for n, role in roles.items() if role == "seed" or n.removesuffix("s") in _SWEPT]
    return {name: flat[name] for name in told}


def _as_long_table(
    name: str, array: Floats, cells: Mapping[str, NDArray[Any]], flat: Mapping[str, NDArray[Any]]
) -> dict[str, NDArray[Any]]:
    rows, points = array.shape
    check_table_size(array.size, len(flat) + 2, "A set of arrays")
    along = _axes_of_rows(array, flat)
    each = {"seed": np.arange(1.0, rows + 1)} | {n.removesuffix("s"): a for n, a in cells.items()}
    columns = {title: np.repeat(values, points) for title, values in each.items()}
    return columns | {n: np.tile(x, rows) for n, x in along.items()} | {name: array.ravel()}


def _are_shares(name: str, array: Floats, flat: Mapping[str, NDArray[Any]]) -> bool:
    """Say whether these are the rewards of agents, which add up to another array."""
    if {"agent", "agents"}.isdisjoint(vocabulary.words(name)):
        return False
    wholes = [y for title, y in flat.items() if vocabulary.is_reward(title) and y.dtype != object]
    sums = array.sum(axis=0), array.sum(axis=1)
    return any(len(y) == len(total) and np.allclose(y, total) for y in wholes for total in sums)


def _is_beside_a_curve(name: str, array: Floats, flat: Mapping[str, NDArray[Any]]) -> bool:
    """Tell the rewards of each step, or a reward model's table, beside the episodes' returns."""
    curves = (n for n, y in flat.items() if len(y) > _FEW_POINTS)
    is_test = vocabulary.names_an_evaluation
    may_be_training = vocabulary.is_plain_reward(name) and not is_test(name)
    may_be_training &= min(array.shape) <= _FEW_POINTS
    best = vocabulary.best_reward(n for n in curves if not (may_be_training and is_test(n)))
    if not best or len(flat[best]) in array.shape or not vocabulary.is_reward(name):
        return False
    is_plainer = (vocabulary.reward_rank(best) or ())[:2] < (vocabulary.reward_rank(name) or ())[:2]
    is_longer = max(array.shape) > len(flat[best]) * (1 if "return" in best.lower() else 5)
    return is_plainer or (is_longer and not vocabulary.averaged(best))


def _squeezed(array: NDArray[Any]) -> NDArray[Any]:
    """Keep the time, step and value of a download's only point in their row."""
    is_point = array.shape == (1, 3) and array.dtype == np.float64
    return array if is_point and downloaded(array) is not None else np.atleast_1d(array.squeeze())


def _only_axes(columns: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {name: column for name, column in columns.items() if vocabulary.axis_rank(name)}


def _axes_of_rows(array: Floats, flat: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {name: x for name, x in _only_axes(flat).items() if len(x) == array.shape[1]}


def _tables(flat: Mapping[str, NDArray[Any]]) -> list[dict[str, NDArray[Any]]]:
    """Make one table of metrics for each length, but one padded table of runs."""
    longest = max(map(len, flat.values()), default=0)
    if longest > 1:
        flat = {name: array for name, array in flat.items() if len(array) > 1}
        # A policy's table or a model's sizes label no points.
        if kept := {len(a) for n, a in flat.items() if vocabulary.reward_rank(n)}:
            flat = {n: a for n, a in flat.items() if len(a) in kept or not vocabulary.role(n)}
    if not any(map(vocabulary.reward_rank, flat)) or not _only_axes(flat):
        check_table_size(longest, len(flat), "A set of arrays")
        return [{n: np.append(a, np.full(longest - len(a), np.nan)) for n, a in flat.items()}]
    lengths = grouped(flat, lambda name: len(flat[name])).values()
    return [side for names in lengths for side in _sides({name: flat[name] for name in names})]


def _sides(table: dict[str, NDArray[Any]]) -> list[dict[str, NDArray[Any]]]:
    """Part evaluations that have their own x from a training that happens to be as long."""
    tested = {name: a for name, a in table.items() if vocabulary.names_an_evaluation(name)}
    sides = [{name: a for name, a in table.items() if name not in tested}, tested]
    # A total of the evaluations' steps counts what they took, and not when they were made.
    counts = [n for n in table if vocabulary.is_count(n) and table[n].dtype == np.float64]
    counts = [n for n in counts if not (n in tested and vocabulary.is_running_total(n))]
    trained, placed = (
        {table[n].tobytes() for n in counts if n in side and counts_up(table[n])} for side in sides
    )
    are_apart = trained and placed and trained.isdisjoint(placed)
    return sides if are_apart and all(map(vocabulary.best_reward, sides)) else [table]
