"""The column that tells a table's rows of training from its rows of evaluation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gae_core import _vocabulary as vocabulary
from gae_core._logs.tables.columns import Columns, label
from gae_core._numbers import Floats

_FLAGS = {"is_eval", "is_evaluation", "is_test", "eval", "evaluation", "eval_mode", "test_mode"}
TRAINING = {"train", "training"}


def modes(columns: Columns, numbers: Mapping[str, Floats]) -> dict[str, NDArray[Any]]:
    """Return the first such column, if the reward would otherwise mix the two.

    >>> numbers = {"is_eval": np.array([0.0, 1]), "reward": np.array([3.0, 9])}
    >>> modes(numbers, numbers)["is_eval"].tolist()
    ['train', 'eval']
    """
    if reward := vocabulary.best_reward(numbers):
        for name, column in _candidates(columns):
            if len(set(column[~np.isnan(numbers[reward])])) == 2:
                return {name: column}
    return {}


def _candidates(columns: Columns) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield them with one word for each mode. A warm-up counts as training."""
    import pandas as pd

    for name, column in columns.items():
        if column.dtype == np.float64:
            key = vocabulary.key(name)
            # A warm-up, or the first of two trainings, has a 0 under "training" too.
            is_inverse = key.removeprefix("is_") in TRAINING and column[0] == 1 < 2 * column.mean()
            if (key in _FLAGS or is_inverse) and set(pd.unique(column)) == {0, 1}:
                yield name, np.array(["train", "eval"], object)[column.astype(int) ^ is_inverse]
        elif not vocabulary.role(name) and len(cells := list(pd.unique(column))) in (2, 3):
            is_warm_up = len(cells) == 3 and _is_opening(np.asarray(column == cells[0]))
            pair = sorted(cells[is_warm_up:], key=lambda cell: label(cell).lower() not in TRAINING)
            trained, *tested = (label(cell).lower() for cell in pair)
            if trained in TRAINING and len(tested) == 1 and tested[0] in vocabulary.EVALUATION:
                yield name, np.array(pair, object)[np.asarray(column == pair[1], np.intp)]


def _is_opening(rows: NDArray[np.bool_]) -> bool:
    """Say whether they are several, and all lie above the others."""
    return bool(rows.sum() > 1 and rows[: rows.sum()].all())
