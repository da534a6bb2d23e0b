"""A JSON file for each evaluation, or for each finished training."""

import json

import pytest

from gae_core import InputError
from tests.logs.files import points, read, said, warnings
from tests.logs.test_roles import cells, rows

STEPS = range(1000, 9000, 1000)


@pytest.mark.parametrize(
    "path", ["evaluations/step_{}.json", "eval_step{}.json", "step-{}/metrics.json", "eval_{}.json"]
)
@pytest.mark.parametrize("episodes", [{}, {"rewards": [1.5, 2.5, 3.5]}])
def test_the_files_of_a_trainings_steps_are_one_curve(path, episodes):
    files = {
        f"{algo}/seed_{seed}/{path.format(x)}": json.dumps(
            {"mean_reward": x / 100 + seed + len(algo) / 7, "std_reward": 1, **episodes}
        )
        for algo in ("ppo", "ddpg")
        for seed in (0, 1)
        for x in STEPS
    }
    runs = read(files)
    assert cells(runs) == {("ddpg", ""): 2, ("ppo", ""): 2}
    assert points(runs)[1] == [(x, x / 100 + 1 + 4 / 7) for x in STEPS]
    assert runs[0].x_unit == "step"


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("n_step_{}", range(1, 7)),
        ("ppo_epoch_{}", range(1, 7)),
        ("step_{}", [10, 30, 100, 300, 1000]),
    ],
)
def test_the_files_of_a_sweep_are_no_curve(name, numbers):
    files = {f"{name.format(n)}.json": json.dumps({"mean_reward": n / 3}) for n in numbers}
    assert [len(run.y) for run in read(files)] == [1] * len(numbers)


def test_saves_of_a_history_are_not_read_as_its_points():
    y = rows(seed=[0]).reward.tolist()
    files = {
        f"episode_{n}.json": json.dumps({"avg_reward": sum(y[:n]) / n, "rewards": y[:n]})
        for n in range(8, 21, 3)
    }
    assert [run.y.tolist() for run in read(files)] == [y]


def finals():
    return {
        f"{task}/{algo}/seed{seed}/result.json": json.dumps(
            {"final_return": 10 * len(algo) + len(task) + seed / 3, "time": 50.5 + 7 * seed}
        )
        for task in ("Ant-v4", "Hopper-v4")
        for algo in ("ddpg", "ppo")
        for seed in range(3)
    }


def test_final_reports_are_runs_of_one_point():
    runs = read(finals())
    assert sorted(cells(runs).values()) == [3] * 4
    assert points(runs)[:3] == [[(1, 46 + seed / 3)] for seed in range(3)]
    assert not warnings(runs)


def test_final_reports_give_way_to_any_curve():
    curve = rows(seed=[0]).to_csv(index=False)
    assert [len(r.y) for r in read(finals() | {"Ant-v4/ppo/seed0/log.csv": curve})] == [20]


def test_settings_that_name_a_reward_are_no_report():
    files = {f"{n}.json": json.dumps({"goal_reward": n, "reward_scale": 2}) for n in (1, 2)}
    with pytest.raises(InputError, match="no series of numbers"):
        read(files)


@pytest.mark.parametrize("failed", [float("nan"), None])
def test_a_training_that_diverged_or_stopped_early_is_kept(failed):
    rewards = {0: [1, 2, 3, 4, 5, 6], 1: [2, 3, 4, failed, failed, failed], 2: [3, 4]}
    files = {
        f"step_{10 * at}k_seed{seed}.json": json.dumps({"step": 200, "mean_reward": y})
        for seed, curve in rewards.items()
        for at, y in enumerate(curve, start=1)
    }
    known = [[y if y == y else None for y in curve] for curve in rewards.values()]
    assert points(read(files)) == [[(1e4 * at, y) for at, y in enumerate(c, 1)] for c in known]


def test_a_final_score_that_failed_is_named():
    runs = read(finals() | {"Ant-v4/ppo/seed3/result.json": '{"final_return": NaN, "time": 3}'})
    assert "Ant-v4/ppo/seed3" in said(runs, "no_values")


def test_a_method_with_only_final_reports_is_missed():
    files = finals() | {"Ant-v4/ppo/seed0/log.csv": rows(seed=[0]).to_csv(index=False)}
    assert "a method that has no curve" in said(read(files), "unsure")
