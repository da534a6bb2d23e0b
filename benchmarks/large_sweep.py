"""The whole analysis of 100 runs × 100,000 points, against a pandas recipe for mean and error."""

import tracemalloc
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.measure import fastest, report
from gae_core._analyses.curves.report import analyze_curves
from gae_core._run import Run

RUNS, POINTS = 100, 100_000


def sweep(runs: int, points: int) -> list[Run]:
    """Return noisy runs that rise to a plateau; every tenth collapses."""
    random = np.random.default_rng(0)
    progress = np.linspace(0, 1, points)
    rise = 500 * (1 - np.exp(-6 * progress))
    shapes = [rise * (progress < 0.8), *[rise] * 9]
    return [
        Run(f"seed {i}", None, shapes[i % 10] + random.normal(0, 30, points).round(1))
        for i in range(runs)
    ]


def analysis(runs: Sequence[Run]) -> pd.DataFrame:
    """Compute every table and finding, and return the curve."""
    result = analyze_curves(runs)
    assert result.findings
    return result.tables["curve"]


def recipe(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return the smoothed mean and its standard error, from a ready table with a run per column."""
    smoothed = table.rolling(len(table) // 20, min_periods=1).mean()
    return smoothed.mean(axis=1), smoothed.sem(axis=1)


def peak_bytes(runs: Sequence[Run]) -> int:
    """Return the most memory that the analysis holds at once, its input included."""
    tracemalloc.start()
    analysis(runs)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak + data_bytes(runs)


def data_bytes(runs: Sequence[Run]) -> int:
    return sum(run.x.nbytes + run.y.nbytes for run in runs)


def main() -> None:
    runs = sweep(RUNS, POINTS)
    table = pd.DataFrame({run.name: run.y for run in runs})
    np.testing.assert_allclose(analysis(runs).smoothed, recipe(table)[0], atol=1e-8)
    ours, theirs = fastest(partial(analysis, runs), partial(recipe, table), rounds=3)
    peak = peak_bytes(runs)
    report("Whole analysis, times as long as the pandas recipe", ours / theirs, at_most=3)
    report("Peak memory, times the data", peak / data_bytes(runs), at_most=5)
    for what, tenth in ("points", sweep(RUNS, POINTS // 10)), ("runs", runs[: RUNS // 10]):
        large, small = fastest(partial(analysis, runs), partial(analysis, tenth), rounds=3)
        report(f"Ten times the {what}, times as long", large / small, at_most=12)
        report(f"Ten times the {what}, times the memory", peak / peak_bytes(tenth), at_most=12)


if __name__ == "__main__":
    main()
