from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real logs and reference values, which lies beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs ../shared, the folder of real logs and reference values")
    return SHARED
