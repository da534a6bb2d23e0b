import numpy as np
import pytest
from scipy import optimize, stats

from gae_core._curves.bands import band, whole_curve_band
from tests.curves.builders import close


@pytest.fixture
def values():
    """Twelve runs, of which column j has j + 1."""
    matrix = np.random.default_rng(0).lognormal(size=(12, 12))
    return np.where(np.arange(12)[:, None] >= 11 - np.arange(12), matrix, np.nan)


def samples(values, first):
    return [column[~np.isnan(column)] for column in values.T[first:]]


def ends(found, first):
    return np.transpose([found.low, found.high])[first:]


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_the_mean_has_students_interval(values, confidence):
    found = band(values, "mean", "ci", confidence)
    expected = [stats.ttest_1samp(s, 0).confidence_interval(confidence) for s in samples(values, 1)]
    close(ends(found, 0), [[np.nan, np.nan], *expected])
    assert found.n.tolist() == list(range(1, 13))


def test_the_iqm_has_yuens_interval(values):
    found = band(values, "iqm", "ci", 0.95)
    close(found.centre, [stats.trim_mean(s, 0.25) for s in samples(values, 0)])
    tests = [
        stats.ttest_ind(s, np.zeros(9), equal_var=False, trim=0.25) for s in samples(values, 1)
    ]
    close(ends(found, 1), [test.confidence_interval() for test in tests])


def test_the_median_has_order_statistics_or_below_six_runs_the_range(values):
    found = band(values, "median", "ci", 0.95)
    close(found.centre, np.nanmedian(values, axis=0))
    close(
        ends(found, 5), [stats.quantile_test(s).confidence_interval() for s in samples(values, 5)]
    )
    close(ends(found, 1)[:4], [(s.min(), s.max()) for s in samples(values, 1)[:4]])


def test_spreads(values):
    some = samples(values, 1)
    for kind, spread in ("sd", stats.tstd), ("se", stats.sem):
        close(band(values, "mean", kind, 0.95).high[1:], [s.mean() + spread(s) for s in some])
    close(ends(band(values, "mean", "range", 0.95), 1), [(s.min(), s.max()) for s in some])


def test_a_huge_offset_leaves_the_width_alone(values):
    near, far = (band(values + offset, "mean", "ci", 0.95) for offset in (0, 1e9))
    close(far.high - far.low, near.high - near.low, rtol=1e-5)


def test_smooth_runs_get_the_kinematic_multiplier_across_blocks():
    angles = np.linspace(0, 1.5, 90)
    # Residuals that turn through 1.5 radians in a plane.
    plane = np.array([[1, -1, 0, 0, 0, 0], [0, 0, 1, -1, 0, 0]]).T
    values = plane @ np.array([np.cos(angles), np.sin(angles)])
    q = optimize.brentq(
        lambda q: 2 * (stats.t.sf(q, 5) + 1.5 / (2 * np.pi) * (1 + q * q / 5) ** -2) - 0.05, 1, 50
    )
    close(whole_curve_band(np.hsplit(values, 3), 0.95).high, q * stats.sem(values), rtol=1e-7)


def test_a_varying_number_of_runs_gets_bonferroni(values):
    expected = [
        stats.ttest_1samp(s, 0).confidence_interval(1 - 0.05 / 11) for s in samples(values, 1)
    ]
    close(ends(whole_curve_band([values], 0.95), 1), expected)
