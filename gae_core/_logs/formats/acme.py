"""Acme's CSV logger, which writes logs/<label>/logs.csv for the actor, evaluator and learner."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence

from gae_core._logs.formats.format import Format
from gae_core._logs.log import Axis, Log, Parsed

_PATH = re.compile(r"(?:(?P<run>.+)/)?logs/(?P<label>[^/]+)/logs\.csv")
_OF_A_LOOP = ("episode_return", "steps_per_second")
_STEPS = ("actor_steps", "train_steps")


def _claim(files: Sequence[Parsed]) -> list[Parsed]:
    """Make one training of the labels in each folder, if any has an actor and an evaluator."""
    places = [_PATH.fullmatch(file.path) if len(file.logs) == 1 else None for file in files]
    pairs = list(zip(files, places, strict=True))
    loops = [at for file, at in pairs if at and all(n in file.logs[0].series for n in _OF_A_LOOP)]
    kinds = Counter((at["run"], "eval" in at["label"]) for at in loops)
    has_both = any((run, not is_evaluator) in kinds for run, is_evaluator in kinds)
    # Several actors or evaluators stay runs of their own, which is doubted.
    if not has_both or max(kinds.values()) > 1:
        return list(files)
    return [
        dataclasses.replace(
            file, folder=at["run"] or "", logs=(_placed(file.logs[0], at["label"]),)
        )
        if at
        else file
        for file, at in pairs
    ]


def _placed(log: Log, label: str) -> Log:
    """Every label logs the shared count of the actor's steps beside its own."""
    steps = {name: Axis(log.series[name].y, "step") for name in _STEPS if name in log.series}
    prefix = "eval/" * ("eval" in label)
    series = {
        prefix + name: dataclasses.replace(each, axes=steps | {**each.axes} | steps)
        for name, each in log.series.items()
    }
    return dataclasses.replace(log, series=series)


FORMAT = Format(claim=_claim)
