import pytest

from tests.browser import driver


@pytest.fixture(scope="module")
def chromium():
    if not driver.CHROMIUM:
        pytest.skip("needs chromium on PATH, or its path in the variable CHROMIUM")
    with driver.chromium() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    yield chromium
    for context in chromium.contexts:
        context.close()


@pytest.fixture(scope="module")
def url(chromium):
    with driver.serving() as server:
        yield server.url
