"""What the charts of groups share: a group's colour and dash, the axes, and rows of data."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import pandas as pd

from gae_core._charts import theme
from gae_core._charts.curve_data import Palette
from gae_core._report import Look

NUMBER = ",.6~r"
"""The format of a tooltip's number."""

# 20k for 20,000, but 0.5 and not 500m; and in full where the short form would lose digits.
_SHORT_LABEL = (
    "abs(datum.value) >= 1e3 && abs(datum.value) == +format(abs(datum.value), '.3e')"
    " ? format(datum.value, '~s') : datum.label"
)


class Key(NamedTuple):
    """The groups of one chart, each with its place in the report's palette."""

    groups: tuple[str, ...]
    places: tuple[int, ...]
    look: Look

    @classmethod
    def of(cls, groups: Iterable[str], palette: Palette, look: Look) -> "Key":
        shown = set(groups)
        places = tuple(i for i, group in enumerate(palette) if group in shown)
        return cls(tuple(palette[i] for i in places), places, look)

    def colour(self, legend: alt.Legend | None) -> alt.Color:
        """Return the encoding of a group's colour."""
        return alt.Color("group:N", scale=self._scale(theme.colours), legend=legend)

    def shape(self, legend: alt.Legend | None) -> alt.Shape:
        """Return the encoding of a group's marker."""
        return alt.Shape("group:N", scale=self._scale(theme.shapes), legend=legend)

    def dash(self, legend: alt.Legend | None) -> alt.StrokeDash:
        """Return the encoding of a group's dash pattern."""
        return alt.StrokeDash("group:N", scale=self._scale(theme.dashes), legend=legend)

    def legend(self, *, toggles: bool, **options: Any) -> alt.Legend | None:
        """Return the legend of groups; on a screen, `toggles` lets a click hide one."""
        if not self.groups:
            return None
        columns = theme.legend_columns(self.groups, self.look)
        if self.look.medium == "paper":
            limit = self.look.width - 80
            return alt.Legend(title=None, columns=columns, labelLimit=limit, **options)
        make = partial(theme.toggle_legend, "group") if toggles else alt.Legend
        return make(title=None, columns=columns, **options)

    def line_legend(self) -> alt.Legend | None:
        """Return a legend of lines, long enough on paper to show their dashes."""
        if self.look.medium == "paper":
            return self.legend(toggles=False, symbolType="stroke", symbolSize=300)
        return self.legend(toggles=True, symbolType="stroke", symbolStrokeWidth=3.5)

    def _scale(self, styles: Callable[[int, Look], Sequence[Any]]) -> alt.Scale:
        every = styles(max(self.places, default=0) + 1, self.look)
        return alt.Scale(domain=list(self.groups), range=[every[i] for i in self.places])


def axis(title: str | None, look: Look, *, side: str, **options: Any) -> alt.Axis:
    """Return the ``x`` or ``y`` axis, with short labels and as many ticks as have room."""
    size, apart = ("width", 90) if side == "x" else ("height", 55)
    if look.medium == "screen":
        options.setdefault("tickCount", alt.ExprRef(f"max(3, ceil({size} / {apart}))"))
    return alt.Axis(title=title, labelExpr=_SHORT_LABEL, **{"tickCount": 4, **options})


def stacked(parts: Sequence[Mapping[str, Any]], columns: str) -> pd.DataFrame:
    """Return parts one under another. In a part, ``x`` is an array and a scalar is repeated."""
    sizes = [len(part["x"]) for part in parts]

    def column(name: str) -> Any:
        values = [part[name] for part in parts]
        if values and isinstance(values[0], np.ndarray):
            return np.concatenate(values)
        return pd.Series(values).repeat(sizes).reset_index(drop=True)

    return pd.DataFrame({name: column(name) for name in columns.split()})
