"""Remarks on doubtful data, which travel with every export."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "warning", "error"]


@dataclass(frozen=True)
class Finding:
    """Something that was dropped, cut, guessed, assumed or found wrong.

    Attributes:
        code: A stable name for programs, such as ``"range_cut"``.
        level: ``info`` for a choice made, ``warning`` where a number may mislead,
            ``error`` for a mistake in the user's own results.
        message: Plain sentences, never markup.
    """

    code: str
    level: Level
    message: str
