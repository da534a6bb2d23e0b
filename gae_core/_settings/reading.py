"""The options of reading logs."""

from typing import Annotated, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from gae_core._settings.fields import CONFIG


@dataclass(frozen=True, kw_only=True, config=CONFIG)
class ReadSettings:
    """Which numbers are taken from logs, and how runs are labelled. What is unset is guessed."""

    metric: Annotated[str | None, Field(title="Metric")] = None
    """The column or tag to plot. By default the one most like an episode's reward."""

    x: Annotated[str | None, Field(title="X axis")] = None
    """steps, episodes, time, or the name of a column. By default steps, where logged."""

    pattern: Annotated[str | None, Field(title="Name pattern")] = None
    """How paths name the runs, such as {group}/{task}_{seed}. A * matches anything."""

    group_by: Annotated[str | None, Field(title="Group by")] = None
    """A hyperparameter from the runs' config files, whose values become the groups."""

    monitors: Annotated[Literal["envs", "seeds"], Field(title="Monitor files are")] = "envs"
    """Numbered monitor files in one folder are parallel environments of one run, or seeds."""
