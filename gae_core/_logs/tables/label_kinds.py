"""What a column with no well-known title tells of the trainings that it parts."""

import re
from collections.abc import Collection
from typing import Any

from numpy.typing import NDArray

from gae_core import _vocabulary as vocabulary
from gae_core._logs.labels.hyperparameters import is_task_key
from gae_core._logs.labels.name_parts import is_invented, take_seed, take_task
from gae_core._logs.labels.numbering import look_like_seeds
from gae_core._logs.labels.stamps import without_stamps
from gae_core._logs.tables.columns import label

_OF_A_LABEL = re.compile(r"_(no|nr|num|number|id|idx|index|name|type|value)$|^(n|num)_(?=run$)")
_SEED = re.compile(
    r"((env|train|training|model|agent|init|rng|np|torch|dummy|manual|exp|rand|random|run|iter"
    r"|global|base)_)?seed|rng|random_state"
)
_COUNTS_RUNS = re.compile(
    "simulation|sim|execution|replica|replication|reali[sz]ation|fold|run|trial|rep|training|repeat"
    "|repetition"
)
_IDENTIFIES = re.compile(r"((exp|experiment|job|run)_)?(u{0,2}id|key|hash)")
_OF_A_TEST = re.compile(r"(eval|evaluation|test)_(id|idx|index|num|seed|run|trial)|rollout(_id)?")
_LEVEL = re.compile(r"\d|level_\d|unnamed_\d")  # of pandas' index, which has no title
_PLACES = vocabulary.word_set("problem benchmark maze world layout gym envname")


def kind_of_label(name: str, column: NDArray[Any], known: Collection[str]) -> str:
    """Judge it by the words in its title and its cells, and by the roles of the other columns."""
    cells, stem = {label(cell) for cell in set(column)}, _stem(name)
    if _OF_A_TEST.fullmatch(_plain(name)) and {"seed", "run"}.intersection(known):
        return "worker"
    numbers = {int(cell) for cell in cells if cell.isdecimal() and len(cell) < 19}
    if len(numbers) == len(cells) and _are_seeds(stem, numbers):
        return "seed"
    is_id = _IDENTIFIES.fullmatch(_plain(name)) and "group" in known and "seed" not in known
    if _SEED.fullmatch(stem) or (is_id and len(numbers) == len(cells)):
        return "seed"
    # A hash that parts one seed's rows is likelier that of a config.
    may_be_id = "seed" not in known and not vocabulary.is_tuned(name)
    if is_id or (may_be_id and holds_ids(column)) or holds_seeds(column):
        return "run"
    is_placed = vocabulary.role(stem.rpartition("_")[2]) == "task" or stem in _PLACES
    is_task = (is_placed or vocabulary.role(stem) == "task" or is_task_key(name)) and not numbers
    if is_task or all(take_task(cell)[1] == cell for cell in cells):
        return "task"
    return "run" if _are_counted(cells) and {"group", "seed"}.isdisjoint(known) else "setting"


def counts_runs(name: str) -> bool:
    """Say whether a title may be that of the seeds or of a count of runs."""
    return any(pattern.fullmatch(_stem(name)) for pattern in (_SEED, _COUNTS_RUNS, _LEVEL))


def holds_ids(column: NDArray[Any]) -> bool:
    """Say whether its first and last cells differ, and only in a hash, a random id or a time."""
    ends = _ends(column)
    return len(ends) > len({without_stamps(end) * (not is_invented(end)) for end in ends})


def holds_seeds(column: NDArray[Any]) -> bool:
    """Say whether its first and last cells are names of runs that spell out their seeds."""
    ends = _ends(column)
    return len(ends) > 1 and all("seed" in end.lower() and take_seed(end)[1] for end in ends)


def _ends(column: NDArray[Any]) -> set[str]:
    return {cell[:200] for cell in (column[0], column[-1]) if isinstance(cell, str)}


def _plain(name: str) -> str:
    return "_".join(vocabulary.words(name))


def _stem(name: str) -> str:
    return _OF_A_LABEL.sub("", _plain(name))


def _are_seeds(stem: str, numbers: set[int]) -> bool:
    if stem == "pid":
        return min(numbers) > 99
    if stem == "training":
        return len(numbers) > 2 and min(numbers) <= 1 and max(numbers) - min(numbers) < len(numbers)
    is_titled = _COUNTS_RUNS.fullmatch(stem) or _LEVEL.fullmatch(stem)
    return bool(is_titled) and len(numbers) > 1 and look_like_seeds(numbers)


def _are_counted(cells: set[str]) -> bool:
    """Say whether names such as ppo_0 and sac_0 each end in one of the same few numbers."""
    ends = [found.groups() for cell in cells if (found := re.fullmatch(r"(.+)[_ -](\d\d?)", cell))]
    stems, counts = ({end[at] for end in ends} for at in (0, 1))
    is_grid = len(cells) == len(ends) == len(stems) * len(counts)
    return is_grid and len(stems) > 1 and {"0", "1"} <= counts
