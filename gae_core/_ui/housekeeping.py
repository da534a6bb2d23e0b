"""Giving back the memory of visitors who have left.

Streamlit drops an expired session only when the next visitor leaves, so an idle server keeps
them all. It has no public way to drop one sooner; tests/browser/test_memory.py watches the
private names used here.
"""

import ctypes
import functools
import gc
import threading
import time
from contextlib import suppress
from typing import Any

import pyarrow
from streamlit import runtime

_SECONDS = 15


@functools.cache
def start() -> None:
    """Start the one thread that tidies up."""
    if runtime.exists():
        arguments = (runtime.get_instance(),)
        threading.Thread(target=_keep_tidy, args=arguments, daemon=True).start()


def _keep_tidy(server: Any) -> None:
    # If a later Streamlit moves these names, memory returns later, and nothing else changes.
    with suppress(AttributeError, RuntimeError):
        sessions = server._session_mgr._session_storage._cache
        loop = server._get_async_objs().eventloop
        while True:
            loop.call_soon_threadsafe(_close_expired, sessions)
            time.sleep(_SECONDS)
            _give_back()


def _close_expired(sessions: Any) -> None:
    for _, expired in sessions.expire():
        expired.session.shutdown()
        expired.session.session_state.clear()


def _give_back() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc has it, or needs it.
        ctypes.CDLL(None).malloc_trim(0)
