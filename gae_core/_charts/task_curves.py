"""The chart of one task: runs, raw aggregate, smoothed line, band, baseline and running total."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gae_core._charts import theme
from gae_core._charts.curve_data import Axes, GroupCurves, Limits, Palette, counts_whole
from gae_core._charts.group_marks import NUMBER, Key, axis, stacked
from gae_core._charts.lines import (
    gap_between,
    hover_layer,
    line_layers,
    line_rows,
    on_log_scales,
    rest_layer,
    side_by_side,
    x_channel,
    y_channel,
)
from gae_core._charts.thinning import thin
from gae_core._charts.toggles import TOUCHED
from gae_core._report import Drawing, Look
from gae_core._settings.curves import CurveSettings

_CROSS = "M-.9,-.6L-.6,-.9L0,-.3L.6,-.9L.9,-.6L.3,0L.9,.6L.6,.9L0,.3L-.6,.9L-.9,.6L-.3,0Z"
# The parts that a reader can switch off, and their symbols in the legend.
_SYMBOLS = {
    "line": "M-1,-.25H1V.25H-1Z",
    "band": "M-1,-.1L1,-.9V.1L-1,.9Z",
    "runs": "M-1,-.55H1V-.43H-1ZM-1,-.06H1V.06H-1ZM-1,.43H1V.55H-1Z",
    "raw": "M-1,.5L-.4,-.8L.2,.4L.9,-.7L1,-.5L.2,.8L-.4,-.4L-.85,.6Z",
    "baseline": "M-1,-.12H-.2V.12H-1ZM.2,-.12H1V.12H.2Z",
    "failed": _CROSS,
    "cumulative": "M-1,.8L1,-.8V.8Z",
    "rest": "M-1,-.25H0V-.06H1V.06H0V.25H-1Z",
}
# The most groups with which a part is on at first; with more it buries the smoothed lines.
_SHOWN_AT_FIRST = {"cumulative": 0, "raw": 1, "runs": 8, "band": 8}
_FEWEST_RUN_POINTS = 25


def reward_curves(
    groups: Sequence[GroupCurves],
    palette: Palette,
    axes: Axes,
    settings: CurveSettings,
    look: Look,
    *,
    aggregate: str,
    band: str,
) -> Drawing:
    """Draw a task's groups.

    Args:
        aggregate: What the line is, such as ``mean``.
        band: What the band is; empty if there is none.
    """
    screen, hidden, limits = look.medium == "screen", palette.hidden_labels, Limits.of(settings)
    groups = [group for group in groups if screen or group.line.group not in hidden]
    data = _frames(groups, settings.baseline, look.points)
    data = {name: on_log_scales(rows, *limits) for name, rows in data.items()}
    are_dots = data["lines"]["x"].nunique() == 1
    labels = {
        "line": aggregate[:1].upper() + aggregate[1:] if are_dots else f"Smoothed {aggregate}",
        "band": band,
        "rest": "Fewer runs" if any(len(group.rest.x) for group in groups) else "",
        "runs": "Runs" if len(data["runs"]) and not are_dots else "",
        "raw": f"Raw {aggregate}" if screen and not are_dots else "",
        "baseline": "" if settings.baseline is None else f"Baseline {settings.baseline:g}",
        "failed": "Flagged runs" if len(data["failed"]) else "",
        "cumulative": "Cumulative" if screen and not are_dots else "",
    }
    shown: Sequence[str] | None = settings.traces
    if shown is None:
        shown = [part for part in _SYMBOLS if len(groups) <= _SHOWN_AT_FIRST.get(part, np.inf)]
    parts = tuple(part for part, label in labels.items() if label and (screen or part in shown))
    data["ends"] = _ends(data, parts, {g.line.group: g.reach for g in groups}, *limits)
    key = Key.of((group.line.group for group in groups), palette._replace(hidden=()), look)
    is_one_x = are_dots and len(groups) > 1
    spec = _spec(key, axes, limits, parts, counts_whole(group.line for group in groups), is_one_x)
    if not screen:
        return Drawing(spec, data)
    # What a click or a setting changes is kept out of the cached specification.
    off = {"group": hidden, "part": [part for part in _SYMBOLS if part not in shown]}
    values = {
        f"hidden_{field}": {"value": [{field: entry} for entry in (TOUCHED, *entries)]}
        for field, entries in off.items()
    }
    params = [param | values.get(param["name"], {}) for param in spec["params"]]
    about = {
        "names": [(style.label, style.name) for style in key.palette.styles],
        "hidden": palette.hidden,
        "parts": [(part, labels[part], part in shown) for part in parts],
        "traces": list(_SYMBOLS),
    }
    params.insert(0, {"name": "labels", "value": labels})
    return Drawing({**spec, "params": params, "usermeta": about}, data)


def _frames(
    groups: Sequence[GroupCurves], baseline: float | None, most: int
) -> dict[str, pd.DataFrame]:
    """Return the rows of each part, about `most` in all."""
    share = most // (5 * max(1, len(groups)))
    lines = []
    for g in groups:
        shared = line_rows(g.line, share, n=g.n, raw=g.raw, cumulative=g.cumulative)
        unknown = np.full(len(g.rest.x), np.nan)
        rest = line_rows(g.rest, share // 4, n=g.rest_n, raw=unknown, cumulative=unknown)
        lines += [shared | {"fewer_runs": False}, rest | {"fewer_runs": True}]
    raws = [
        {"group": g.line.group, "x": g.line.x[kept], "y": g.raw[kept]}
        for g in groups
        for kept in [thin(g.raw, share)]
    ]
    runs, failures = _run_frames(groups, most // 2 - 1)
    return {
        "lines": stacked(lines, "group fewer_runs x y low high alone n raw cumulative"),
        "raw": stacked(raws, "group x y"),
        "runs": runs,
        "failed": failures,
        "baseline": pd.DataFrame({"y": [] if baseline is None else [baseline]}, dtype=float),
    }


def _ends(
    data: dict[str, pd.DataFrame],
    parts: Sequence[str],
    reach: dict[str, tuple[float, float]],
    x: Limits,
    y: Limits,
) -> pd.DataFrame:
    """Return the lowest and highest y of each part of each group. The axis spans those shown."""
    found = [("", "baseline", value) for value in data["baseline"]["y"] if "baseline" in parts]
    for part in (part for part in parts if part not in ("baseline", "cumulative")):
        rows = data.get(part, data["lines"])
        at, groups = rows["x"].to_numpy(float), rows["group"].to_numpy(object)
        seen = at.clip(x.low, x.high) == at
        if part not in data:
            seen &= rows["fewer_runs"].to_numpy() == (part == "rest")
        values = np.array([rows[c] for c in (("low", "high") if part == "band" else "y")], float)
        for group in reach:
            known = values[:, seen & (groups == group)]
            known = known.clip(*reach[group]) if part == "band" else known
            known = known[known > (0 if y.log else -np.inf)]
            found += [(group, part, end(known)) for end in (np.min, np.max) if len(known)]
    return pd.DataFrame(found, columns=["group", "part", "y"]).astype({"y": float})


def _run_frames(groups: Sequence[GroupCurves], most: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the runs' lines and the marks on failed ones, within `most` rows together."""
    runs = [(g, run) for g in groups for run in g.runs if not np.isnan(run.points.y).all()]
    runs.sort(key=lambda pair: not pair[1].failure)
    runs = runs[: max(1, most // _FEWEST_RUN_POINTS)]
    lines, marks = [], []
    for number, (group, (name, points, failure, at)) in enumerate(runs):
        # A lone run is the group's line already.
        if len(group.runs) > 1 or not len(group.line.x):
            kept = thin(points.y, most // len(runs) - 1)
            lines.append(
                {
                    "group": group.line.group,
                    "run": number,
                    "failed": bool(failure),
                    "x": points.x[kept],
                    "y": points.y[kept],
                }
            )
        if failure and not at < points.x[0] and not at > points.x[-1]:
            x, y = points.known()
            nearest = 3 * len(x) // 4 if np.isnan(at) else min(int(x.searchsorted(at)), len(x) - 1)
            marks.append((group.line.group, name, failure, at, x[nearest], y[nearest]))
    failures = pd.DataFrame(marks, columns=["group", "run", "failure", "at", "x", "y"])
    # One label of each kind: failed seeds often lie on top of each other.
    failures["words"] = failures["failure"].mask(failures["failure"].duplicated(), "")
    return stacked(lines, "group run failed x y"), failures


@lru_cache(maxsize=64)
def _spec(
    key: Key,
    axes: Axes,
    limits: tuple[Limits, Limits],
    parts: tuple[str, ...],
    whole_x: bool,
    is_one_x: bool,
) -> dict[str, Any]:
    look = key.look
    screen = look.medium == "screen"
    ticks: dict[str, Any] = {"tickMinStep": int(whole_x)} if axes.x else {"values": []}
    x = x_channel(axis(axes.x, look, side="x", grid=False, **ticks), limits[0])
    y = y_channel(axis(axes.y, look, side="y"), limits[1], domain=alt.ExprRef("y_ends"))

    def source(name: str) -> alt.Chart:
        chart = alt.Chart(alt.NamedData(name)).encode(x=x)
        return chart.transform_filter(theme.visible("group")) if screen else chart

    def part(name: str, chart: alt.Chart) -> alt.Chart:
        return chart.transform_filter(theme.visible("part", f"'{name}'")) if screen else chart

    offset = {"xOffset": side_by_side(key, gap_between(key))} if is_one_x else {}
    legend, band, line, whiskers, dots = line_layers(
        source("lines").transform_filter("!datum.fewer_runs"), key, y, **offset
    )
    colour = key.colour(key.line_legend())
    runs = (
        source("runs")
        .mark_line(strokeWidth=0.9 if screen else 0.4, clip=True)
        .encode(y=y, detail="run:N", color=colour)
        .encode(strokeOpacity=alt.condition("datum.failed", alt.value(0.75), alt.value(0.25)))
    )
    raw = source("raw").mark_line(strokeWidth=1, strokeOpacity=0.55, clip=True)
    baseline = alt.Chart(alt.NamedData("baseline")).mark_rule(strokeDash=[6, 4], clip=True)
    drawn = {
        "band": [band, whiskers],
        "runs": [runs],
        "baseline": [baseline.encode(y=y)],
        "raw": [raw.encode(y=y, color=colour)],
        "rest": [rest_layer(source("lines"), key, y)],
        "line": [line, dots],
        "failed": _failure_layers(source("failed"), key, y),
    }
    under, marks = (
        [part(name, layer) for name in names if name in parts for layer in drawn[name]]
        for names in (list(drawn)[:-1], ["failed"])
    )
    ends = alt.Chart(alt.NamedData("ends")).mark_point(opacity=0)
    if screen:
        ends = ends.transform_filter(f"{theme.visible('group')} && {theme.visible('part')}")
    ends = ends.transform_extent("y", "y_ends").transform_filter("false")
    if not screen:
        return key.finish(alt.layer(legend, ends, *under, *marks))

    legend = legend.add_params(key.toggle(), theme.zoom(), theme.brush())
    rest_shown = theme.visible("part", "'rest'")
    near = source("lines").transform_filter(f"!datum.fewer_runs || {rest_shown}")
    hover = hover_layer(near, key, y, _tooltip(axes, "band" in parts), **offset)
    rewards = alt.layer(legend, ends, *under, _parts_legend(parts, key), hover, *marks)
    totals = part("cumulative", _cumulative_layer(source("lines"), key, axes))
    # Nested by hand: Altair would give each parameter to every inner layer, which Vega refuses.
    spec = theme.finish(rewards, look, height=380)
    layers = [
        {"layer": spec["layer"]},
        totals.to_dict(validate=False, context={"top_level": False}),
    ]
    # Resizing makes room for the second axis when the reader switches it on.
    autosize = {**spec["autosize"], "resize": True}
    return {
        **spec,
        "layer": layers,
        "resolve": {"scale": {"y": "independent"}},
        "autosize": autosize,
    }


def _failure_layers(base: alt.Chart, key: Key, y: alt.Y) -> list[alt.Chart]:
    screen = key.look.medium == "screen"
    tooltip = ["group:N", "run:N", "failure:N", alt.Tooltip("at:Q", format=NUMBER)]
    cross = base.mark_point(
        shape=_CROSS, size=170 if screen else 30, opacity=1, filled=True, clip=True
    )
    side = alt.ExprRef("scale('x', datum.x) > width / 2 ? 'right' : 'left'")
    words = base.mark_text(align=side, dy=-12 if screen else -7, clip=True)
    return [
        cross.encode(y=y, color=key.colour(key.line_legend()), tooltip=tooltip),
        words.encode(y=y, text="words:N"),
    ]


def _cumulative_layer(base: alt.Chart, key: Key, axes: Axes) -> alt.Chart:
    shown = theme.visible("part", "'cumulative'")
    guide = axis(
        f"cumulative {axes.y}",
        key.look,
        side="y",
        orient="right",
        grid=False,
        domain=False,
        titleOpacity=alt.ExprRef(f"{shown} ? 1 : 0"),
        titleFontSize=alt.ExprRef(f"{shown} ? 12 : 0"),
    )
    return base.mark_line(strokeDash=[2, 3], strokeWidth=1.8, clip=True).encode(
        y=alt.Y("cumulative:Q", axis=guide), color=key.colour(key.line_legend())
    )


def _parts_legend(parts: tuple[str, ...], key: Key) -> alt.Chart:
    """Return an invisible layer that carries the legend of parts."""
    room = "(containerSize()[0] || width)"
    legend = theme.toggle_legend(
        "part",
        title=None,
        orient="bottom",
        labelExpr="labels[datum.value]",
        columns=alt.ExprRef(f"{room} > 860 ? {len(parts)} : {room} > 520 ? 4 : 2"),
        symbolStrokeWidth=0,
        columnPadding=14,
    )
    scale = alt.Scale(domain=list(parts), range=[_SYMBOLS[part] for part in parts])
    return (
        alt.Chart(alt.NamedData("baseline"))
        .add_params(theme.legend_toggle("part"))
        .mark_point(filled=True, color=theme.ink(key.look), opacity=1)
        .transform_filter("false")
        .encode(shape=alt.Shape("part:N", scale=scale, legend=legend))
    )


def _tooltip(axes: Axes, band: bool) -> list[alt.Tooltip]:
    titles = {
        "y": "smoothed",
        **({"low": "band from", "high": "band to"} if band else {}),
        "raw": "raw",
        "cumulative": "cumulative",
        "n": "runs",
    }
    return [
        *[alt.Tooltip("x:Q", title=axes.x, format=",.3~f")] * bool(axes.x),
        *(alt.Tooltip(f"{name}:Q", title=title, format=NUMBER) for name, title in titles.items()),
    ]
