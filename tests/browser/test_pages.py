import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from gae_core import analyze_curves, read_runs
from gae_core._render.export import render
from tests.browser.driver import click, download, fill, main_text, serving, settle, upload, visit
from tests.samples import AWKWARD_NAMES, learning_runs, write_logs

expect.set_options(timeout=30_000)


def lines(page):
    return page.locator(".vega-embed").first.locator(".mark-line path")


def toggle(page, label):
    page.locator(".role-legend-label").get_by_text(label, exact=True).first.click(force=True)


def test_calculator_paste_toggle_download_and_page_switch(browser, url):
    page = visit(browser, url)
    assert page.url.endswith("/gae_calculator") and "2.5818" in main_text(page)
    expect(lines(page)).to_have_count(3)
    toggle(page, "TD error")
    expect(lines(page)).to_have_count(2)

    fill(page, "Trajectory name", "Trial 7")
    fill(page, "Rewards", "[2.2 0.4 -0.1 1.6 0.7 0. ]")
    assert "3.5818" in main_text(page)
    steps = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert steps.advantage[0] == pytest.approx(3.58184906409736)
    assert "Trial 7" in PdfReader(io.BytesIO(download(page, "PDF"))).pages[0].extract_text()

    click(page, "Reward curves", "link")
    click(page, "GAE calculator", "link")
    assert "3.5818" in main_text(page)


def test_curves_upload_toggle_drag_and_download(browser, url, tmp_path):
    logs = write_logs(tmp_path / "logs", learning_runs(tasks=["Ant"]))
    page = visit(browser, f"{url}/reward_curves")
    upload(page, logs)
    expected = render(analyze_curves(read_runs(logs)), ".csv")
    assert download(page, "CSV") == expected

    drawn = lines(page).count()
    toggle(page, "PPO")
    expect(lines(page)).to_have_count(drawn // 2)

    click(page, "GAE calculator", "link")
    click(page, "Reward curves", "link")
    assert download(page, "CSV") == expected

    box = page.locator(".vega-embed").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.4, box["y"] + 150)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + 150, steps=4)
    page.mouse.up()
    page.get_by_role("button", name="Clear the range").wait_for()
    settle(page)
    x = pd.read_csv(io.BytesIO(download(page, "CSV"))).x
    assert 8_000 < x.min() < 15_000 < x.max() < 25_000


def test_names_stay_text_and_nothing_is_fetched_elsewhere(browser, url):
    page = visit(browser, f"{url}/reward_curves")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    click(page, "Paste", "radio")
    runs = [f"{name}: {i}, 5, {seed}" for i, name in enumerate(AWKWARD_NAMES) for seed in (7, 9)]
    fill(page, "One run per line", "\n".join(runs))
    lines(page).first.wait_for()
    assert set(AWKWARD_NAMES) <= set(page.locator(".role-legend-label").all_text_contents())
    page.get_by_test_id("stDataFrame").first.hover()
    expect(page.get_by_role("button", name="Search").first).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)
    click(page, "Compare", "tab")
    assert all(name in main_text(page) for name in AWKWARD_NAMES)
    assert page.locator("b#x, img[alt=x]").count() == 0
    assert all(re.match(f"{url}/(static|_stcore)/|blob:|data:", address) for address in requests)


def test_the_run_table_regroups_and_leaves_out(browser, url):
    page = visit(browser, f"{url}/reward_curves")
    click(page, "Paste", "radio")
    fill(page, "One run per line", "A: 1, 1\nA: 3, 3\nB: 8, 8")
    click(page, "Runs", "tab")
    table = page.get_by_test_id("stDataFrame")
    width = table.bounding_box()["width"]
    table.dblclick(position={"x": 0.42 * width, "y": 50}, delay=100)
    page.locator(".gdg-input").fill("B")
    page.locator(".gdg-input").press("Enter", delay=200)
    expect(page.get_by_role("button", name="Undo all edits")).to_be_enabled()
    settle(page)
    table.click(position={"x": 0.09 * width, "y": 84}, delay=100)
    expect(page.get_by_text("2 runs in 1 group")).to_be_visible()
    settle(page)
    curve = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert (set(curve.group), set(curve.raw)) == ({"B"}, {4.5})


def test_a_served_folder_follows_training(browser, tmp_path):
    log = tmp_path / "progress.csv"
    log.write_text("step,reward\n1,1\n2,2\n3,3\n")
    with serving(tmp_path) as server:
        page = visit(browser, f"{server.url}/reward_curves")
        best = page.get_by_test_id("stMetric").filter(has_text="Best")
        expect(best).to_contain_text("3.00")
        with log.open("a") as file:
            file.write("4,77\n")
        expect(best).to_contain_text("77.00")


def test_the_static_report_works_with_the_network_off(browser, tmp_path):
    report = analyze_curves(learning_runs(AWKWARD_NAMES, tasks=["Hopper", "Ant"]))
    (tmp_path / "report.html").write_bytes(render(report, ".html"))
    page = browser.new_page(offline=True)
    problems = []
    page.on("pageerror", problems.append)
    page.on("requestfailed", problems.append)
    page.goto((tmp_path / "report.html").as_uri())
    lines(page).first.wait_for()
    assert set(AWKWARD_NAMES) <= set(page.locator(".role-legend-label").all_text_contents())

    drawn, shape = lines(page).count(), lines(page).last.get_attribute("d")
    toggle(page, "=1+1")
    expect(lines(page)).to_have_count(drawn * 3 // 4)
    page.locator(".alternative").first.select_option(index=1)
    expect(lines(page)).to_have_count(drawn)
    expect(lines(page).last).not_to_have_attribute("d", shape)

    page.locator("#facet").select_option("Ant")
    expect(page.locator("[data-facet='0']").first).to_be_hidden()
    chart = page.locator("[data-facet='1'] .chart svg").first
    chart.hover()
    expect(page.locator("#vg-tooltip-element")).to_be_visible()
    assert not problems and page.locator("b#x").count() == 0


def test_real_monitor_logs_are_two_groups_of_three(browser, url, shared):
    page = visit(browser, f"{url}/reward_curves")
    upload(page, shared / "runs" / "sb3_monitor_seeds")
    curve = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert set(zip(curve.group, curve.n, strict=True)) == {("a2c", 3), ("ppo", 3)}
