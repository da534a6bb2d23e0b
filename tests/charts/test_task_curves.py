import json
import re

import numpy as np
import pytest
import vl_convert
from scipy import stats

from gae_core._charts.colours import DARK, LIGHT
from gae_core._charts.thinning import thin
from gae_core._charts.toggles import TOUCHED, toggled
from gae_core._render.public_report import content_of
from gae_core._report import Chart, Look
from tests.curves.builders import analyze, blocks, scored, seeds

ODD_NAME = "</script> 'a' \"b\" \\"


def sweep(tasks, groups=("PPO", ODD_NAME), points=40):
    random = np.random.default_rng(0)
    return [
        run
        for task in tasks
        for group in groups
        for run in seeds(random.normal(1, 1, (3, points)).cumsum(axis=1), group=group, task=task)
    ]


def svg(drawing):
    data = {k: json.loads(rows.to_json(orient="records")) for k, rows in drawing.datasets.items()}
    size = {"width": 700} if drawing.spec.get("width") == "container" else {}
    return vl_convert.vegalite_to_svg({**drawing.spec, **size, "datasets": data})


def colours(spec):
    scale = json.loads(re.search(r'"scale": (\{"domain": [^{}]*"#[^{}]*\})', json.dumps(spec))[1])
    return dict(zip(scale["domain"], scale["range"], strict=True))


@pytest.mark.parametrize("look", [Look(dark=True), Look("paper", width=234)])
def test_every_chart_draws_with_its_groups_named(look):
    charts = blocks(analyze(sweep("xy"), baseline=20), Chart)
    named = {chart.id: chart for chart in charts}
    assert len(named) == len(charts)
    for chart in map(named.get, ("curves:y", "differences:x", "improvement", "mean-curve")):
        drawing = chart.draw(look)
        assert ("params" in drawing.spec) <= (look.medium == "screen")
        assert ">PPO</text>" in svg(drawing)


def test_the_screen_chart_names_its_band_and_marks_a_failed_run():
    chart = blocks(analyze(seeds([range(40), range(40), [0] * 40]), confidence=0.9), Chart)[0]
    drawing = chart.draw(Look())
    assert chart.brush
    assert "brush" in [parameter["name"] for parameter in drawing.spec["params"]]
    picture = svg(drawing)
    assert ">90% confidence interval, n = 3</text>" in picture
    assert ">did not learn</text>" in picture


def test_a_group_keeps_its_colour_where_another_is_absent():
    charts = blocks(analyze(sweep("x", "abc") + sweep("y", "cb")), Chart)
    every, *others = (colours(chart.draw(Look()).spec) for chart in charts)
    assert len(set(every.values())) == 3
    assert all(some.items() <= every.items() for some in others)


def test_a_spike_in_100_000_points_is_drawn():
    y = np.zeros(100_000)
    y[61_803] = -100
    drawing = blocks(analyze(seeds([y])), Chart)[0].draw(Look())
    assert drawing.datasets["raw"].y.min() == -100
    assert sum(map(len, drawing.datasets.values())) <= 10_000


def test_thinning_keeps_ends_extremes_and_gaps():
    y = np.random.default_rng(0).normal(size=10_007)
    y[5_000] = np.nan
    kept = thin(y, 100)
    assert len(kept) <= 100
    assert {0, 5_000, 10_006, np.nanargmin(y), np.nanargmax(y)} <= set(kept)


def test_many_groups_stay_within_the_points():
    report = analyze(sweep("xy", [f"group {i}" for i in range(40)], points=300))
    for chart in [*blocks(report, Chart), content_of(report).figure()]:
        assert sum(map(len, chart.draw(Look(points=3_000)).datasets.values())) <= 3_000


def test_the_rest_of_a_longer_run_is_drawn_and_marked():
    data = blocks(analyze(seeds([range(10), range(30)])), Chart)[0].draw(Look()).datasets
    shared, rest = (data["lines"][data["lines"].fewer_runs == fewer] for fewer in (False, True))
    assert (shared.x.max(), rest.x.min(), rest.x.max(), data["runs"].x.max()) == (10, 10, 30, 30)
    assert set(shared.n) == {2} and set(rest.n[1:]) == {1}


def test_alternatives_differ_in_smoothing():
    chart = blocks(analyze(seeds([[0, 10] * 10])), Chart)[0]
    swings = [draw(Look()).datasets["lines"].y[10:].std() for draw in chart.alternatives.values()]
    assert swings == sorted(set(swings), reverse=True)
    assert len(swings) == 4


def axis_labels(picture, side):
    axis = re.search(rf'aria-label="{side}-axis.*?role-axis-label(.*?)</g>', picture)[1]
    return [float(text.replace("−", "-")) for text in re.findall(r">([^<]+)</text>", axis)]


def test_the_y_axis_follows_the_runs_that_are_shown_and_not_their_band():
    runs = scored([10, 90], group="a") + scored([700, 900], group="b")
    report = analyze(runs, hidden_groups="b")
    assert report.tables["curve"].high.min() > 500
    labels = axis_labels(svg(blocks(report, Chart)[0].draw(Look())), "Y")
    assert (min(labels), max(labels)) == (10, 90)


def test_no_group_is_left_in_the_colour_that_another_was_given():
    report = analyze(sweep("x", "abc", points=4), group_colors={"a": LIGHT.series[1]})
    found = colours(blocks(report, Chart)[0].draw(Look()).spec)
    assert len({colour.lower() for colour in found.values()}) == 3
    assert found["c"] == LIGHT.series[2]


def test_no_tick_falls_between_two_episodes():
    content = content_of(analyze(seeds([[1, 5, 2, 3, 4]])))
    [chart] = [block for block in content.blocks() if isinstance(block, Chart)]
    assert axis_labels(svg(chart.draw(Look())), "X") == [1, 2, 3, 4, 5]
    [cell] = content.figure().draw(Look("paper")).spec["usermeta"]["plan"]["cells"]
    assert cell["x"]["labels"] == list("12345")


def test_limits_and_log_scales_act_on_a_tasks_chart():
    runs = seeds([[0, *np.geomspace(1, 1e3, 30) * k] for k in (1, 3)])
    chart = blocks(analyze(runs, smoothing="none", log_y=True, y_max=100, x_min=20), Chart)[0]
    picture = svg(chart.draw(Look()))
    assert min(axis_labels(picture, "X")) == 20 and max(axis_labels(picture, "Y")) == 100
    assert "for a log scale" in picture and "NaN" not in re.sub('aria-label=".*?"', "", picture)
    assert "leaves out the points whose y is 0 or less" in chart.caption


def test_hovering_reads_the_group_from_the_nearest_point():
    drawing = blocks(analyze(sweep("x")), Chart)[0].draw(Look())
    marks = vl_convert.vegalite_to_vega(drawing.spec)["marks"]
    [cells] = [mark for mark in marks if mark["name"].endswith("voronoi")]
    tooltip = cells["encode"]["update"]["tooltip"]["signal"]
    assert 'datum.datum["group"]' in tooltip and not re.search(r'(?<!\.)datum\["', tooltip)


def test_a_probability_axis_runs_from_0_to_1():
    runs = [r for t in "xy" for g in (1, 9) for r in scored([g, g + 1], group=str(g), task=t)]
    [chart] = [chart for chart in blocks(analyze(runs), Chart) if chart.id == "improvement"]
    drawing = chart.draw(Look())
    assert drawing.datasets["headings"].heading.tolist() == ["9 beats 1"]
    assert drawing.datasets["bars"].x.tolist() == [1]
    labels = axis_labels(svg(drawing), "X")
    assert (min(labels), max(labels)) == (0, 1)


def selections(spec):
    return {p["name"]: p["value"] for p in spec["params"] if p["name"].startswith("hidden_")}


def test_legend_clicks_become_settings_that_draw_the_same_legend_again():
    runs, names = sweep("x", "ab") + sweep("y", "c"), {"a": "Ours"}
    spec = blocks(analyze(runs, display_names=names, hidden_groups="c"), Chart)[0].draw(Look()).spec
    clicked = selections(spec)
    assert toggled(clicked, spec) == {"hidden_groups": ("c",)}
    clicked["hidden_group"] = [{"group": TOUCHED}, {"group": "Ours"}]
    clicked["hidden_part"] = [{"part": part} for part in (TOUCHED, "band", "raw")]
    changes = toggled(clicked, spec)
    assert changes["hidden_groups"] == ("c", "a")
    assert {"cumulative", "baseline"} <= set(changes["traces"]) and "band" not in changes["traces"]
    again = blocks(analyze(runs, display_names=names, baseline=3, **changes), Chart)[0].draw(Look())
    assert selections(again.spec)["hidden_part"] == clicked["hidden_part"]
    assert {"group": "Ours"} in selections(again.spec)["hidden_group"]


def test_names_order_and_colours_are_the_same_in_every_chart():
    style = {"display_names": "b=Ours", "group_order": "b", "group_colors": "a=#56B4E9"}
    report = analyze(sweep("xy", "ab"), **style)
    for chart in [*blocks(report, Chart)[:6], content_of(report).figure()]:
        found = colours(chart.draw(Look()).spec)
        # The page's stylesheet would swap the theme's own spelling of this colour.
        assert list(found.items()) == [("Ours", LIGHT.series[0]), ("a", DARK.series[0].lower())]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, range(24, 30)),
        ({"direction": "lower"}, range(6)),
        ({"top_groups": 2, "focus": "7", "group_order": "3"}, (3, 7, 28, 29)),
    ],
)
def test_many_groups_open_on_the_best_few_in_distinct_colours(settings, expected):
    runs = [run for group in range(30) for run in scored([group, group + 0.5], group=str(group))]
    content = content_of(analyze(runs, **settings))
    for chart in content.sections[1].blocks, [content.figure()]:
        [chart] = [block for block in chart if isinstance(block, Chart)]
        found = colours(chart.draw(Look()).spec)
        assert set(found) == set(map(str, expected))
        assert len(set(found.values())) == len(found)
        assert f"{len(found)} of 30 groups are drawn" in chart.caption


@pytest.mark.parametrize("look", [Look(), Look("paper", width=234)])
def test_runs_of_one_point_show_their_interval(look):
    picture = svg(blocks(analyze(seeds([[1.0], [2.0], [4.0]])), Chart)[0].draw(look))
    (whisker,) = re.findall(r'<line[^>]*y2="(-?[\d.]+)"[^>]*opacity="0.5"', picture)
    assert abs(float(whisker)) > 50
    assert "1.000000</text>" not in picture


def test_the_axis_shows_both_ends_of_a_whisker():
    ends = blocks(analyze(seeds([[1.0], [2.0], [4.0]])), Chart)[0].draw(Look()).datasets["ends"]
    interval = stats.t.interval(0.95, 2, 7 / 3, stats.sem([1, 2, 4]))
    assert ends[ends["part"] == "band"]["y"].tolist() == pytest.approx(interval)


@pytest.mark.parametrize("look", [Look(), Look("paper", width=234)])
def test_the_whiskers_of_groups_stand_side_by_side(look):
    runs = [run for group in ("a", ODD_NAME) for run in seeds([[1.0], [2.0], [4.0]], group=group)]
    picture = svg(blocks(analyze(runs), Chart)[0].draw(look))
    places = re.findall(r'<line[^>]*translate\(([\d.]+),[^>]*opacity="0.5"', picture)
    assert len(places) == 2
    assert 5 < abs(float(places[0]) - float(places[1])) < 20


def test_the_legend_of_final_scores_names_no_smoothing():
    picture = svg(blocks(analyze(seeds([[1.0], [2.0], [4.0]])), Chart)[0].draw(Look()))
    assert ">Mean<" in picture
    assert not re.search(">(Smoothed|Raw|Cumulative)", picture)
