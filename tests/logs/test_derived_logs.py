"""Files beside a training's rewards: which are made from them, and which are other runs."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.logs.files import events, npy, read, said, warnings
from tests.logs.test_habits import csv, curves
from tests.logs.test_layouts import sizes


def noisy(seed, noise=15):
    return np.linspace(20, 200, 200) + np.random.default_rng(seed).normal(0, noise, 200)


@pytest.mark.parametrize(
    ("name", "smooth"),
    [
        ("dqn_ewma_rewards", lambda y: pd.Series(y).ewm(alpha=0.1).mean()),
        ("dqn_last100_rewards", lambda y: pd.Series(y).rolling(100, min_periods=1).mean()),
        ("dqn_rewards_moving_avg", lambda y: np.convolve(y, np.ones(10) / 10, "valid")),
    ],
)
def test_a_running_mean_is_no_method_whatever_its_name(name, smooth):
    files = {"dqn_rewards.npy": npy(noisy(0)), f"{name}.npy": npy(smooth(noisy(0)))}
    assert curves(read(files)) == [noisy(0).tolist()]


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_calmer_variant_is_a_method_whatever_its_name(seed):
    files = {"dqn_rewards.npy": npy(noisy(0)), "dqn_ewma_rewards.npy": npy(noisy(seed, 0.3) - 30)}
    assert len(sizes(read(files))) == 2


def test_a_table_of_the_seeds_means_holds_no_methods():
    seeds = {"dqn": [noisy(0), noisy(1)], "ppo": [noisy(2), noisy(3)]}
    files = {
        f"{method}_seed{seed}.csv": csv({"episode": range(200), "reward": y})
        for method, runs in seeds.items()
        for seed, y in enumerate(runs)
    }
    means = {f"{m}_reward": np.mean(runs, axis=0).round(3) for m, runs in seeds.items()}
    runs = read(files | {"comparison.csv": csv({"episode": range(200)} | means)})
    assert sizes(runs) == {"dqn": 2, "ppo": 2}


@pytest.mark.parametrize("name", ["rewards_ci", "reward_var", "rewards_stderr"])
def test_a_spread_is_no_method(name):
    files = {"dqn_rewards.npy": npy(noisy(0)), f"dqn_{name}.npy": npy(noisy(1))}
    assert curves(read(files)) == [noisy(0).tolist()]


@pytest.mark.parametrize(
    "names",
    [
        ("dqn_rewards", "dqn_reward_shaping_rewards"),
        ("ppo_rewards_0", "ppo_value_clip_rewards_0"),
        ("rewards_target", "rewards_no_target"),
    ],
)
def test_a_variant_with_a_measure_in_its_name_is_a_method(names):
    runs = read({f"{name}.npy": npy(noisy(i)) for i, name in enumerate(names)})
    assert len(sizes(runs)) == 2


def test_scores_are_not_lost_beside_their_running_mean():
    runs = read({"dqn/scores.npy": npy(noisy(0)), "dqn/avg_scores.npy": npy(noisy(0, 1))})
    assert (curves(runs), runs.metrics) == ([noisy(0).tolist()], ("scores", "avg_scores"))


def test_folders_beside_rewards_with_the_same_files_are_metrics():
    files = {
        f"{folder}/dqn_{seed}.npy": npy(noisy(seed + len(folder)))
        for folder in ("rewards", "collisions")
        for seed in range(2)
    }
    runs = read(files)
    assert (sizes(runs), runs.metrics) == ({"dqn": 2}, ("rewards", "collisions"))


@pytest.mark.parametrize("key", ["history", "metrics", "train"])
def test_a_run_s_curve_may_lie_below_its_final_score(key):
    records = [
        {"algo": "dqn", "seed": seed, key: {"reward": noisy(seed).tolist()}, "final_reward": 9}
        for seed in range(2)
    ]
    assert curves(read({"a.json": json.dumps(records)})) == [noisy(s).tolist() for s in range(2)]


@pytest.mark.parametrize("more", [{"policy": [0, 3, 3, 1]}, {"model": [64, 32]}])
def test_a_short_list_beside_a_curve_does_not_cut_it(more):
    document = json.dumps({"rewards": noisy(0).tolist()} | more)
    assert curves(read({"a.json": document})) == [noisy(0).tolist()]


def test_a_network_with_as_many_layers_as_seeds_names_no_run():
    document = {"rewards": [noisy(seed).tolist() for seed in range(2)], "net_arch": [400, 300]}
    assert sizes(read({"td3.json": json.dumps(document)})) == {"td3": 2}


@pytest.mark.parametrize(
    "columns",
    [
        {"total_reward": noisy(0), "step_rewards": [str([0.5] * 12)] * 200},
        {"seed": 3, "total_reward": noisy(0), "step_rewards": [str([0.5] * 12)] * 200},
        {
            "iteration": range(200),
            "steps": [f"{i / 500:.1f}M" for i in range(200)],
            "reward": noisy(0),
        },
        {"episode": range(200), "reward": noisy(0), "return": np.cumsum(noisy(0))},
    ],
    ids=["list of steps", "with a seed", "rounded steps", "running total"],
)
def test_a_column_that_only_looks_better_is_not_taken(columns):
    assert curves(read({"a.csv": csv(columns)})) == [pytest.approx(noisy(0))]


def test_a_sparse_printout_does_not_stand_in_for_the_table():
    printed = "".join(f"Episode {i}: reward {noisy(0)[i]:.0f}\n" for i in range(9, 200, 10))
    files = {"run/metrics.csv": csv({"step": range(200), "reward": noisy(0)}), "run/a.log": printed}
    assert curves(read(files))[0] == pytest.approx(noisy(0))


def test_ranks_of_one_seed_are_doubted_as_methods():
    names = (f"ppo_seed{seed}_rank{rank}.npy" for seed in range(2) for rank in range(3))
    runs = read({name: npy(noisy(i)) for i, name in enumerate(names)})
    assert warnings(runs) == ["unsure"]
    assert "environments of one training" in said(runs, "unsure")


def test_monitors_of_one_recorded_episode_do_not_stand_in_for_the_curve():
    stats = json.dumps({"episode_rewards": [20.0], "episode_lengths": [20], "timestamps": [1.0]})
    files = {f"pg/openaigym.episode_batch.{n}.587.stats.json": stats for n in range(2)}
    files["pg/events.1"] = events({"Avg_Reward": list(enumerate(noisy(0)))})
    assert curves(read(files)) == [pytest.approx(noisy(0))]


def test_evaluations_are_the_curves_beside_a_table_of_metadata():
    labels = {"algorithm": ["PPO", "SAC"], "seed": 0}
    rows = {"algorithm": np.repeat(["PPO", "SAC"], 200), "seed": 0, "step": [*range(200)] * 2}
    files = {
        "raw/run_metadata.csv": csv(labels | {"score": 7}),
        "raw/eval_log.csv": csv(rows | {"eval_return": np.append(noisy(0), noisy(1))}),
    }
    assert curves(read(files)) == [noisy(seed).tolist() for seed in range(2)]


def test_a_success_rate_goes_before_bare_numbers():
    files = {"her/log.csv": csv({"epoch": range(200), "success_rate": noisy(0) / 250})}
    (run,) = read(files | {"td_errors.npy": npy(1000 * noisy(1))})
    assert run.metric == "success_rate"


@pytest.mark.parametrize(
    ("names", "runs"),
    [
        (["rewards_var_0.1", "rewards_var_0.5"], 2),
        (["td3", "td3_unsmoothed"], 2),
        (["seed0/rewards", "seed0/reward_mse"], 1),
        (["ppo/seed0/scores", "dqn/seed0/rewards"], 2),
        (["rewards/ppo_0", "rewards/dqn_0", "tuned/ppo_0", "tuned/sac_0"], 4),
    ],
)
def test_names_that_only_look_like_a_second_log(names, runs):
    assert len(read({f"{name}.npy": npy(noisy(i)) for i, name in enumerate(names)})) == runs


def test_an_episode_s_own_history_is_no_run():
    history = {"step": [0, 1, 2], "reward": [0.1, 0.2, 0.3]}
    rows = ({"episode": i, "total_reward": y, "history": history} for i, y in enumerate(noisy(0)))
    assert curves(read({"a.jsonl": "\n".join(map(json.dumps, rows))})) == [noisy(0).tolist()]
