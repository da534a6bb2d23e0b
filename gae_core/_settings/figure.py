"""The options of how curves are drawn and tabulated."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.dataclasses import dataclass

from gae_core._errors import InputError
from gae_core._numbers import LARGEST_VALUE
from gae_core._settings.fields import CONFIG, typed_items, typed_pairs


def _hex(colour: str) -> str:
    from PIL import ImageColor

    try:
        return "#{:02X}{:02X}{:02X}".format(*(min(c, 255) for c in ImageColor.getrgb(colour)))
    except ValueError:
        raise ValueError("should hold colours like #0072B2 or teal") from None


Trace = Literal["line", "band", "runs", "raw", "baseline", "failed", "cumulative", "rest"]
_Name = Annotated[str, Field(max_length=1_000)]
_Names = Annotated[tuple[_Name, ...], BeforeValidator(typed_items)]
_Renames = Annotated[tuple[tuple[_Name, _Name], ...], BeforeValidator(typed_pairs)]
_Colour = Annotated[str, AfterValidator(_hex)]
_Colours = Annotated[tuple[tuple[_Name, _Colour], ...], BeforeValidator(typed_pairs)]
_Traces = Annotated[tuple[Trace, ...] | None, BeforeValidator(typed_items)]
_Limit = Annotated[float | None, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]


@dataclass(frozen=True, kw_only=True, config=CONFIG)
class FigureSettings:
    """The part of ``CurveSettings`` that changes no number."""

    x_label: Annotated[str | None, Field(max_length=200, title="X axis title")] = None
    """The title of the curves' x axis. By default what x counts."""

    y_label: Annotated[str | None, Field(max_length=200, title="Y axis title")] = None
    """The title of their y axis, and the table's word for it. By default the metric's name."""

    display_names: Annotated[_Renames, Field(title="Display names")] = ()
    """What to call groups and tasks, like this: tdmpc2=TD-MPC2, dog-run=Dog Run."""

    title_case: Annotated[bool, Field(title="Tasks in title case")] = False
    """Show a task such as dog-run or dog_run as Dog Run, unless it has a display name."""

    group_order: Annotated[_Names, Field(title="Order of groups")] = ()
    """The groups that come first in legends and in the results table, like this: ours, sac."""

    group_colors: Annotated[_Colours, Field(title="Colours")] = ()
    """A group's colour in every chart, like this: ours=crimson, sac=#0072B2."""

    hidden_groups: Annotated[_Names, Field(title="Hidden groups")] = ()
    """Groups whose curves are not drawn. They stay in every table and test."""

    top_groups: Annotated[int | None, Field(ge=1, le=50, title="Groups drawn")] = None
    """How many of the best groups a curve chart holds. By default all of up to 12, or else 6."""

    traces: Annotated[_Traces, Field(title="Traces")] = None
    """What a task's chart shows, of line, band, runs, raw, baseline, failed, cumulative, rest."""

    panels: Annotated[_Names, Field(title="Tasks in the figure")] = ()
    """The tasks that get a panel, in order, by name or glob: dog-*, cup-catch. By default all."""

    aggregate_panel: Annotated[Literal["iqm", "mean", "none"], Field(title="First panel")] = "iqm"
    """The aggregate across all tasks that opens a figure of three tasks or more."""

    grid_columns: Annotated[int | None, Field(ge=1, le=12, title="Panels in a row")] = None
    """Columns of the figure's grid. By default the fewest that keep it compact."""

    shared_axes: Annotated[
        Literal["auto", "none", "x", "y", "both"], Field(title="Shared axes")
    ] = "auto"
    """The axes that the tasks' panels share. By default those whose ranges are alike."""

    x_min: Annotated[_Limit, Field(title="X axis from")] = None
    """Where the x axis starts. Unlike start, it changes no number."""

    x_max: Annotated[_Limit, Field(title="X axis to")] = None
    """Where the x axis ends. Unlike end, it changes no number."""

    y_min: Annotated[_Limit, Field(title="Y axis from")] = None
    """Where the y axis starts. By default it follows the lines."""

    y_max: Annotated[_Limit, Field(title="Y axis to")] = None
    """Where the y axis ends. By default it follows the lines."""

    log_x: Annotated[bool, Field(title="Log x")] = False
    """Draw x on a logarithmic scale, which leaves out 0 and below."""

    log_y: Annotated[bool, Field(title="Log y")] = False
    """Draw y on a logarithmic scale, which leaves out 0 and below."""

    legend: Annotated[Literal["top", "bottom", "right", "none"], Field(title="Legend")] = "top"
    """Where the figure's legend goes."""

    dashed_lines: Annotated[bool, Field(title="Dashed lines")] = True
    """Give each group its own dashes on paper, which tell them apart in black and white."""

    font_size: Annotated[float, Field(ge=4, le=16, title="Font size (points)")] = 8.0
    """The size of the figure's legend and axis titles. Its other text is a little smaller."""

    figure_note: Annotated[bool, Field(title="Name the band in the figure")] = True
    """Print the band and smoothing in the figure. Turn it off where a caption says them."""

    table_layout: Annotated[Literal["wide", "long"], Field(title="Results table")] = "wide"
    """Tasks down and groups across (wide), or a row for each task and group (long)."""

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        for axis in "xy":
            low, high = getattr(self, f"{axis}_min"), getattr(self, f"{axis}_max")
            if low is not None and high is not None and low >= high:
                message = f"{axis}_min ({low:g}) must be below {axis}_max ({high:g})."
                raise InputError(f"{message} Swap them, or clear one.", f"{axis}_max")
            for name, limit in (f"{axis}_min", low), (f"{axis}_max", high):
                if getattr(self, f"log_{axis}") and limit is not None and limit <= 0:
                    message = f"{name} is {limit:g}, but a log scale has no place for 0 or less."
                    raise InputError(f"{message} Raise it, or clear it.", name)
        return self


def displayed(
    labels: Mapping[str, str], settings: FigureSettings, *, title_case: bool = False
) -> dict[str, str]:
    """Return the labels of groups or of tasks, by name, with the display names in their place.

    No two come out alike, since a shared label would draw two groups as one.

    >>> displayed({"a": "a", "b": "b", "c": "c"}, FigureSettings(display_names="a=Ours, b=c"))
    {'a': 'Ours', 'b': 'c (b)', 'c': 'c'}
    """
    given = dict(settings.display_names)
    wanted = {
        name: given.get(name) or (_in_title_case(label) if title_case and name else label)
        for name, label in labels.items()
    }
    uses = Counter(wanted.values())
    return {
        name: text if uses[text] == 1 or text == labels[name] else f"{text} ({labels[name]})"
        for name, text in wanted.items()
    }


def _in_title_case(name: str) -> str:
    """Part a name's words and start each with a capital. Versions and signs stay as they are.

    >>> [_in_title_case(name) for name in ("cup-catch", "ms_pacman-v5", "HalfCheetah", "g=-9.8")]
    ['Cup Catch', 'Ms Pacman-v5', 'HalfCheetah', 'G=-9.8']
    """
    words = re.split(r"(?:[ _]|-(?!v?\d))+", name)
    return " ".join(word[:1].upper() + word[1:] for word in words).strip() or name
