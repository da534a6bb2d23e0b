"""What lies in a folder beside its runs, and what only looks left over."""

import json

import numpy as np
import pytest

from tests.logs.files import monitor, npy, npz, points, read, said, warnings
from tests.logs.test_evidence import cells, rewards, table


def column(values):
    return "".join(f"{y}\n" for y in values)


def test_a_seed_on_which_two_methods_act_alike_stays_in_both():
    files = {f"plain/dqn_seed_{s}.txt": column(rewards(s)) for s in range(3)}
    files |= {f"tuned/dqn_seed_{s}.txt": column(rewards(10 * s)) for s in range(3)}
    runs = read(files)
    assert [run.group for run in runs] == ["plain"] * 3 + ["tuned"] * 3
    assert "plain/dqn_seed_0 = tuned/dqn_seed_0" in said(runs, "identical_runs")


def test_a_folder_of_nothing_but_copies_is_left_out():
    files = {
        f"{folder}/dqn_seed_{s}.txt": column(rewards(s)) for folder in ("a", "b") for s in range(3)
    }
    assert (len(read(files)), warnings(read(files))) == (3, ["copies_skipped"])


def test_another_measure_does_not_stand_in_for_a_lost_reward():
    files = {f"model_{n}/plot_delay_data.txt": column(rewards(10 + n)) for n in range(3)}
    files |= {f"model_{n}/plot_reward_data.txt": column(rewards(n)) for n in range(2)}
    runs = read(files)
    assert [run.y.tolist() for run in runs] == [rewards(n).tolist() for n in range(2)]
    assert "model_2" in said(runs, "metric_missing")


@pytest.mark.parametrize(
    "footer", ["avg reward is 3.2", "Average,-3.2", "\nTraining done\nTotal time: 12 s"]
)
def test_remarks_below_a_column_are_left_out(footer):
    runs = read({"rewards.txt": column(rewards(0)) + footer})
    assert runs[0].y.tolist() == rewards(0).tolist()
    assert "remarks below" in said(runs, "rows_skipped")


def test_a_method_that_stopped_at_once_is_a_run_like_the_others():
    files = {f"{m}/episode_rewards_0.npy": npy(rewards(i)) for i, m in enumerate(["qmix", "vdn"])}
    runs = read(files | {"coma/episode_rewards_0.npy": npy(np.array([1.5]))})
    assert [(run.group, len(run.y)) for run in runs] == [("coma", 1), ("qmix", 40), ("vdn", 40)]


def test_a_tools_short_table_beats_bare_numbers():
    files = {f"out/coords_{n}.csv": "1,5,9\n2,-3,4\n0,7,1\n" * 20 for n in (0.5, 1.5)}
    scores = "steps\tmean\tstdev\taverage_q\n100\t3.5\t1\t2\n200\t4.5\t1\t3\n300\t9\t2\t4\n"
    (run,) = read(files | {"out/scores.txt": scores})
    assert run.y.tolist() == [3.5, 4.5, 9]


def test_a_printout_called_run_is_no_second_run():
    lines = "".join(f"Episode {i}, reward: {y:.1f}\n" for i, y in enumerate(rewards(0)[::2]))
    (run,) = read({"ppo.csv": table(0), "ppo_run.txt": lines})
    assert run.y.tolist() == rewards(0).tolist()


@pytest.mark.parametrize("gap", ["  ", "\xa0\xa0"])
def test_a_printed_table_keeps_its_header_above_untitled_remarks(gap):
    rows = "".join(f"  {i}  {y}  0.5  [{3 * i}s]\n" for i, y in enumerate(rewards(0), start=1))
    (run,) = read({"a.txt": f"Episodes: 40 with 4 actions\n  EP{gap}Reward{gap}Loss\n{rows}"})
    assert (run.metric, run.y.tolist()) == ("Reward", rewards(0).tolist())


def test_a_stray_log_hides_no_tasks():
    levels = {"city": -2000, "sumo": -300}
    files = {
        f"{method}_{task}_rewards.txt": column(rewards(i + len(method)) + levels[task])
        for method in ("dqn", "sarsa")
        for i, task in enumerate(levels)
    }
    runs = read(files | {"rewards.txt": column(rewards(9))})
    assert [run.task for run in runs] == ["city", "sumo", "", "city", "sumo"]


def test_a_tasks_folder_is_that_task_at_any_depth():
    paths = ["qmix/3m", "qmix/2s3z", "vdn/3m", "vdn/2s3z", "vdn/3m/big"]
    runs = read({f"{path}/rewards_0.npy": npy(rewards(i)) for i, path in enumerate(paths)})
    assert ("vdn/big", "3m") in cells(runs)


def test_a_folder_called_run_is_no_method():
    config = json.dumps({"lr": 0.1, "gamma": 0.9})
    files = {f"{name}/progress.csv": table(i) for i, name in enumerate(["run", "run1", "run2"])}
    runs = read(files | {f"{name}/config.json": config for name in ("run", "run1", "run2")})
    assert {run.group for run in runs} == {""}


def wandb_runs(*commands, config=""):
    files = {}
    for i, command in enumerate(commands):
        folder = f"wandb/run-20250101_12000{i}-abcd123{i}/files"
        files[f"{folder}/progress.csv"] = table(i)
        files[f"{folder}/wandb-metadata.json"] = json.dumps({"args": command.split()})
        files |= {f"{folder}/config.yaml": config} if config else {}
    return read(files)


def test_a_command_line_stands_in_for_a_config():
    runs = wandb_runs(*(f"--lr {lr} --seed={s} --api-key x{s}" for lr in (1, 2) for s in (0, 1)))
    assert [run.group for run in runs] == ["lr=1", "lr=1", "lr=2", "lr=2"]
    assert runs[1].config == {"lr": 1, "seed": 1}
    assert wandb_runs("--lr 1", config="gamma: 0.9")[0].config == {"gamma": 0.9}


def test_a_test_that_is_named_like_its_training_is_no_run():
    files = {
        "Train_qlearning_20221030-014916/res.csv": table(0, 300, "episodes,rewards"),
        "Test_qlearning_20221030-014151/res.csv": column(["rewards", *rewards(1, 20)]),
    }
    (run,) = runs = read(files)
    assert len(run.y) == 300
    assert "Test_qlearning" in said(runs, "tests_skipped")


def test_a_seed_that_failed_is_judged_with_the_others():
    files = {"td3_rewards.npy": npy(rewards(0)), "dqn_seed0.npy": npy(rewards(1))}
    runs = read(files | {"dqn_seed1.npy": npy(rewards(2) - 900)})
    assert [run.group for run in runs] == ["dqn", "dqn", "td3"]


def test_a_file_called_r_is_the_reward_and_its_neighbours_are_metrics():
    files = {
        f"{method}/{name}.npy": npy(rewards(10 * i + j))
        for i, method in enumerate(["ppo", "sac"])
        for j, name in enumerate(["r", "tar"])
    }
    runs = read(files)
    assert [read(files, metric=name)[0].metric for name in ("r", "reward")] == ["r", "r"]
    assert [run.y.tolist() for run in runs] == [rewards(0).tolist(), rewards(10).tolist()]


def test_a_short_word_for_the_task_is_no_part_of_the_method():
    tasks = {"chain": "NChain-v0", "cliff": "CliffWalking-v0"}
    head = '#{{"t_start": 1, "env_id": "{}"}}\nr,l,t\n'
    files = {
        f"{method}_{word}_monitor.csv": head.format(task)
        + "".join(f"{y},9,1\n" for y in rewards(len(method) + ord(word[1])))
        for method in ("ppo", "trpo")
        for word, task in tasks.items()
    }
    assert {run.group for run in read(files)} == {"ppo", "trpo"}


def test_names_that_wandb_invented_are_no_methods():
    def chart(seed, *names):
        rows = (f"{i},{y},{y + 1 + i % 3}\n" for i, y in enumerate(rewards(seed)))
        return ",".join(["Step", *(f"{name} - Reward" for name in names)]) + "\n" + "".join(rows)

    files = {"ddpg.csv": chart(0, "calm-wind-9", "red-fig-8")}
    runs = read(files | {"naf.csv": chart(1, "whole-sun-4", "bold-owl-5")})
    assert [run.group for run in runs] == ["ddpg", "ddpg", "naf", "naf"]
    assert "unsure" in warnings(runs)


@pytest.mark.parametrize("gap", [" ", ",", "\t"])
def test_a_table_below_each_label_is_a_run(gap):
    def block(n):
        return "".join(f"{10 * i}{gap}{y}\n" for i, y in enumerate(rewards(n)))

    runs = read({"a.txt": f"PPO seed 0:\n{block(0)}PPO seed 1:\n{block(1)}SAC:\n{block(2)}"})
    assert [run.group for run in runs] == ["PPO", "PPO", "SAC"]
    assert points(runs) == [list(zip(range(0, 400, 10), rewards(n), strict=True)) for n in range(3)]


@pytest.mark.parametrize(
    ("name", "shape"), [("rewards", (900, 2)), ("rewards", (60, 2)), ("env_reward_model", (22, 5))]
)
def test_another_array_of_rewards_beside_the_returns_makes_no_runs(name, shape):
    other = np.random.default_rng(0).normal(size=shape)
    (run,) = runs = read({"a.npz": npz(returns=rewards(0), **{name: other})})
    assert run.y.tolist() == rewards(0).tolist()
    assert name in said(runs, "array_skipped")
    assert warnings(runs) == ["array_skipped"]


def test_the_returns_of_a_test_hide_no_trainings():
    seeds = [rewards(n, 500).tolist() for n in range(3)]
    runs = read({"a.npz": npz(train_rewards=seeds, test_returns=rewards(9, 100))})
    assert [run.y.tolist() for run in runs if run.metric == "train_rewards"] == seeds


@pytest.mark.parametrize("names", [("speed0.1", "speed0.01"), ("buffer_500", "buffer_9000")])
def test_settings_that_act_alike_on_one_seed_are_no_saves_of_each_other(names):
    lengths = zip(names, (200, 150), strict=True)
    files = {f"{name}_seed0.npy": npy(rewards(0, n)) for name, n in lengths}
    runs = read(files)
    assert (sorted(len(run.y) for run in runs), warnings(runs)) == ([150, 200], ["identical_runs"])


def test_a_count_of_updates_in_each_episode_parts_no_runs():
    rows = "".join(f"{i},{int(i % 9 == 0)},{y}\n" for i, y in enumerate(rewards(0)))
    (run,) = read({"a.csv": f"episode,num_updates,reward\n{rows}"})
    assert run.y.tolist() == rewards(0).tolist()


def test_sample_factorys_printout():
    prefix = "[2024-10-19 10:27:51,431][16220]"
    text = "".join(
        f"{prefix} Fps is (10 sec: 9.0, 60 sec: 8.0). Total num frames: {512 * i}. Throughput: 0: "
        f"41.2. Policy #0 lag: (min: 0.0, avg: 3.5)\n{prefix} Avg episode reward: [(0, '{y}')]\n"
        for i, y in enumerate(rewards(0))
    )
    expected = [(512 * i, y) for i, y in enumerate(rewards(0))]
    assert points(read({"sf_log.txt": text})) == [expected]


@pytest.mark.parametrize(
    "row",
    ["371.65,140,6901425.10,500,67.1", "--10011.24,1000,12.6", "9.72.98,52,2.52", "1-460.5,5,6"],
)
def test_a_monitor_that_several_environments_wrote_over_says_so(row):
    whole = monitor(1.7e9, [(y, 10, t) for t, y in enumerate(rewards(0) - 20)])
    runs = read({"ppo/monitor.csv": whole, "sac/monitor.csv": f"{whole}{row}\n3.5,10,50.0\n"})
    (message,) = (f.message for f in runs.findings if "VecMonitor" in f.message)
    assert "sac/monitor.csv has rows that run into each other" in message
    assert "ppo" not in message


def test_a_seed_whose_files_name_no_task_is_on_that_of_the_other_seeds():
    files = {f"ppo/seed_{n}/progress.csv": table(n) for n in range(3)}
    runs = read(files | {f"ppo/seed_{n}/config.yaml": "env: Ant-v4" for n in (1, 2)})
    assert cells(runs) == [("ppo", "Ant-v4")] * 3
    assert "had no task" in said(runs, "unsure")


def test_the_terms_of_a_total_reward_are_no_methods():
    files = {"cost_reward.npy": npy(-rewards(0)), "speed_reward.npy": npy(3 * rewards(1))}
    total = 3 * rewards(1) - rewards(0)
    (run,) = runs = read(files | {"total_reward.npy": npy(total)})
    assert (run.y.tolist(), warnings(runs)) == (total.tolist(), ["side_logs_skipped"])
    assert len(read(files | {"total_reward.npy": npy(rewards(2))})) == 3


def test_a_save_beside_its_parameters_is_the_start_of_the_run():
    files = {"a/reward.npy": npy(rewards(0, 200)), "a/params_150/reward.npy": npy(rewards(0, 150))}
    assert [len(run.y) for run in read(files)] == [200]


def test_seeds_that_are_glued_to_a_budget():
    names = [f"{name}{n}" for name in ("DDPG", "td3-10k") for n in range(3)]
    runs = read({f"{name}.csv": table(n) for n, name in enumerate(names)})
    assert [run.group for run in runs] == ["DDPG"] * 3 + ["td3-10k"] * 3
