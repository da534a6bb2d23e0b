"""The groups that a table's columns give, which may say too much or too little."""

import re
from collections import Counter
from collections.abc import Sequence

from gae_core._logs.labels.name_parts import take_seed
from gae_core._logs.labels.stamps import without_stamps
from gae_core._logs.trainings.training import Training


def groups_in_columns(trainings: Sequence[Training]) -> list[str]:
    """Return them without each run's task or seed, and with the variant that its name tells."""
    groups = [training.group for training in trainings]
    for labels in [t.task for t in trainings], [t.seed for t in trainings]:
        pairs = list(zip(groups, labels, strict=True))
        if len(set(labels)) > 1 and all(label and label in group for group, label in pairs):
            rests = [_without(*pair) for pair in pairs]
            is_grid = len(set(zip(rests, labels, strict=True))) > len(set(labels))
            groups = rests if is_grid and len(set(rests)) < len(set(groups)) else groups
    named = [(g, t.task, _variant(t)) for g, t in zip(groups, trainings, strict=True)]
    sizes = Counter(named)
    parted = {g for (g, _), kinds in Counter(each[:2] for each in sizes).items() if kinds > 1}
    # A name that no other run shares may end in an id.
    parted -= {group for (group, _, variant), runs in sizes.items() if runs < 2 or not variant}
    return [f"{group}/{variant}" if group in parted else group for group, _, variant in named]


def _variant(training: Training) -> str:
    """Return what is left of ppo_big_seed0, where a column for the group made it a seed."""
    if not training.group or not (name := re.sub(r"^\d+(/|$)", "", training.seed[:200])):
        return ""
    rest, seed = take_seed(without_stamps(name.replace(training.task, "")))
    rest = rest if seed else re.sub(r"[_ -]\d+$", "", rest)
    return "/".join(filter(None, (part.strip("_-. ") for part in rest.split("/"))))


def _without(group: str, label: str) -> str:
    """Take a label out of the last place where it stands.

    >>> _without("td3/td3_seed3", "3"), _without("Ant-v4_ppo", "Ant-v4")
    ('td3/td3', 'ppo')
    """
    before, _, after = group.rpartition(label)
    rest = re.sub(r"(?i)((seed|run)[_= -]?)?$", "", before[:200]) + after
    return "/".join(filter(None, (part.strip("_- ") for part in rest.split("/"))))
