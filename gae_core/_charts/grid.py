"""The figure for a paper: a grid of panels under one legend, as wide as asked and on one page."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

from gae_core._charts import layout
from gae_core._charts.colours import PRINTED
from gae_core._charts.curve_data import Axes, Limits, Palette, Panel
from gae_core._charts.group_marks import Key, stacked
from gae_core._charts.lines import (
    REST_OPACITY,
    band_opacity,
    gap_between,
    line_layers,
    line_rows,
    on_log_scales,
    rest_layer,
    side_by_side,
)
from gae_core._report import Drawing, Look
from gae_core._settings.curves import CurveSettings

_MARGIN = 3
_MOST_POINTS = 1_000
# Vega-Lite labels wrapped facets whatever it is told, and cannot break a label into lines.
_NO_HEADER = alt.Header(title=None, labelExpr="''", labelFontSize=0, labelPadding=0)


def grid(
    panels: Sequence[Panel],
    palette: Palette,
    axes: Axes,
    settings: CurveSettings,
    look: Look,
    note: str = "",
) -> Drawing:
    """Draw the panels as they will print, whatever the medium.

    The specification's ``usermeta`` holds the plan of the figure, for a script to redraw.

    Args:
        note: What the lines and bands are, printed under the figure.
    """
    look = dataclasses.replace(look, medium="paper", dark=False)
    if not any(len(line.x) for panel in panels for line in panel.lines):
        panels = [Panel("", [])]
    key = Key.of((line.group for p in panels for line in p.lines if len(line.x)), palette, look)
    size = settings.font_size
    notes = layout.wrapped(note, look.width - 6 * size, layout.SMALL * size)
    legend = key.legend_plan
    below = size * (2 + len(notes))
    room = (
        look.width - 2 * _MARGIN - legend.width - size - 4,
        layout.PAGE_HEIGHT - 2 * _MARGIN - legend.height - below,
    )
    placed = layout.lay_out(panels, settings, room)
    has_one_x = all(len({x for line in p.lines for x in line.x[:2]}) == 1 for p in panels)
    plan = {
        **placed._asdict(),
        "cells": [
            {
                "name": panel.title,
                "title": cell.title,
                "summary": panel.summary,
                "normalized": panel.normalized,
                "baseline": None if panel.normalized else settings.baseline,
                "x": cell.x._asdict(),
                "y": cell.y._asdict(),
            }
            for panel, cell in zip(panels, placed.cells, strict=True)
        ],
        "groups": list(zip(key.groups, key.colours(), key.dashes(), strict=True)),
        "axes": axes,
        "gap": gap_between(key, 0.8 * placed.width) if has_one_x else 0,
        "notes": notes,
        "font_sizes": [size, layout.title_size(settings), layout.SMALL * size],
        "band_opacity": band_opacity(len(key.groups)),
        "rest_opacity": REST_OPACITY,
        "legend_columns": legend.columns,
        # Vega centres it on the whole figure, and it belongs beside the panels.
        "y_title_lift": (below - size + legend.height * (-1) ** (palette.legend == "top")) / 2,
        "extra_height": layout.PAGE_HEIGHT - room[1],
    }
    if not axes.x:
        no_ticks: dict[str, list[Any]] = {"ticks": [], "labels": []}
        plan["cells"] = [cell | {"x": cell["x"] | no_ticks} for cell in plan["cells"]]
    if settings.log_y and (settings.baseline or 0) <= 0:
        plan["cells"] = [cell | {"baseline": None} for cell in plan["cells"]]
    rows = on_log_scales(_rows(panels, look.points), *Limits.of(settings))
    # A row of nothing keeps a panel with no line in its place.
    if empty := sorted(set(range(len(panels))) - set(rows["panel"])):
        rows = pd.concat([rows, pd.DataFrame({"panel": empty, "group": "", "fewer_runs": False})])
    return Drawing(_spec(plan, key, settings), {"lines": rows})


def _rows(panels: Sequence[Panel], points: int) -> pd.DataFrame:
    # In reverse, so that the first group lies on top.
    lines = [
        (place, fewer, line)
        for place, panel in enumerate(panels)
        for fewer, part in ((False, panel.lines), (True, panel.rests))
        for line in reversed(part)
        if len(line.x)
    ]
    most = min(_MOST_POINTS, (points - len(panels)) // max(1, len(lines)))
    rows = [{"panel": p, "fewer_runs": fewer, **line_rows(line, most)} for p, fewer, line in lines]
    return stacked(rows, "panel group fewer_runs x y low high alone")


def _spec(plan: dict[str, Any], key: Key, settings: CurveSettings) -> dict[str, Any]:
    size, title_size, small = plan["font_sizes"]
    cell = "cells[parent.panel]"

    def channel(side: str, **options: Any) -> dict[str, Any]:
        ruler = f"{cell}.{side}"
        guide = alt.Axis(
            title=None,
            values=alt.ExprRef(f"{ruler}.ticks"),
            labelExpr=f"{ruler}.labels[indexof({ruler}.ticks, datum.value)]",
            labelFontSize=small,
            labelOverlap=False,
            labelPadding=1.5,
            tickSize=2,
            tickCount=20,
            gridWidth=0.5,
            **options,
        )
        kind = "log" if getattr(settings, f"log_{side}") else "linear"
        scale = alt.Scale(type=kind, domainRaw=alt.ExprRef(f"{ruler}.limits"))  # type: ignore[arg-type]
        return {"field": side, "type": "quantitative", "axis": guide, "scale": scale}

    frame = {"domainColor": "#9AA3B2", "tickColor": "#9AA3B2", "domainWidth": 0.5, "tickWidth": 0.5}
    x = alt.X(**channel("x", grid=False, labelFlush=True, **frame))
    y = alt.Y(**channel("y", domain=False, tickWidth=0.5))
    base = alt.Chart().encode(x=x).transform_filter("datum.group")
    offset = {"xOffset": side_by_side(key, plan["gap"])} if plan["gap"] else {}
    whole = base.transform_filter("!datum.fewer_runs")
    legend, band, line, *lone = line_layers(whole, key, y, **offset)
    if plan["width"] < 120:
        line.mark.strokeWidth = 1
    once = alt.Chart().transform_aggregate(rows="count()", groupby=["panel"])
    baseline = (
        once.transform_calculate(y="cells[datum.panel].baseline")
        .mark_rule(strokeWidth=0.5, clip=True)
        .encode(y=y)
    )
    title = once.mark_text(
        text=alt.ExprRef("cells[datum.panel].title"),
        fontWeight=alt.ExprRef("cells[datum.panel].summary ? 'bold' : 'normal'"),
        fontSize=title_size,
        lineHeight=1.1 * title_size,
        baseline="bottom",
        x=plan["width"] / 2,
        y=alt.ExprRef(f"-1.5 - {1.1 * title_size} * max(0, length(cells[datum.panel].title) - 1)"),
    ).properties(name=PRINTED)
    rest = rest_layer(base, key, y)
    under = alt.Title(
        plan["axes"].x or " ",  # An empty title would take the note with it.
        subtitle=plan["notes"] or alt.Undefined,
        orient="bottom",
        anchor="middle",
        offset=2,
        subtitleFontSize=small,
        subtitleColor="#566070",
    )
    panels = (
        alt.layer(legend, band, baseline, rest, line, *lone, title, data=alt.NamedData("lines"))
        .properties(width=plan["width"], height=plan["height"])
        .facet(
            alt.Facet("panel:O", header=_NO_HEADER),
            columns=plan["columns"],
            bounds="flush",
        )
        .properties(spacing={"row": plan["down"], "column": plan["across"]}, title=under)
        .resolve_scale(x="independent", y="independent")
    )
    beside = alt.Title(
        plan["axes"].y, orient="left", anchor="middle", offset=2, dx=plan["y_title_lift"]
    )
    spec = key.finish(alt.vconcat(panels, title=beside))
    spec["config"]["title"] |= {"fontSize": size, "fontWeight": "normal"}
    spec["config"]["legend"]["layout"] = {
        side: {"anchor": "middle"} for side in ("top", "bottom", "right")
    }
    params = [{"name": "cells", "value": plan["cells"]}]
    return {**spec, "params": params, "padding": _MARGIN, "usermeta": {"plan": plan}}
