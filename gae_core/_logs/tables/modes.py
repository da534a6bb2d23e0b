"""The column that tells a table's rows of training from its rows of evaluation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gae_core import _vocabulary as vocabulary
from gae_core._logs.tables.columns import Columns, label, label_key
from gae_core._numbers import Floats

_FLAGS = vocabulary.word_set(
    "is_eval is_evaluation is_test is_testing eval evaluation testing eval_mode test_mode"
)
TRAINING = {"train", "training"}
_MOST_SPELLINGS = 8


def modes(columns: Columns, numbers: Mapping[str, Floats]) -> dict[str, NDArray[Any]]:
    """Return a column of the two modes, if the reward would otherwise mix them.

    The table's own column stays beside it, as a setting that conditions can name.

    >>> numbers = {"is_eval": np.array([0.0, 1]), "reward": np.array([3.0, 9])}
    >>> modes(numbers, numbers)["mode in is_eval"].tolist()
    ['train', 'eval']
    """
    if reward := vocabulary.best_reward(numbers):
        has_reward = ~np.isnan(numbers[reward])
        for name, column in _candidates(columns, has_reward):
            if len(set(column[has_reward])) == 2:
                return {f"mode in {name}": column}
    return {}


def tells_a_mode(name: str, value: object) -> bool:
    """Say whether a setting is such a column, which a log lacks until its first evaluation."""
    key = vocabulary.key(name)
    return key in _FLAGS or key.removeprefix("is_") in TRAINING or str(value).lower() in TRAINING


def _candidates(
    columns: Columns, has_reward: NDArray[np.bool_]
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield them with one word for each mode. A warm-up, or a row with no reward, is training."""
    import pandas as pd

    for name, column in columns.items():
        if column.dtype == np.float64:
            key = vocabulary.key(name)
            # A warm-up, or the first of two trainings, has a 0 under "training" too.
            is_inverse = key.removeprefix("is_") in TRAINING and column[0] == 1 < 2 * column.mean()
            if (key in _FLAGS or is_inverse) and set(pd.unique(column)) == {0, 1}:
                yield name, np.array(["train", "eval"], object)[column.astype(int) ^ is_inverse]
        elif not vocabulary.role(name) and len(cells := pd.unique(column)) <= _MOST_SPELLINGS:
            keys = {cell: label_key(label(cell)) for cell in cells}
            trained = [cell for cell, key in keys.items() if key in TRAINING or key == "episode"]
            tested = [cell for cell, key in keys.items() if key in vocabulary.EVALUATION]
            if not trained or len({keys[cell] for cell in tested}) != 1:
                continue
            rows = pd.Series(column)
            if _belong_to_training(np.flatnonzero(~rows.isin([*trained, *tested])[has_reward])):
                both = np.array([trained[0], tested[0]], object)
                yield name, both[rows.isin(tested).to_numpy(np.intp)]


def _belong_to_training(others: NDArray[np.intp]) -> bool:
    """Say whether the rows of neither mode are a warm-up at the top, or one stray row below."""
    return bool(others[-1] == len(others) - 1 if len(others) > 1 else others.all())
