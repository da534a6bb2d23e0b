"""Logs that are made from runs which are here: the mean of seeds, or a run's running mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from gae_core._logs.labels.guessing import Labels
from gae_core._logs.scales import is_distinctive, is_smoothed_copy, rounding
from gae_core._logs.trainings.training import Training
from gae_core._numbers import Floats
from gae_core._remarks import Remarks
from gae_core._run import Trace
from gae_core._vocabulary import is_summary

_SUMMING_UP = re.compile(
    r"(?i)(^|[_/ -])(mean|avg|average[ds]?|median|std|aggregated?|combined|merged|summary)$"
    r"|^(mean|avg|averaged?|aggregated?)[_/ -]"
)
_LAST_WORD = re.compile(r"[_/ -][^_/ -]+(_(avg|average|mean))?$")
_POINTS_JUDGED, _MOST_CELLS = 2000, 200


def averages(
    labels: Mapping[Training, Labels], curves: Mapping[Training, Trace], remarks: Remarks
) -> set[Training]:
    """Return them, as told by a name such as ppo_mean or by their values."""
    cells = defaultdict(list)
    for training, label in labels.items():
        cells[label[:2]].append(curves[training].y)
    alone = any(len(values) == 1 for values in cells.values()) and len(cells) <= _MOST_CELLS
    means = [mean for values in cells.values() if alone and (mean := _mean(values)) is not None]
    unseeded = Counter(label[:2] for label in labels.values() if not label.seed.isdecimal())
    found, runs = set(), {label: training for training, label in labels.items()}
    for training, (group, task, seed) in labels.items():
        y, rest, raw = curves[training].y, _SUMMING_UP.sub("", group), _LAST_WORD.sub("", group)
        is_called = len(cells.get((rest, task), ())) > 1 and not training.named_seed
        is_mean = len(cells[group, task]) == 1 and (
            is_called or any(_is_rounded(y, mean) for mean in means)
        )
        if len(cells[group, task]) > unseeded[group, task] and is_summary(seed):
            is_mean = True
        elif not seed.isdecimal() and len(cells[group, task]) > 2 and unseeded[group, task] == 1:
            mean = _mean([other for other in cells[group, task] if other is not y])
            is_mean = mean is not None and _is_rounded(y, mean)
        raws = [name for name in (raw, f"{raw}_raw", f"{raw}/raw") if name != group]
        twins = (runs.get(Labels(name, task, seed)) for name in raws)
        twin = next(filter(None, twins), None)
        is_smoothed = group in (f"{raw}_smoothed", f"{raw}/smoothed")
        rough = [each for name in raws if is_smoothed for each in cells.get((name, task), ())]
        is_named = rough and not _noise(y) > 0.7 * min(map(_noise, rough))
        if is_mean or is_named or (twin and _follows(y, curves[twin].y[-len(y) :])):
            remarks.add("averages_skipped", training.name)
            found.add(training)
    return found


def _noise(y: Floats) -> float:
    return float(np.abs(np.diff(y[np.isfinite(y)], 2)).sum() / len(y))


def _mean(seeds: Sequence[Floats]) -> Floats | None:
    """Return the start of their mean, if they are equally long and it is none of them."""
    if len(set(map(len, seeds))) > 1:
        return None
    mean = np.mean([y[:_POINTS_JUDGED] for y in seeds], axis=0)
    return mean if is_distinctive(mean) and not _is_rounded(seeds[0], mean) else None


def _is_rounded(y: Floats, exact: Floats) -> bool:
    y = y[:_POINTS_JUDGED]
    return len(y) == len(exact) > 2 and bool(np.abs(y - exact).max() <= rounding(exact))


def _follows(smooth: Floats, rough: Floats) -> bool:
    """Say whether one is calmer and moves with the other's noise, as no second training would."""
    if len(rough) < 100 or not is_smoothed_copy(smooth, rough):
        return False
    moves = np.diff(smooth)
    if np.mean(moves[1:] * moves[:-1] < 0) > 0.6:  # Noise turns 2 times in 3.
        return False
    return bool(np.mean(np.sign(np.diff(moves)) == np.sign(np.diff(rough[1:]))) > 0.66)
