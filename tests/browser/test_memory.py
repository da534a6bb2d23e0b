import re
import time
import urllib.request

from tests.browser.driver import download, serving, upload, visit
from tests.samples import learning_runs, write_logs


def held_bytes(url, holder):
    """Ask Streamlit's own metrics."""
    with urllib.request.urlopen(f"{url}/_stcore/metrics") as response:
        text = response.read().decode()
    return sum(map(int, re.findall(rf'cache_memory_bytes{{cache_type="{holder}".*}} (\d+)', text)))


def test_uploads_are_released_once_parsed_and_the_rest_once_the_visitor_leaves(browser, tmp_path):
    refused = tmp_path / "notes.txt"
    refused.write_text("no numbers here")
    with serving(STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL="1") as server:
        page = visit(browser, f"{server.url}/reward_curves")
        upload(page, write_logs(tmp_path / "logs", learning_runs(tasks=["Ant"])))
        assert held_bytes(server.url, "UploadedFileManager") == 0

        page.locator("input[type=file]").first.set_input_files(refused)
        page.get_by_test_id("stAlertContentError").wait_for()
        assert held_bytes(server.url, "UploadedFileManager") == refused.stat().st_size
        assert download(page, "CSV").startswith(b"task,group")

        page.close()
        deadline = time.monotonic() + 60
        while held_bytes(server.url, "UploadedFileManager"):
            assert time.monotonic() < deadline, "the session was never dropped"
            time.sleep(0.5)
