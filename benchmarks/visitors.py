"""The memory of one server while ten visitors upload, redraw and export, and after they leave."""

import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.measure import report
from benchmarks.page import sweep
from tests.browser import driver

_VISITORS = 10
# Streamlit keeps a session for two minutes, in case its visitor reconnects.
_GRACE_SECONDS = 160


def megabytes(pid: int) -> float:
    """Return the resident memory of the server and its export processes."""
    server, total = psutil.Process(pid), 0
    for process in server, *server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def visit_together(browser: Browser, url: str, logs: Path, count: int) -> int:
    """Have the visitors work at once, and return how many errors they met."""
    pages: list[Page] = [driver.visit(browser, f"{url}/reward_curves") for _ in range(count)]
    for page in pages:
        page.set_default_timeout(300_000)
        driver.upload(page, logs)
    for name, role in ("EMA", "radio"), ("IQM", "radio"), ("Compare", "tab"):
        for page in pages:
            page.get_by_role(role, name=name).click()
        for page in pages:
            driver.settle(page)
    with ExitStack() as waiting:
        downloads = [waiting.enter_context(page.expect_download()) for page in pages]
        for page in pages:
            page.get_by_role("button", name="PDF").click()
    errors = sum(not Path(d.value.path()).read_bytes().startswith(b"%PDF") for d in downloads)
    for page in pages:
        errors += page.locator(
            "[data-testid=stException], [data-testid=stAlertContentError]"
        ).count()
        page.close()
    return errors


def main() -> None:
    """Print errors, peak and what is left. Each visitor uploads 20 runs × 10,000 points."""
    samples: list[float] = []
    over = threading.Event()
    with (
        tempfile.TemporaryDirectory() as name,
        driver.serving() as server,
        driver.chromium() as browser,
    ):

        def sample() -> None:
            while not over.wait(0.1):
                samples.append(megabytes(server.pid))

        logs = sweep(Path(name) / "logs")
        visit_together(browser, server.url, logs, 1)
        before = megabytes(server.pid)
        threading.Thread(target=sample, daemon=True).start()
        errors = visit_together(browser, server.url, logs, _VISITORS)
        time.sleep(_GRACE_SECONDS)
        over.set()
    report("Ten visitors: errors", errors, at_most=0)
    report("Ten visitors: peak memory, MB", max(samples), at_most=700)
    what = f"Memory after they left / after one visitor ({samples[-1]:.0f} MB / {before:.0f} MB)"
    report(what, samples[-1] / before, at_most=1.1)


if __name__ == "__main__":
    main()
