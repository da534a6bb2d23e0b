"""Lines with bands: their rows and layers, and a chart of nothing else."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gae_core._charts import theme
from gae_core._charts.curve_data import Axes, Limits, Line, Palette
from gae_core._charts.group_marks import NUMBER, Key, axis, stacked
from gae_core._charts.thinning import thin
from gae_core._report import Drawing, Look

REST_OPACITY = 0.4

_COLUMNS = "group x y low high alone"
_FREE = Limits()
# Without a format, Vega-Lite 6 looks for a nearest point's text in the wrong row: "undefined".
_GROUP = alt.Tooltip("group:N", format="")


def banded_lines(lines: Sequence[Line], palette: Palette, axes: Axes, look: Look) -> Drawing:
    """Draw a line and a band per group."""
    hidden = palette.hidden_labels
    lines = [line for line in lines if look.medium == "screen" or line.group not in hidden]
    rows = [line_rows(line, look.points // max(1, len(lines))) for line in lines]
    key = Key.of((line.group for line in lines), palette, look)
    return Drawing(_single_spec(key, axes), {"lines": stacked(rows, _COLUMNS)})


def line_rows(line: Line, most: int, **others: np.ndarray) -> dict[str, Any]:
    """Return a line's thinned columns. ``alone`` marks a point that no line would show."""
    kept = thin(line.y, most)
    gaps = np.pad(np.isnan(line.y[kept]), 1, constant_values=True)
    columns = {"x": line.x, "y": line.y, "low": line.low, "high": line.high, **others}
    return {
        "group": line.group,
        "alone": gaps[:-2] & gaps[2:],
        **{name: values[kept] for name, values in columns.items()},
    }


def on_log_scales(rows: pd.DataFrame, x: Limits, y: Limits) -> pd.DataFrame:
    """Return rows without what a logarithmic axis has no place for."""
    if x.log and "x" in rows:
        rows = rows[rows["x"] > 0]
    if y.log:
        rows = rows.assign(y=rows["y"].where(rows["y"] > 0))
        if "low" in rows:
            # A band that reaches 0 runs off the foot of the chart.
            floor = min(rows["y"].min(), y.low or np.inf) / 1e3
            band = rows[["low", "high"]].clip(lower=floor).where(rows["y"].notna())
            rows = rows.assign(low=band["low"], high=band["high"])
    return rows


def gap_between(key: Key, room: float = 120) -> float:
    """Return the pixels between groups that all have one and the same x."""
    return min(6 if key.look.medium == "paper" else 16, room / max(1, len(key.groups)))


def side_by_side(key: Key, gap: float) -> alt.ExprRef:
    """Return each such group's offset."""
    place = f"indexof(domain('color'), datum.group) - {(len(key.groups) - 1) / 2}"
    return alt.ExprRef(f"({place}) * {gap}")


def line_layers(base: alt.Chart, key: Key, y: alt.Y, **offset: Any) -> list[alt.Chart]:
    """Return the legend, the band, the line, and the whiskers and dots of lone points."""
    paper = key.look.medium == "paper"
    base = base.encode(y=y, color=key.colour(key.line_legend()))
    if paper:  # The HTML report opens on this drawing, which has no hover layer.
        base = base.encode(tooltip=[_GROUP])
    line = base.mark_line(strokeWidth=1.2 if paper else 2.4, strokeJoin="round", clip=True)
    line = line.encode(strokeDash=key.dash(key.line_legend()))
    band = base.mark_area(fillOpacity=band_opacity(len(key.groups)), clip=True)
    dots = base.mark_circle(size=12 if paper else 45, opacity=1, clip=True, **offset)
    whiskers = base.mark_rule(strokeWidth=1 if paper else 2, opacity=0.5, clip=True, **offset)
    low = alt.Y(field="low", type="quantitative", axis=y["axis"], scale=y["scale"])
    return [
        # A legend looks like the first layer that has it, so an empty line goes under the band.
        line.transform_filter("false"),
        band.encode(y=low, y2="high:Q"),
        line,
        whiskers.transform_filter("datum.alone").encode(y=low, y2="high:Q"),
        dots.transform_filter("datum.alone"),
    ]


def rest_layer(base: alt.Chart, key: Key, y: alt.Y) -> alt.Chart:
    """Return the pale lines that go on where a group has fewer runs."""
    width = 1.0 if key.look.medium == "paper" else 2.4
    line = base.transform_filter("datum.fewer_runs")
    line = line.mark_line(strokeWidth=width, strokeOpacity=REST_OPACITY, clip=True)
    legend = key.line_legend()
    return line.encode(y=y, color=key.colour(legend), strokeDash=key.dash(legend))


def band_opacity(groups: int) -> float:
    """Return how strongly bands are filled, when this many overlap."""
    return 0.16 if groups <= 5 else 0.08


def hover_layer(
    base: alt.Chart, key: Key, y: alt.Y, tooltip: Sequence[alt.Tooltip], **offset: Any
) -> alt.Chart:
    """Return a dot that tells the group and numbers of the point nearest the pointer."""
    hover = alt.selection_point(
        name="hover", fields=["x"], on="pointerover", clear="pointerout", nearest=True, empty=False
    )
    opacity = alt.condition(hover, alt.value(1), alt.value(0))
    dots = base.mark_circle(size=70, clip=True, **offset).add_params(hover)
    colour = key.colour(key.line_legend())
    return dots.encode(y=y, color=colour, opacity=opacity, tooltip=[_GROUP, *tooltip])


@lru_cache(maxsize=32)
def _single_spec(key: Key, axes: Axes) -> dict[str, Any]:
    look = key.look
    base = alt.Chart(alt.NamedData("lines")).encode(x=x_channel(axis(axes.x, look, side="x")))
    y = y_channel(axis(axes.y, look, side="y"))
    if look.medium == "paper":
        return key.finish(alt.layer(*line_layers(base, key, y)))
    base = base.transform_filter(theme.visible("group"))
    legend, *layers = line_layers(base, key, y)
    fields = {"x": axes.x, "y": axes.y, "low": "low", "high": "high"}
    tooltip = [alt.Tooltip(f"{name}:Q", title=text, format=NUMBER) for name, text in fields.items()]
    legend = legend.add_params(key.toggle(), theme.zoom())
    hover = hover_layer(base, key, y, tooltip)
    return key.finish(alt.layer(legend, *layers, hover), height=300)


def x_channel(guide: alt.Axis, limits: Limits = _FREE) -> alt.X:
    """Return the field ``x``, on a scale that ends where the data does."""
    return alt.X(field="x", type="quantitative", axis=guide, scale=_scale(limits, nice=False))


def y_channel(guide: alt.Axis, limits: Limits = _FREE, **options: Any) -> alt.Y:
    """Return the field ``y``, on a scale that need not reach 0."""
    return alt.Y(field="y", type="quantitative", axis=guide, scale=_scale(limits, **options))


def _scale(limits: Limits, **options: Any) -> alt.Scale:
    ends = {"domainMin": limits.low, "domainMax": limits.high}
    options |= {name: end for name, end in ends.items() if end is not None}
    return alt.Scale(type="log", **options) if limits.log else alt.Scale(zero=False, **options)
