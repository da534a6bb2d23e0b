"""The time from a changed setting to the new chart, in Chromium, with 20 runs of 10,000 points."""

import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.measure import report
from tests.browser import driver
from tests.samples import learning_runs, write_logs

_BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))]

# Resolves with the milliseconds from the key press to the frame after the curves have changed.
_WATCH = """() => {
    const shapes = () => [...document.querySelectorAll(".vega-embed .mark-line path")]
        .map((path) => path.getAttribute("d").slice(-200)).join();
    const before = shapes();
    window.redrawn = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
        const look = () => shapes() && shapes() !== before
            ? setTimeout(() => done(performance.now() - timeStamp))
            : requestAnimationFrame(look);
        look();
    }, { once: true, capture: true }));
}"""


def sweep(folder: Path) -> Path:
    """Write 4 groups of 5 runs of 10,000 points."""
    return write_logs(folder, learning_runs(tuple("ABCD"), ["Ant"], seeds=5, points=10_000))


def redraw_time(page: Page, window: int) -> float:
    """Change the window, and return the milliseconds until the chart shows it."""
    page.locator(".vega-embed .mark-line path").first.wait_for(state="attached")
    box = page.get_by_role("spinbutton", name="Window (points)")
    box.fill(str(window))
    page.evaluate(_WATCH)
    box.press("Enter")
    milliseconds = page.evaluate("window.redrawn")
    driver.settle(page)
    return milliseconds


def main() -> None:
    """Print the ratio of the medians of 11 changes, which take turns."""
    with tempfile.TemporaryDirectory() as name:
        logs = str(sweep(Path(name) / "logs"))
        flags = ["--server.headless=true", "--server.address=127.0.0.1"]
        with (
            driver.serving() as ours,
            driver.serving(
                *flags, command=_BARE, port_flag="--server.port", GAE_LAB_FOLDER=logs
            ) as bare,
            driver.chromium() as browser,
        ):
            pages = (
                driver.visit(browser, f"{ours.url}/reward_curves"),
                driver.visit(browser, bare.url),
            )
            driver.upload(pages[0], logs)
            times = [[redraw_time(page, window) for page in pages] for window in range(201, 213)]
    dashboard, peer = map(statistics.median, zip(*times[1:], strict=True))
    what = f"Change to new chart / bare page ({dashboard:.0f} ms / {peer:.0f} ms)"
    report(what, dashboard / peer, at_most=2)


if __name__ == "__main__":
    main()
