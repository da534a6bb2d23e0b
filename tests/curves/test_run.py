import numpy as np
import pytest

from gae_core._errors import InputError
from gae_core._run import Run


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        ([1, 2], [1], "2 x values and 1 y values"),
        ([1, np.nan], [1, 2], "point 2: x is missing"),
        ([1, 1e200], [1, 2], "point 2: x is missing or infinite"),
        ([1, 3, 3], [1, 2, 3], "point 3: x goes from 3 to 3"),
        (None, [], "non-empty"),
        (None, [[1, 2]], "flat"),
        (None, ["one"], "only numbers"),
    ],
)
def test_bad_points_are_refused_with_their_place(x, y, words):
    with pytest.raises(InputError, match=words):
        Run("seed", x, y)


def test_infinity_is_missing_and_the_callers_array_is_left_alone():
    y = np.array([1, np.inf, 3])
    np.testing.assert_array_equal(Run("seed", None, y).y, [1, np.nan, 3])
    assert y[1] == np.inf
