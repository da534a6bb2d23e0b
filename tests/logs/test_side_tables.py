"""Tables that describe, repeat or break down the runs beside them."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from tests.logs.files import points, read, said, warnings
from tests.logs.test_roles import METHODS, cells, rows


def curve(number, title="reward"):
    frame = rows(number, seed=[0]).drop(columns="seed")
    return frame.rename(columns={"reward": title})


@pytest.mark.parametrize("title", ["algo", "variant"])
@pytest.mark.parametrize(
    "ids", [["ra", "rb", "rc", "rd"], [1, 2, 3, 4], ["exp01", "exp02", "exp03", "exp04"]]
)
def test_any_ids_in_a_table_of_runs_are_grouped_by_it(title, ids):
    runs = pd.DataFrame({"run_id": ids, title: np.repeat(METHODS, 2), "seed": [0, 1, 0, 1]})
    curves = rows(run_id=ids)
    found = read({"runs.csv": runs.to_csv(index=False), "curves.csv": curves.to_csv(index=False)})
    assert [run.group[-3:] for run in found] == ["ppo", "ppo", "sac", "sac"]
    assert len(cells(found)) == 2
    assert not warnings(found)


def configured(seeds):
    files = {}
    for i, (name, seed) in enumerate(zip(["fox", "owl", "elk", "yak"], seeds, strict=True)):
        config = {"lr": 0.1 * (1 + i // 2), "seed": seed, "gamma": 0.9, "batch_size": 64}
        files |= {f"{name}/log.csv": curve(i).to_csv(), f"{name}/config.json": json.dumps(config)}
    return files


def test_lone_runs_are_pooled_where_each_setting_has_the_same_seeds():
    assert cells(read(configured([0, 1, 0, 1]))) == {("lr=0.1", ""): 2, ("lr=0.2", ""): 2}


def test_lone_runs_with_other_seeds_are_doubted():
    runs = read(configured([71, 93, 18, 55]))
    assert len(cells(runs)) == 4
    assert "differ only in the seed. To pool them, group by lr" in said(runs, "unsure")


def test_a_second_table_of_the_same_seeds_does_not_count_again():
    first = rows(algo=METHODS, seed=[0, 1]).rename(columns={"reward": "greedy_return"})
    second = rows(9, algo=METHODS, seed=[0, 1]).rename(columns={"reward": "online_return"})
    files = {"curves.csv": first.to_csv(index=False), "online.csv": second.to_csv(index=False)}
    assert [run.metric for run in read(files)] == ["greedy_return"] * 4
    assert [len(run.y) for run in read(files, metric="online_return")] == [20] * 4
    by_task = {"pong.csv": files["curves.csv"], "breakout.csv": files["online.csv"]}
    assert len(read(by_task)) == 8


def test_a_models_score_in_a_folder_of_a_runs_name_is_no_run():
    files = {}
    for seed in range(3):
        files[f"sac_seed{seed}.csv"] = curve(seed).to_csv(index=False)
        files[f"raw/sac_seed{seed}/model.csv"] = curve(9 + seed, "model_val_score").to_csv()
    assert [run.name for run in read(files)] == ["sac_seed0", "sac_seed1", "sac_seed2"]


@pytest.mark.parametrize("has_mean", [True, False])
def test_numbered_rewards_beside_a_config_with_one_seed_are_one_run(has_mean):
    files, means = {}, []
    for run, seed in enumerate([42, 333]):
        parts = {f"reward_{i}": curve(3 * run + i).reward for i in range(3)}
        means.append(np.mean(list(parts.values()), axis=0))
        frame = pd.DataFrame({"step": range(20), **parts} | {"AverageReward": means[-1]})
        frame = frame if has_mean else frame.drop(columns="AverageReward")
        files[f"run{run}/log.csv"] = frame.to_csv(index=False)
        files[f"run{run}/params.json"] = json.dumps({"seed": seed, "lr": 0.1})
    np.testing.assert_allclose([run.y for run in read(files)], means)


def test_the_time_that_each_training_took_is_no_x():
    rng = np.random.default_rng(0)
    design = list(itertools.product([0.5, 1], [-5, -1], [42, 7, 123]))
    frame = pd.DataFrame(design, columns=["alpha", "p_skills", "seed"])
    frame = frame.assign(final_reward=rng.random(12), elapsed_s=60 + 20 * rng.random(12))
    runs = read({"table.csv": frame.to_csv(index=False)})
    assert points(runs) == [[(1, y)] for y in frame.final_reward]
    assert sorted(cells(runs).values()) == [3] * 4


def test_seeds_that_took_ever_longer_are_no_curve():
    table = "seed,final_reward,elapsed_s\n42,0.5,58.5\n7,0.25,74.4\n123,0.75,83.6\n"
    assert points(read({"table.csv": table})) == [[(1, 0.5)], [(1, 0.25)], [(1, 0.75)]]


def test_acmes_actor_evaluator_and_learner_are_one_training():
    def loop(number, label):
        frame = curve(number, "episode_return").rename(columns={"step": "actor_steps"})
        counts = {f"{label}_episodes": range(1, 21), "steps_per_second": 470.5}
        return frame.assign(**counts).to_csv(index=False)

    files = {}
    for seed in (0, 1):
        files[f"sac_seed{seed}/logs/actor/logs.csv"] = loop(seed, "actor")
        files[f"sac_seed{seed}/logs/evaluator/logs.csv"] = loop(5 + seed, "evaluator")
        files[f"sac_seed{seed}/logs/learner/logs.csv"] = curve(9, "critic_loss").to_csv(index=False)
    runs = read(files)
    assert [(run.name, run.group) for run in runs] == [("sac_seed0", "sac"), ("sac_seed1", "sac")]
    assert points(runs)[0] == list(curve(0).itertuples(index=False))
    assert points(runs.select("eval/episode_return"))[1] == list(curve(6).itertuples(index=False))
    assert not warnings(runs)


@pytest.mark.parametrize(("numbers", "runs"), [(["01", "02", "03"], 3), ([10, 50, 100], 1)])
def test_mean_rewards_that_count_on_are_seeds_unlike_windows(numbers, runs):
    columns = {f"EpRewMean{n}": curve(i).reward for i, n in enumerate(numbers)}
    assert len(read({"log.csv": pd.DataFrame(columns).to_csv()})) == runs


def pairs(number):
    return curve(number).to_numpy().tolist()


def test_lists_of_step_and_value_are_the_metrics_of_one_run():
    metrics = {"bc_loss": pairs(7), "avg_advantage": pairs(8)}
    files = {
        f"seed{seed}/metrics.json": json.dumps(metrics | {"eval/raw_return": pairs(seed)[::2]})
        for seed in (0, 1)
    }
    runs = read(files)
    assert points(runs) == [list(map(tuple, pairs(seed)[::2])) for seed in (0, 1)]
    assert points(runs.select("avg_advantage"))[0] == list(map(tuple, pairs(8)))
    methods = {"ppo_reward": pairs(0), "sac_reward": pairs(1), "ppo_loss": pairs(2)}
    assert len(read({"all.json": json.dumps(methods)})) == 2


def test_a_records_curve_beats_its_final_score_and_a_summary():
    def method(first):
        runs = [{"curve": pairs(first + i), "seconds": 90 - i, "return": 7.5 + i} for i in range(3)]
        return {"runs": runs, "summary": {"eval_return": [8.5, 0.8]}}

    runs = read({"r.json": json.dumps({"ours": method(0), "sb3": method(3)})})
    assert points(runs) == [list(map(tuple, pairs(i))) for i in range(6)]
    assert sorted(cells(runs).values()) == [3, 3]


def test_n_steps_in_a_sweeps_table_is_no_x():
    design = itertools.product([1e-4, 3e-4], [0.01, 0.05], [512, 2048, 4096])
    frame = pd.DataFrame(design, columns=["learning_rate", "ent_coef", "n_steps"])
    frame["mean_reward"] = np.random.default_rng(0).random(12)
    runs = read({"sweep.csv": frame.to_csv(index=False)})
    assert [run.y.tolist() for run in runs] == [[y] for y in frame.mean_reward]
    assert len(cells(runs)) == 12


def test_final_scores_by_seed_are_no_curve_beside_the_logs():
    long = pd.DataFrame({"episode": range(60), "return": np.tile(curve(0).reward, 3)})
    files = {f"ppo_seed{s}/log.csv": long.add([0, s]).to_csv(index=False) for s in range(3)}
    files["all.json"] = json.dumps({"final_mean_return": {"0": 1.5, "1": 2.5, "2": 2.25}})
    assert [len(run.y) for run in read(files)] == [60] * 3


def test_a_column_of_words_called_reward_is_a_setting():
    frame = rows(run_id=range(4)).rename(columns={"reward": "ep_return"})
    frame = frame.assign(algo="ppo", reward=np.where(frame.run_id < 2, "dense", "sparse"))
    assert sorted(cells(read({"r.csv": frame.to_csv(index=False)})).values()) == [2, 2]


def test_a_table_of_each_methods_mean_is_no_run():
    frame = rows(algo=METHODS, seed=[0, 1]).query("step < 800")
    summary = pd.DataFrame({"algo": np.repeat(METHODS, 4), "reward_mean": curve(9).reward[:8]})
    summary = summary.assign(reward_ci95=curve(8).reward[:8]).to_csv(index=False)
    runs = read({"curves.csv": frame.to_csv(index=False), "summary.csv": summary})
    assert [(len(run.y), run.x_unit) for run in runs] == [(8, "step")] * 4


def test_a_table_of_all_runs_gives_way_to_their_own_fuller_logs():
    gathered = rows(9, agent=["dqn", "dqn_per"], seed=[0, 1]).iloc[::2]
    files = {"curves.csv": gathered.to_csv(index=False)}
    for i, (agent, seed) in enumerate(itertools.product(["dqn", "dqn_per"], [0, 1])):
        files[f"{agent}_s{seed}/episodes.csv"] = curve(i).to_csv(index=False)
    assert [len(run.y) for run in read(files)] == [20] * 4
    del files["dqn_s0/episodes.csv"]
    assert "curves/dqn/seed 0" in [run.name for run in read(files)]


def test_tests_under_several_conditions_in_a_seeds_folder_are_no_runs():
    files = {}
    for seed in (0, 1):
        y = np.random.default_rng(seed).random(150)
        trained = pd.DataFrame({"episode": range(150), "return": y})
        tested = trained[:120].assign(eval_delay=np.repeat([0, 5], 60), episode=[*range(60)] * 2)
        files[f"ppo_seed{seed}/train_episodes.csv"] = trained.to_csv(index=False)
        files[f"ppo_seed{seed}/eval_episodes.csv"] = tested.add([0, 1, 0]).to_csv(index=False)
        files[f"ppo_seed{seed}/learning_curve.csv"] = curve(seed, "mean_return").to_csv(index=False)
    assert [len(run.y) for run in read(files)] == [150, 150]


def test_unknown_columns_beside_a_seeds_reward_are_no_runs():
    files = {}
    for seed in (0, 1):
        others = {name: curve(5 + 2 * seed + i).reward for i, name in enumerate(["power", "delay"])}
        files[f"ppo_seed{seed}.csv"] = curve(seed).to_csv(index=False)
        files[f"ppo_seed{seed}_metrics.csv"] = pd.DataFrame(others).to_csv(index=False)
    assert points(read(files)) == [list(map(tuple, pairs(seed))) for seed in (0, 1)]


def test_scenarios_of_which_one_is_the_baseline_are_doubted_as_methods():
    design = enumerate(itertools.product(["baseline", "fading", "jammed"], METHODS, [0, 1]))
    files = {f"{s}/{a}/seed{seed}.csv": curve(i).to_csv(index=False) for i, (s, a, seed) in design}
    assert "If one part is the task" in said(read(files), "unsure")


def test_the_longer_log_of_single_steps_is_not_a_seeds_curve():
    y = np.random.default_rng(0).random(500)
    steps = pd.DataFrame({"step": range(500), "reward": y, "action": y > 0.5, "speed": y / 2})
    files = {"ppo_seed0/train_transitions.csv": steps.to_csv(index=False)}
    files["ppo_seed0/learning_curve.csv"] = curve(0, "mean_return").to_csv(index=False)
    assert points(read(files)) == [list(map(tuple, pairs(0)))]


def test_lone_runs_of_other_algorithms_are_not_pooled_by_their_configs():
    names = {"fox": "ppo_seed0", "owl": "sac_seed1", "elk": "a2c_seed0", "yak": "dqn_seed1"}
    files = {names[path[:3]] + path[3:]: text for path, text in configured([0, 1, 0, 1]).items()}
    assert len(cells(read(files))) == 4
