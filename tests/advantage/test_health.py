import numpy as np
import pytest

from gae_core import GaeSettings, Rollout, analyze_rollout, read_rollout
from gae_core._advantage.health import recording_checks
from gae_core._advantage.steps import Steps
from tests.advantage import planted


def found(rollout):
    return {finding.code: finding.message for finding in recording_checks(Steps(rollout))}


def ending_after(*lengths, tail=3):
    ends = np.isin(np.arange(1, sum(lengths) + tail + 1), np.cumsum(lengths))
    return Rollout(np.ones(len(ends)), np.ones(len(ends)), np.ones(len(ends)), ends)


@pytest.mark.parametrize(
    ("lengths", "suspect"),
    [
        ((200, 200), True),
        ((12, 37, 37), True),
        ((31, 60, 17, 60, 44, 60), True),
        ((20, 500, 130, 500), True),
        ((31, 58, 17, 60, 44, 59), False),
        ((9, 23, 22, 23, 21, 22, 15), False),
        ((1, 1, 1, 1), False),
    ],
)
def test_ends_that_pile_up_on_one_length_look_like_a_time_limit(lengths, suspect):
    assert ("possible_time_limit" in found(ending_after(*lengths))) == suspect


def test_a_time_limit_is_suspected_except_where_the_rewards_hold_it(shared):
    arrays = dict(np.load(shared / "rollouts" / "sb3_pendulum.npz"))
    assert not found(read_rollout(arrays))
    arrays["next_done"], arrays["dones"] = arrays["dones"], arrays.pop("episode_starts")
    assert "t = 119" in found(read_rollout(arrays))["possible_time_limit"]


def test_random_ends_seldom_raise_an_alarm():
    alarms = 0
    for seed in range(200):
        arrays = planted.episodes(np.random.default_rng(seed), 128, 1 + seed % 4)
        arrays["terminated"] |= arrays.pop("truncated")
        alarms += bool(found(Rollout(**arrays)))
    assert alarms <= 4


def test_filler_steps_are_found_only_under_next_step_autoreset(shared):
    folder = shared / "rollouts"
    assert list(found(read_rollout(folder / "cleanrl_cartpole_nextstep_autoreset.npz"))) == [
        "filler_steps"
    ]
    assert not found(read_rollout(folder / "cleanrl_cartpole.npz"))


def test_sparse_rewards_are_not_fillers():
    arrays = planted.episodes(np.random.default_rng(0), 400, 2)
    assert not found(Rollout(**{**arrays, "rewards": arrays["terminated"]}))


def test_next_values_that_disagree_are_located():
    arrays = planted.episodes(np.random.default_rng(0), 30, 30, ends=0)
    transposed = Rollout(**{name: array.T for name, array in arrays.items()})
    assert "Transpose" in found(transposed)["next_value_mismatch"]
    arrays["next_values"][7, 2] += 0.01
    assert "at t = 7 of environment 2 (" in found(Rollout(**arrays))["next_value_mismatch"]


@pytest.mark.parametrize(
    ("rewards", "code"), [([1], "small_batch"), ([1, 2], "small_batch"), ([0.1] * 50, "no_spread")]
)
def test_a_batch_unfit_to_normalize_is_said_only_when_normalizing(rewards, code):
    zeros = np.zeros(len(rewards))
    rollout = Rollout(rewards, zeros, zeros, zeros + 1)
    report = analyze_rollout(rollout, GaeSettings(normalize=True, epsilon=0, ddof=1))
    assert [finding.code for finding in report.findings] == [code]
    assert report.tables["steps"].displayed_advantage.isna().all() == (len(set(rewards)) == 1)
    assert not analyze_rollout(rollout).findings


def test_a_critic_worse_than_a_constant_is_reported():
    (finding,) = analyze_rollout(Rollout([1, -1], [-1, 1], [0, 0], [1, 1])).findings
    assert "explained variance is -3:" in finding.message
