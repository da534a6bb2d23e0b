import pytest


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    monkeypatch.setenv("GAE_LAB_STORE", str(tmp_path / "store"))
    monkeypatch.delenv("GAE_LAB_FOLDER", raising=False)
