import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gae_core._curves.smoothing import default_window, ema, sma
from tests.curves.builders import close

rewards = st.lists(st.integers(-99, 99) | st.just(np.nan), min_size=1, max_size=60).map(
    lambda values: np.array(values, dtype=float) / 7
)


@given(rewards, st.integers(1, 70))
def test_sma_equals_pandas(y, window):
    column = pd.Series(y)
    close(sma(y, window), column.rolling(window, min_periods=1).mean().where(column.notna()))


@given(rewards, st.floats(1e-4, 1), st.booleans())
def test_ema_equals_pandas(y, alpha, debias):
    column = pd.Series(y)
    expected = column.ewm(alpha=alpha, adjust=debias, ignore_na=True).mean().where(column.notna())
    close(ema(y, alpha, debias=debias), expected, atol=1e-10)


@given(st.floats(-1e12, 1e12), st.integers(1, 40), st.floats(1e-3, 1), st.booleans())
def test_a_constant_stays_exactly_constant(value, window, alpha, debias):
    y = np.array([value] * 9 + [np.nan] + [value] * 20)
    np.testing.assert_array_equal(sma(y, window), y)
    np.testing.assert_array_equal(ema(y, alpha, debias=debias), y)


def test_a_plateau_is_exact_after_a_rise():
    assert sma(np.array([0, 0.3, *[0.7] * 9]), 3)[4:].tolist() == [0.7] * 7


def test_a_huge_value_spoils_only_the_windows_that_hold_it():
    close(sma(np.array([1e30, 1, 2, 3, 4, 5]), 3)[3:], [2, 3, 4])


@pytest.mark.parametrize(("points", "window"), [(7, 1), (8, 3), (79, 3), (80, 4), (1000, 50)])
def test_default_window(points, window):
    assert default_window(points) == window
