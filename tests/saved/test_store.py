import os

import pytest

from gae_core import InputError
from gae_core._saved.store import Store


def test_a_full_store_refuses_and_deletes_nothing(tmp_path):
    store = Store(tmp_path, capacity=10)
    first, second = store.put(b"1234"), store.put(b"5678")
    with pytest.raises(InputError, match="full"):
        store.put(b"abc")
    assert (store.get(first), store.get(second)) == (b"1234", b"5678")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_failed_write_leaves_no_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        Store(tmp_path, 10).put(b"1234")
    assert not list(tmp_path.iterdir())


def test_a_name_from_a_link_reaches_nothing_outside(tmp_path):
    (tmp_path / "private.parquet").write_bytes(b"secret")
    store = Store(tmp_path / "store", 10)
    store.put(b"1")
    for name in "../private", str(tmp_path / "private"), "0" * 32, "*", "", "a\0":
        with pytest.raises(InputError, match="does not have"):
            store.get(name)
