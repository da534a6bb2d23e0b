"""A pool of fresh Python processes.

The standard pools either fork, which is unsafe among a server's threads, or run the user's
script again in each worker, which needs a ``__main__`` guard. These workers import only this
package. Their pipes carry calls and results between our own processes, never a user's file.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from gae_core._errors import InputError


def core_count() -> int:
    """Count the cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._call, (fn, args, kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        for process in self._processes.values():
            process.kill()
            process.communicate()

    def _call(self, call: tuple[Any, ...]) -> Any:
        if threading.get_ident() not in self._processes:
            self._processes[threading.get_ident()] = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": _search_path(), "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )
        process = self._processes[threading.get_ident()]
        assert process.stdin and process.stdout
        try:
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise InputError(
                "A process that was reading the logs stopped, perhaps for lack of memory. "
                "Read fewer files at a time."
            ) from None
        if error:
            raise error
        return result


def _search_path() -> str:
    return os.pathsep.join(str(entry) or os.curdir for entry in sys.path)


def serve() -> None:
    """Answer calls until the parent closes the pipe."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, args, kwargs = pickle.load(sys.stdin.buffer)
        try:
            answer = function(*args, **kwargs), None
        except Exception as error:
            answer = None, error  # type: ignore[assignment]
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
