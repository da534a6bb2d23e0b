import dataclasses

import numpy as np
import pytest

from gae_core import GaeSettings, InputError, Rollout, _limits, advantages

GOOD = {
    "rewards": [1, 2, 3],
    "values": [0, 1, 2],
    "next_values": [1, 2, 0],
    "terminated": [0, 0, 1],
}


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("rewards", [], "empty"),
        ("rewards", [1, "two", 3], "only numbers"),
        ("rewards", [[1], [2, 3], [4]], "only numbers"),
        ("rewards", [1j, 2, 3], "only numbers"),
        ("rewards", np.zeros((3, 2, 2)), "shape"),
        ("rewards", [1, np.nan, 3], "t = 1"),
        ("values", [0, 1], "2 values, but rewards has 3"),
        ("values", [0, 1, 1e200], "t = 2"),
        ("next_values", [np.inf, 2, 0], "t = 0"),
        ("terminated", [0, 2, 1], "t = 1: expected 0 or 1, found 2"),
        ("truncated", [0, 0, 0.5], "t = 2"),
        ("mask", [0, 0, 0], "0 everywhere"),
        ("log_ratios", [0, None, 0], "t = 1"),
        ("logged_advantages", [[1, 2, 3]], "shape"),
    ],
)
def test_bad_input_names_its_field_and_place(field, value, words):
    with pytest.raises(InputError, match=words) as caught:
        Rollout(**{**GOOD, field: value})
    assert caught.value.field == field


def test_too_many_steps_are_refused(monkeypatch):
    monkeypatch.setattr(_limits, "ROLLOUT_STEPS", 2)
    with pytest.raises(InputError, match="limit is 2"):
        Rollout(**GOOD)


def test_it_is_frozen_and_keeps_its_own_copy():
    rewards = np.array([1.0, 2.0, 3.0])
    rollout = Rollout(**{**GOOD, "rewards": rewards})
    rewards[0] = 9
    assert rollout.rewards.tolist() == [[1], [2], [3]]
    with pytest.raises(ValueError, match="read-only"):
        rollout.rewards[0] = 9
    with pytest.raises(dataclasses.FrozenInstanceError):
        rollout.name = "other"
    assert (rollout._with(name="other").name, rollout.name) == ("other", "")


def test_an_unused_value_may_be_missing():
    plain = advantages(Rollout(**GOOD))
    np.testing.assert_array_equal(
        advantages(Rollout(**{**GOOD, "next_values": [1, 2, np.inf]})), plain
    )
    gap = Rollout(
        [1, np.nan, 2, 3], [0, np.nan, 1, 2], [1, np.nan, 2, 0], [0, 0, 0, 1], mask=[1, 0, 1, 1]
    )
    np.testing.assert_allclose(advantages(gap), np.insert(plain, 1, 0))


def test_values_shifted_without_regard_to_the_mask_do_not_leak():
    values = [1, 50, 2, 70, 80]
    rollout = Rollout(
        [0, 0, 4, 0, 0], values, [*values[1:], 0], [0, 0, 0, 0, 1], mask=[1, 0, 1, 0, 0]
    )
    assert advantages(rollout, GaeSettings(gamma=0.5, lam=1)).tolist() == [1, 0, 2, 0, 0]
    assert rollout.terminated.ravel().tolist() == [False, False, True, False, False]
    assert [finding.code for finding in rollout.findings] == ["masked_value_skipped"]


class Tensor:
    """Refuses to become an array until it is detached, as a tensor that requires grad does."""

    def __init__(self, numbers):
        self.numbers = numbers

    def __array__(self, *_, **__):
        raise RuntimeError("call detach() first")

    detach = cpu = double = lambda self: self

    def numpy(self):
        return np.array(self.numbers, dtype=float)


@pytest.mark.parametrize("values", [Tensor([0, 1, 2]), [Tensor(0), Tensor(1), Tensor(2)]])
def test_tensors_are_detached(values):
    assert Rollout(**{**GOOD, "values": values}).values.ravel().tolist() == [0, 1, 2]
