import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from gae_core import analyze_curves, read_runs
from gae_core._render.export import render
from tests.browser.driver import (
    click,
    download,
    drag,
    fill,
    main_text,
    serving,
    settle,
    untick,
    upload,
    visit,
)
from tests.samples import AWKWARD_NAMES, learning_runs, write_files, write_logs

expect.set_options(timeout=30_000)


def lines(page):
    return page.locator(".vega-embed").first.locator(".mark-line path")


def toggle(page, label):
    page.locator(".role-legend-label").get_by_text(label, exact=True).first.click(force=True)


def test_calculator_paste_toggle_download_and_page_switch(browser, url):
    page = visit(browser, url)
    assert page.url.partition("?")[0].endswith("/gae_calculator") and "2.5818" in main_text(page)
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


def test_uploads_outlast_a_page_switch_and_a_double_click_removes_one(page, tmp_path):
    logs = write_logs(tmp_path / "logs", learning_runs(tasks=["Ant"]))
    upload(page, logs)
    expected = render(analyze_curves(read_runs(logs)), ".csv")
    click(page, "GAE calculator", "link")
    click(page, "Reward curves", "link")
    assert download(page, "CSV") == expected

    upload(page, write_files(tmp_path, {"DQN.csv": "step,reward\n1,2\n2,3\n"}) / "DQN.csv")
    page.get_by_role("button", name="Remove", exact=True).first.dblclick(delay=150)
    settle(page)
    expect(page.get_by_text("1 run in 1 group, on")).to_be_visible()


def test_legends_and_a_dragged_range_outlast_each_other_and_a_reload(page):
    click(page, "Paste", "radio")
    rows = (f"{run.group}: {run.y.round(1).tolist()}" for run in learning_runs(tasks=["Ant"]))
    fill(page, "One run per line", text := "\n".join(rows))
    lines(page).first.wait_for()
    drawn = lines(page).count()
    drag(page, 0.5, 0.503)  # A slip of three pixels.
    expect(lines(page)).to_have_count(drawn)
    expect(page.get_by_role("button", name="Clear the range")).to_have_count(0)

    toggle(page, "PPO")
    settle(page)
    drag(page, 0.4, 0.7)
    page.get_by_role("button", name="Clear the range").wait_for()
    fill(page, "Baseline", "150")
    page.reload()
    expect(lines(page)).to_have_count(drawn // 2)
    expect(page.get_by_role("textbox", name="One run per line")).to_have_value(text)
    x = pd.read_csv(io.BytesIO(download(page, "CSV"))).x
    assert 8 < x.min() < 15 < x.max() < 25

    page.locator("[class*=st-key-switches] button").first.press("Space")
    expect(lines(page)).to_have_count(drawn)

    light = lines(page).last.evaluate("line => getComputedStyle(line).stroke")
    page.emulate_media(color_scheme="dark")
    expect(lines(page).last).not_to_have_css("stroke", light)


def test_names_stay_text_and_nothing_is_fetched_elsewhere(page, url):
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


def test_a_run_that_arrives_in_a_served_folder_leaves_the_edits_and_the_typing(browser, tmp_path):
    def logs(**levels):
        texts = {f"{name}.csv": f"step,reward\n1,{n}\n2,{n}\n" for name, n in levels.items()}
        write_files(tmp_path, {name.replace("_", "/seed_"): text for name, text in texts.items()})

    logs(ppo_0=1, ppo_1=3, ppo_2=8)
    with serving(tmp_path) as server:
        page = visit(browser, f"{server.url}/reward_curves")
        click(page, "Runs", "tab")
        untick(page, 1)
        table = page.get_by_test_id("stDataFrame")
        table.dblclick(position={"x": 0.4 * table.bounding_box()["width"], "y": 50}, delay=100)
        page.locator(".gdg-input").fill("sa")

        logs(sac_0=20)
        expect(page.get_by_text("3 runs in 2 groups, on")).to_be_visible()
        settle(page)
        page.keyboard.type("c")
        # On a starved CPU, the grid can lose an edit whose Enter comes at once.
        settle(page)
        page.keyboard.press("Enter", delay=200)
        expect(page.get_by_text('Move run "ppo/seed_0" to group "sac"')).to_be_visible()
        settle(page)
        curve = pd.read_csv(io.BytesIO(download(page, "CSV")))
        assert dict(zip(curve.group, curve.raw, strict=True)) == {"ppo": 8, "sac": 10.5}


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


def test_real_monitor_logs_are_two_groups_of_three(browser, url, shared):
    page = visit(browser, f"{url}/reward_curves")
    upload(page, shared / "runs" / "sb3_monitor_seeds")
    curve = pd.read_csv(io.BytesIO(download(page, "CSV")))
    assert set(zip(curve.group, curve.n, strict=True)) == {("a2c", 3), ("ppo", 3)}


LATE_TAB_NAMES = """
const listen = WebSocket.prototype.addEventListener;
let queue = Promise.resolve();
WebSocket.prototype.addEventListener = function (kind, handle) {
    const later = (event) => {
        const isLate = new TextDecoder().decode(event.data).includes("Figure");
        const pause = () => isLate && new Promise((go) => setTimeout(go, 200));
        queue = queue.then(pause).then(() => handle(event));
    };
    listen.call(this, kind, kind === "message" ? later : handle);
};
"""


def test_the_open_tab_stays_when_others_come_and_go_over_a_slow_connection(browser, tmp_path):
    levels = {"sac/seed_0": 5, "ppo/seed_0": 1, "ppo/seed_1": 3}
    write_files(tmp_path, {f"{run}.csv": f"step,reward\n1,0\n2,{n}\n" for run, n in levels.items()})
    with serving(tmp_path) as server:
        page = visit(browser, f"{server.url}/reward_curves")
        page.add_init_script(LATE_TAB_NAMES)
        page.reload()
        click(page, "Runs", "tab")
        for compared in (0, 1):
            untick(page, 2)
            expect(page.get_by_role("tab", name="Compare")).to_have_count(compared)
            settle(page)
            assert page.get_by_role("tab", selected=True).inner_text() == "Runs"
            expect(page.get_by_test_id("stDataFrame").first).to_be_visible()
