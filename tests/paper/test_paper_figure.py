import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from gae_core import InputError
from gae_core._render import fonts, printed_chart
from gae_core._render.export import render
from gae_core._render.public_report import content_of
from gae_core._report import Look, Text
from tests.charts.test_task_curves import svg, sweep
from tests.curves.builders import analyze, blocks, close, messages, scored, seeds
from tests.paper.benchmark import TASKS, control_runs

FIVE = ["dog-run", "dog-walk", "hopper-stand", "walker-run", "walker-walk"]


def drawn(runs, width=486, **settings):
    return content_of(analyze(runs, **settings)).figure().draw(Look("paper", width=width))


def cells(runs, **settings):
    return drawn(runs, **settings).spec["usermeta"]["plan"]["cells"]


def size(picture):
    return tuple(map(float, re.search(r'width="([\d.]+)" height="([\d.]+)"', picture).groups()))


def texts(picture):
    found = re.findall(r"<text[^>]*>(.*?)</text>", picture)
    return [text for text in (re.sub("<.*?>", "", text) for text in found) if text]


def test_with_no_settings_39_tasks_fit_a_page_and_say_each_thing_once():
    drawing = drawn(control_runs())
    picture = svg(drawing)
    width, height = size(picture)
    assert width == pytest.approx(486, abs=2) and height <= 492
    words = texts(picture)
    assert [words.count(once) for once in ("reward", "tdmpc2", *TASKS)] == [1] * 41
    [under] = [text for text in words if "Bands: 95% confidence interval, n = 2 to 3" in text]
    assert "trailing mean" in under and words.count("step") == 1
    assert drawing.datasets["lines"].low.min() < -50
    for cell in drawing.spec["usermeta"]["plan"]["cells"][1:]:
        assert -50 < cell["y"]["limits"][0] < 0 and 900 < cell["y"]["limits"][1] < 1050


@pytest.mark.parametrize(
    ("width", "tasks", "settings"),
    [
        (234, [""], {"font_size": 11, "legend": "bottom"}),
        (234, ["x", "a very long task name " * 4], {}),
        (486, "abcdefg", {"legend": "right", "grid_columns": 2}),
    ],
)
def test_the_figure_has_its_width(width, tasks, settings):
    runs = sweep(tasks, groups=("PPO", "a long name of a method " * 4, "SAC"), points=8)
    picture = svg(drawn(runs, width, **settings))
    assert size(picture)[0] == pytest.approx(width, rel=0.025)
    assert "alongnameofamethod" * 4 in "".join("".join(texts(picture)).split())


@pytest.mark.parametrize(("scale", "offset"), [(1e-5, -0.01), (1, 1e6), (1e-9, 0), (1e20, 0)])
def test_tick_labels_are_the_values_they_mark(scale, offset):
    [cell] = cells(seeds([scale * np.arange(30) + offset]))
    values = [float(label.replace("−", "-")) for label in cell["y"]["labels"]]
    assert len(values) > 1
    close(values, cell["y"]["ticks"], atol=0)


def test_a_figure_with_no_curve_is_empty_axes():
    chart = content_of(analyze(seeds([[1, 2, 3]]), start=10)).figure()
    assert "episode" in texts(svg(chart.draw(Look("paper"))))
    assert "No group has a curve" in chart.caption


def test_panels_are_chosen_and_ordered_by_name_glob_or_display_name():
    settings = {"panels": "walker-*, Dog", "display_names": "dog-run=Dog"}
    names = [cell["name"] for cell in cells(control_runs(FIVE), **settings)]
    assert names == ["Normalized IQM, 5 tasks", "walker-run", "walker-walk", "Dog"]
    with pytest.raises(InputError, match=r'No task matches "cat-\*". The tasks are dog-run'):
        cells(control_runs(FIVE), panels="cat-*")


@pytest.mark.parametrize(
    ("statistic", "formula"), [("mean", np.mean), ("iqm", lambda v: stats.trim_mean(v, 0.25))]
)
def test_the_first_panel_is_the_aggregate_in_the_tasks_unit_if_they_share_one(statistic, formula):
    scores = np.random.default_rng(1).uniform(0, 1000, (4, 3))
    runs = [run for task, row in zip(FIVE, scores, strict=False) for run in scored(row, task=task)]
    rows = drawn(runs, reference_scores="dmcontrol", aggregate_panel=statistic).datasets["lines"]
    close(rows[rows.panel == 0].y, [formula(scores.ravel())] * 3)
    assert [cell["name"] for cell in cells(runs, aggregate_panel="none")] == FIVE[:4]


@pytest.mark.parametrize(
    ("shared", "expected"),
    [("auto", (2, 2)), ("none", (2, 2)), ("x", (1, 2)), ("y", (2, 1)), ("both", (1, 1))],
)
def test_unlike_tasks_share_the_axes_that_are_asked_for(shared, expected):
    runs = seeds([range(10)], task="a") + seeds([range(0, 900, 9)], task="b")
    found = cells(runs, shared_axes=shared)
    assert tuple(len({cell[side]["limits"] for cell in found}) for side in "xy") == expected


def test_limits_and_log_scales_leave_a_normalized_panel_its_range():
    drawing = drawn(control_runs(FIVE), x_max=3e6, y_min=100, y_max=800, log_x=True, log_y=True)
    first, *others = drawing.spec["usermeta"]["plan"]["cells"]
    assert {cell["y"]["limits"] for cell in others} == {(100, 800)}
    assert {cell["x"]["limits"] for cell in (first, *others)} == {(2e5, 3e6)}
    assert 0 < first["y"]["limits"][0] < first["y"]["limits"][1] < 1.5
    picture = svg(drawing)
    assert picture.count("for a log scale") == 12
    assert "NaN" not in re.sub('aria-label=".*?"', "", picture)


def test_legend_note_type_and_hidden_groups_follow_the_settings():
    runs = sweep("x", "abc", points=8)
    picture = svg(drawn(runs, font_size=12.5, figure_note=False, hidden_groups="b"))
    assert [name in texts(picture) for name in "abc"] == [True, False, True]
    assert "Bands" not in picture and re.search(r'font-size="12.5px"[^>]*>reward<', picture)
    assert "a" not in texts(svg(drawn(runs, legend="none")))
    assert "Not drawn: b." in content_of(analyze(runs, hidden_groups="b")).figure().caption


def test_longer_runs_go_on_as_a_marked_line():
    chart = content_of(analyze(seeds([[1] * 10, [3] * 30]))).figure()
    rows = chart.draw(Look("paper")).datasets["lines"]
    assert set(rows[~rows.fewer_runs].y) == {2} and set(rows[rows.x > 10].y) == {3}
    assert rows[rows.x > 10].fewer_runs.all() and "Pale lines" in chart.caption


def test_the_first_panel_goes_on_pale_while_every_task_has_a_run():
    runs = [run for task in FIVE[:3] for run in seeds([[100] * 40, [300] * 40], task=task)]
    runs += seeds([[900] * 20], task=FIVE[0])
    rows = drawn(runs, reference_scores="dmcontrol", aggregate_panel="mean").datasets["lines"]
    solid, pale = (rows[(rows.panel == 0) & (rows.fewer_runs == fewer)] for fewer in (False, True))
    assert (solid.x.max(), pale.x.min(), pale.x.max()) == (20, 20, 40)
    close(solid.y, [(1300 / 3 + 400) / 3] * len(solid))
    close(pale.y, [solid.y.iloc[0], *[200] * (len(pale) - 1)])


def test_the_caption_claims_no_interval_and_no_group_that_the_first_panel_lacks():
    runs = [run for task in "xyz" for run in scored([1], task=task, group="a")]
    runs += [run for task in "xyz" for run in scored([2], task=task, group="b")]
    caption = content_of(analyze(runs + scored([3], task="x", group="c"))).figure().caption
    assert "interval" not in caption and "it leaves out c," in caption


def test_title_case_merges_no_tasks_and_solid_lines_have_no_dashes():
    runs = sweep(["dog-run", "dog_run", "cup-catch", "Ant-v4"], points=4)
    settings = {"title_case": True, "dashed_lines": False, "display_names": "cup-catch=cup"}
    plan = drawn(runs, **settings).spec["usermeta"]["plan"]
    names = [cell["name"] for cell in plan["cells"][1:]]
    assert names == ["Dog Run (dog-run)", "Dog Run (dog_run)", "cup", "Ant-v4"]
    assert {dash for *_, dash in plan["groups"]} == {(1, 0)}


def test_a_mistyped_name_in_a_setting_gets_the_nearest():
    report = analyze(control_runs(FIVE[:1]), group_colors="dreamer3=red")
    assert messages(report)["unknown_name"].endswith("Did you mean dreamerv3?")
    assert "unknown_name" not in messages(analyze(sweep("xy"), display_names="x=X, PPO=Ours"))


def test_charts_go_by_name_and_by_the_numbers_of_release_1():
    content = content_of(analyze(sweep(["Ant", "a:b"], points=8), display_names="Ant=Insect"))
    for name in "curves:Ant", "Ant", "Insect", "curves:Insect", "curves-0":
        assert printed_chart.chosen(content, name).title == "Insect: Reward curves"
    assert printed_chart.chosen(content, "differences:Ant").title.startswith("Insect: Differences")
    for name in "differences:a:b", "differences-1":
        assert printed_chart.chosen(content, name).title.startswith("a:b: Differences")
    assert printed_chart.chosen(content, "figure").id == "figure"
    with pytest.raises(InputError, match=r"figure, curves:TASK, .* one of Insect and a:b"):
        printed_chart.chosen(content, "curves-2")


def test_letters_that_no_font_has_get_a_warning():
    # Few machines have a font for Linear A, and the engine brings one for Cyrillic.
    if not fonts.undrawable("𐘀"):
        pytest.skip("this machine has a font for Linear A")
    assert fonts.undrawable("Привет ǎ") == ""
    with pytest.warns(UserWarning, match="No font on this machine has 𐘀, so"):
        render(analyze(sweep("x", ["Привет 𐘀", "b"], points=4)), ".png")


def final_scores(x=None):
    cells = [(group, task) for group in "ab" for task in "uvw"]
    return [r for g, t in cells for r in seeds([[1.0], [2.0], [4.0]], x, group=g, task=t)]


def test_the_whiskers_of_final_scores_stand_side_by_side_and_are_whole():
    drawing = drawn(final_scores())
    places = re.findall(r'<line[^>]*translate\(([\d.]+),[^>]*opacity="0.5"', svg(drawing))
    assert (len(places), len(set(places))) == (8, 2)
    low, high = drawing.spec["usermeta"]["plan"]["cells"][0]["y"]["limits"]
    summary = drawing.datasets["lines"].query("panel == 0")
    assert low <= summary.low.min() < summary.high.max() <= high


def test_final_scores_with_no_x_are_not_said_to_be_at_an_episode():
    def words(runs):
        content = content_of(analyze(runs))
        verdicts = [block.text for block in blocks(analyze(runs), Text) if block.role == "verdict"]
        captions = [content.figure().caption, content.results().title]
        return " ".join([*verdicts, *captions, *texts(svg(drawn(runs)))])

    assert not re.search("episode|during training|last tenth|Lines", words(final_scores()))
    assert "at step 500" in words([replace(run, x_unit="step") for run in final_scores([500])])
