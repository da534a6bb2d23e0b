"""Timing, and the one line that every benchmark prints."""

import time
from collections.abc import Callable


def fastest(*calls: Callable[[], object], rounds: int = 5) -> list[float]:
    """Return each call's least CPU time in seconds, taking turns so that all meet the same load."""
    best = [float("inf")] * len(calls)
    for _ in range(rounds):
        for i, call in enumerate(calls):
            start = time.process_time()
            call()
            best[i] = min(best[i], time.process_time() - start)
    return best


def report(
    what: str, value: float, *, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Print a figure beside its target, and say whether it meets it."""
    verdict = ""
    if at_least is not None:
        verdict = f"target ≥ {at_least:g}  {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target ≤ {at_most:g}  {'met' if value <= at_most else 'MISSED'}"
    print(f"{what:<72}{value:>9.2f}  {verdict}", flush=True)
