"""The groups that a table's columns give, which may repeat each run's task or seed."""

import re
from collections.abc import Sequence

from gae_core._logs.trainings.training import Training


def groups_in_columns(trainings: Sequence[Training]) -> list[str]:
    """Return them without those, where that makes fewer groups that each have the same."""
    groups = [training.group for training in trainings]
    for labels in [t.task for t in trainings], [t.seed for t in trainings]:
        pairs = list(zip(groups, labels, strict=True))
        if len(set(labels)) > 1 and all(label and label in group for group, label in pairs):
            rests = [_without(*pair) for pair in pairs]
            is_grid = len(set(zip(rests, labels, strict=True))) > len(set(labels))
            groups = rests if is_grid and len(set(rests)) < len(set(groups)) else groups
    return groups


def _without(group: str, label: str) -> str:
    """Take a label out of the last place where it stands.

    >>> _without("td3/td3_seed3", "3"), _without("Ant-v4_ppo", "Ant-v4")
    ('td3/td3', 'ppo')
    """
    before, _, after = group.rpartition(label)
    rest = re.sub(r"(?i)((seed|run)[_= -]?)?$", "", before[:200]) + after
    return "/".join(filter(None, (part.strip("_- ") for part in rest.split("/"))))
