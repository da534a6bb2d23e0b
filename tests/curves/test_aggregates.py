import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gae_core._curves.aggregates import aggregates, improvement, iqm, profile
from tests.curves.builders import close


def tasks(counts, seed=0):
    random = np.random.default_rng(seed)
    return [random.lognormal(size=n).round(1) for n in counts]


@given(st.integers(0, 999), st.integers(1, 6), st.integers(2, 6))
def test_point_estimates_equal_their_definitions(seed, runs, count):
    a, b = np.array(tasks([runs] * count, seed)), np.array(tasks([4] * count, seed + 1))
    expected = [
        stats.trim_mean(a, 0.25, axis=None),
        a.mean(),
        np.median(a.mean(axis=1)),
        1 - np.minimum(a, 1).mean(),
    ]
    close([estimate.value for estimate in aggregates(list(a), 0.95).values()], expected)
    close(profile(list(a), np.array([0.5, 1.0]), 0.95)[0], [(a > 0.5).mean(), (a > 1).mean()])
    wins = stats.mannwhitneyu(a, b, axis=1, method="asymptotic").statistic
    close(improvement(list(a), list(b), 0.95).value, wins.mean() / (runs * 4))


def test_unequal_seeds_count_as_if_repeated_to_equal_numbers():
    scores = tasks([2, 3, 4, 6])
    repeated = [np.repeat(task, 12 // len(task)) for task in scores]
    found, expected = aggregates(scores, 0.95), aggregates(repeated, 0.95)
    close([e.value for e in found.values()], [e.value for e in expected.values()])
    assert all(e.low < e.value < e.high for e in found.values())


def test_the_bootstrap_has_the_variance_of_a_stratified_mean():
    scores = tasks([3] * 40)
    error = np.sqrt(sum(task.var(ddof=1) / 3 for task in scores)) / 40
    _, low, high = aggregates(scores, 0.95)["mean"]
    close(high - low, 2 * 1.96 * error, rtol=0.07)


def test_one_seed_per_task_gives_no_interval():
    found = [*aggregates(tasks([1] * 5), 0.95).values()]
    found.append(improvement(tasks([1] * 5), tasks([3] * 5), 0.95))
    assert np.isnan(found).tolist() == [[False, True, True]] * 5


def test_the_iqm_of_one_task_with_nothing_trimmed_has_students_interval():
    values = np.array([[1.0, 5], [2, 5], [4, 5]])
    expected = stats.ttest_1samp(values[:, 0], 0).confidence_interval()
    close(iqm([values], 0.95).T, [[7 / 3, *expected], [5, 5, 5]])
