"""Names, titles and files that look like one thing and are another."""

import json

import numpy as np
import pytest

from gae_core import InputError
from tests.logs.files import events, npy, npz, read, said, warnings
from tests.logs.test_evidence import cells, logged, rewards, table
from tests.logs.test_layouts import configured, sizes, tables
from tests.logs.test_mixed_folders import TAG, noise, rows


@pytest.mark.parametrize("seed", ["seed({})", "seed[{}]", "seed='{}'"])
def test_a_seed_in_brackets_or_quotes(seed):
    runs = read(tables(f"LR({lr})_{seed.format(n)}" for lr in (0.1, 0.2) for n in (2155, 23699)))
    assert sizes(runs) == {"LR(0.1)": 2, "LR(0.2)": 2}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["acrobot1", "pendulum1"], [("", "acrobot"), ("", "pendulum")]),
        (["maze1", "maze2", "snake1"], [("maze1", ""), ("maze2", ""), ("snake1", "")]),
        (["sac_door-open-v2", "sac_reach-v2"], [("sac", "door-open-v2"), ("sac", "reach-v2")]),
        (["ppo_window-v1", "ppo_window-v2"], [("ppo_window-v1", ""), ("ppo_window-v2", "")]),
        (["ppo_ant", "sac_Ant-v4"], [("ppo", "Ant-v4"), ("sac", "Ant-v4")]),
        (["ppo_lunar-lander", "sac_LunarLander"], [("ppo", "LunarLander"), ("sac", "LunarLander")]),
        (["ppo_Ant-v2", "sac_Ant-v4"], [("ppo", "Ant-v2"), ("sac", "Ant-v4")]),
        (["ppo_ant", "ppo_Ant-v4"], [("ppo", "Ant-v4"), ("ppo", "ant")]),
    ],
)
def test_which_names_are_one_task(names, expected):
    assert sorted(cells(read(tables(names)))) == expected


def test_a_task_below_a_saved_object_whose_address_differs_in_every_run():
    def config(address, task):
        spec = {"spec": {f"EnvSpec({task})": {"id": task}}}
        return {"self": {f"<agent object at 0x7f{address}>": {"env": spec}}}

    tasks = {"a": "Ant-v2", "b": "Ant-v2", "c": "Hopper-v2", "d": "Hopper-v2"}
    runs = read(configured({name: config(name, task) for name, task in tasks.items()}))
    assert [run.task for run in runs] == list(tasks.values())


@pytest.mark.parametrize("titles", [["return"] * 5, ["return", *(f"return.{n}" for n in "1234")]])
def test_columns_with_one_title_are_seeds(titles):
    columns = [rewards(seed) for seed in range(5)]
    files = {"ant.csv": rows(",".join(["step", *titles]), range(40), *columns)}
    for runs in read(files), read(files, metric="return"):
        assert [run.y.tolist() for run in runs] == [y.tolist() for y in columns]
        assert (len(set(cells(runs))), runs.metrics, warnings(runs)) == (1, ("return",), [])


def test_two_columns_with_one_title_are_doubted():
    runs = read({"a.csv": rows("step,reward,reward", range(40), rewards(0), rewards(1))})
    assert (len(runs), warnings(runs)) == (2, ["unsure"])


def test_the_episodes_and_steps_of_each_batch_are_no_x():
    episodes, steps = [25, 190, 139, 76, 43, 30], [327, 3431, 4552, 4342, 3645, 3101]
    (run,) = read({"a.csv": rows("Episodes,Timesteps,Return", episodes, steps, range(6))})
    assert run.y.tolist() == [0, 1, 2, 3, 4, 5]


def test_shuffled_totals_of_episodes_and_steps_are_sorted():
    order = np.array([1, 5, 4, 2, 6, 3, 0])
    (run,) = read({"a.csv": rows("Episodes,Timesteps,Return", order, 100 * order, order)})
    assert (run.x.tolist(), run.y.tolist()) == (list(range(0, 700, 100)), list(range(7)))


def test_a_seed_that_was_run_again_for_longer_is_two_runs_with_a_warning():
    pairs = list(enumerate(rewards(0)))
    short, whole = events({TAG: pairs[:30]}), events({TAG: pairs}, 1.8e9)
    runs = read({"PPO_1/events": short, "PPO_2/events": whole})
    assert "PPO_1 = the start of PPO_2" in said(runs, "identical_runs")
    assert [len(run.y) for run in runs] == [30, 40]
    # The same file, copied while it grew, began at the same time.
    runs = read({"PPO_1/events": short, "PPO_2/events": events({TAG: pairs})})
    assert [run.name for run in runs] == ["PPO_2"]


@pytest.mark.parametrize(("folder", "count"), [("ppo/7", 2), ("ppo/backup", 1), ("ppo/ep_30", 1)])
def test_the_start_of_a_run_in_a_folder_of_its_own(folder, count):
    files = {f"{folder}/progress.csv": table(0, 30), "ppo/final/progress.csv": table(0)}
    assert len(read(files)) == count


def test_tables_with_other_columns_in_one_launchs_folder_are_one_run():
    files = {}
    for n in (1, 2):
        files[f"seed_{n}/log.csv"] = rows("step,reward,loss", range(40), rewards(n), noise(n, 40))
        files[f"seed_{n}/stats.csv"] = rows("step,reward,fps", range(9), noise(n, 9), [5] * 9)
    runs = read(files)
    assert [run.y.tolist() for run in runs] == [rewards(n).tolist() for n in (1, 2)]
    assert {"loss", "fps"} < set(runs.metrics)


def test_a_test_anywhere_in_a_seeds_folder_is_no_run():
    files = {f"seed_{n}/train/log.csv": table(n) for n in (1, 2)}
    for n in (1, 2):
        files[f"seed_{n}/test.csv"] = rows(
            "method,step,reward", ["td3"] * 60, range(60), noise(n, 60)
        )
        files[f"seed_{n}/train/val_raw.csv"] = table(n + 2)
    assert [run.y.tolist() for run in read(files)] == [rewards(n).tolist() for n in (1, 2)]


def test_folders_that_are_named_for_metrics():
    folders = {"accum_reward": rewards, "step_count": lambda n: 500 - rewards(n)}
    files = {f"{f}/{m}.npy": npy(y(len(m))) for f, y in folders.items() for m in ("dqn", "ours")}
    runs = read(files)
    assert (sizes(runs), runs.metrics) == ({"dqn": 1, "ours": 1}, tuple(folders))


def test_methods_that_are_named_for_what_they_reward():
    names = ["baseline", "distance", "energy", "speed"]
    runs = read({f"r/{name}.npy": npy(rewards(i)) for i, name in enumerate(names)})
    assert [run.group for run in runs] == names


def test_the_steps_beside_nameless_data_are_no_method():
    files = {f"{m}_data.npy": npy(rewards(len(m))) for m in ("base", "tuned")}
    files |= {f"{m}_steps.npy": npy(np.cumsum(rewards(len(m)))) for m in ("base", "tuned")}
    assert sizes(read(files)) == {"base": 1, "tuned": 1}
    assert len(read(tables(["dqn_data", "dqn_steps"]))) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "results",
            "Mass,Reward,Error,Drift\n23,129,1,2\n494,4908,2,1\n457,4518,3,4\n221,20,1,1\n",
        ),
        ("best_episodes", rows("episode,reward,gain", range(0, 200, 5), rewards(1), rewards(2))),
    ],
)
def test_a_short_table_with_the_reward_among_other_columns_is_no_run(name, text):
    runs = read({"training_log.csv": rows("reward", noise(0)), f"{name}.csv": text})
    assert ([run.name for run in runs], warnings(runs)) == (["training_log"], [])


def test_a_run_that_has_just_started_is_no_summary_whatever_its_name():
    runs = read({"sweep_a.csv": table(0, 200), "sweep_b.csv": table(1, 5)})
    assert [len(run.y) for run in runs] == [200, 5]


def test_a_folder_of_evaluations_makes_no_group():
    def evaluations(seed):
        return npz(timesteps=np.arange(40), results=rewards(seed)[:, None])

    files = {"sac/1/eval/evaluations.npz": evaluations(1), "sac/2/evaluations.npz": evaluations(2)}
    assert sizes(read(files)) == {"sac": 2}


def test_a_training_with_its_own_event_file_is_no_second_log():
    files = {"A2C_1/events": logged(0), "PPO_1/events": logged(1)}
    assert len(read(files | {"a2c/events": logged(2, tag="eval/mean_reward")})) == 3


def test_a_method_that_is_left_out_for_want_of_the_reward_is_doubted():
    files = {f"ppo_{n}/events": logged(n) for n in range(4)}
    files["sac/events"] = logged(5, tag="success_rate")
    assert "sac lacks the reward" in said(read(files), "unsure")


def test_logs_with_only_a_header_cast_no_doubt():
    files = tables(["ppo_1", "ppo_2"]) | {"ppo_3.csv": "step,reward\n"}
    assert warnings(read(files)) == ["file_skipped"]


def test_tries_of_numbered_settings():
    def tried(run, attempt):
        rate = [(step, 10.0**-run) for step in range(40)]
        return events(
            {TAG: list(enumerate(rewards(9 * run + attempt))), "train/learning_rate": rate}
        )

    files = {f"dqn_run{r}_{n}/events": tried(r, n) for r, n in [(1, 1), (1, 2), (2, 1), (3, 1)]}
    assert sizes(read(files)) == {"dqn #1": 2, "dqn #2": 1, "dqn #3": 1}


def test_the_size_of_the_screen_parts_no_seeds():
    configs = {f"seed_{n}": {"seed": n, "lr": 0.1, "screen_width": 600 * n} for n in (1, 2)}
    assert len(set(cells(read(configured(configs))))) == 1


def test_d3rlpys_event_files_and_a_column_of_instances():
    assert read({"cql/events": logged(0, tag="metrics/environment")})[0].y[0] == np.float32(3.18)
    records = [{"instance": i, "episode": n, "reward": n} for i in ("C1", "R1") for n in range(9)]
    assert cells(read({"a.json": json.dumps(records)})) == [("", "C1"), ("", "R1")]


def test_an_ending_that_every_task_has_is_a_method():
    maps = ["3s5z", "2s3z", "8m_vs_9m", "27m_vs_30m"]
    runs = read(tables(f"{name}{ending}" for name in maps for ending in ("", "_random")))
    assert (sorted(sizes(runs).values()), {run.task for run in runs}) == ([4, 4], set(maps))


def test_statistics_of_the_data_in_a_config_part_no_seeds():
    configs = {f"seed_{n}": {"seed": n, "lr": 0.1, "mean": [*noise(n, 9)]} for n in (1, 2)}
    assert len(set(cells(read(configured(configs))))) == 1


def test_one_damaged_log_among_many_is_doubted():
    files = tables(f"ppo_{n}" for n in range(9)) | {"ppo_9.csv": b"\xff\xfe\x00\x01"}
    assert "ppo_9.csv" in said(read(files), "unsure")


def headerless(*columns):
    return rows("", *columns).lstrip()


def test_a_column_of_outcomes_in_a_table_with_no_header():
    (run,) = read({"a.csv": headerless(range(40), rewards(0), ["out", "landed"] * 20)})
    assert run.y.tolist() == rewards(0).tolist()


@pytest.mark.parametrize(
    ("columns", "reward"),
    [
        ([rewards(0) - 3 - noise(1, 40) ** 2, rewards(0), rewards(0) + 3 + noise(2, 40) ** 2], 1),
        ([20 + 9 * noise(0, 40), 15 + noise(1, 40)], 0),
        ([(9 + noise(n, 40)) / 10 ** (n % 5) for n in range(10)], 0),
    ],
    ids=["quartiles", "unlike noise", "many scales"],
)
def test_nameless_columns_that_are_no_seeds(columns, reward):
    runs = read({"a.csv": headerless(range(40), *columns)})
    assert [run.y.tolist() for run in runs] == [pytest.approx(columns[reward].tolist())]
    assert warnings(runs) == ["unsure"]


def test_a_nameless_test_does_not_stand_in_for_a_training_with_no_header():
    files = {"dqn_train.csv": headerless(range(300), 200 + 50 * noise(0), noise(1) ** 2 / 100)}
    (run,) = read(files | {"dqn_eval.csv": headerless(range(40), rewards(0))})
    assert run.y == pytest.approx(200 + 50 * noise(0))


def test_calls_of_learn_that_each_log_one_row():
    header = f"time/total_timesteps,train/n_updates,{TAG}"
    (run,) = read({"progress.csv": rows(header, [128] * 4, [9, 19, 29, 39], [3, 1, 4, 2])})
    assert (run.x.tolist(), run.x_unit) == ([128, 256, 384, 512], "step")


@pytest.mark.parametrize(("name", "expected"), [("t_max", ["unsure"]), ("n_steps", [])])
def test_runs_that_differ_in_their_length_are_parted_with_a_doubt(name, expected):
    runs = read(configured({f"{n}": {"seed": n, "lr": 0.1, name: 500 * n} for n in (1, 2)}))
    assert (len(sizes(runs)), warnings(runs)) == (2, expected)


def test_a_bad_cell_in_the_first_row_makes_it_no_header():
    def file(first):
        return {"a.csv": headerless(range(40), [first, *rewards(0)[1:]], ["out", "landed"] * 20)}

    assert read(file(""))[0].y[-39:].tolist() == rewards(0)[1:].tolist()
    with pytest.raises(InputError, match="line 1"):
        read(file("about 3"))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ([f"train{n}_{m}" for m in ("A2C", "PPO") for n in range(3)], {"A2C": 3, "PPO": 3}),
        (
            [f"{m}_{t}" for m in ("PPO", "SAC") for t in ("hardcore", "normal")],
            {"PPO": 2, "SAC": 2},
        ),
    ],
)
def test_counts_of_trainings_and_difficulties_make_no_groups(names, expected):
    assert sizes(read(tables(names))) == expected


def test_the_tenth_try_is_a_try_too():
    assert sizes(read({f"dqn_run_1_{n}/events": logged(n) for n in (8, 9, 10)})) == {"dqn": 3}
    sized = {f"dqn_seed{s}_{n}/events": logged(s + n) for s in (1, 2) for n in (32, 64)}
    assert list(sizes(read(sized)).values()) == [2, 2]


def test_a_run_with_a_name_of_its_own_is_no_earlier_save_of_the_final_one():
    assert len(read({"gamma_PPO.csv": table(0, 20), "final_PPO.csv": table(0)})) == 2


def test_the_states_beside_a_seeds_nameless_rewards_are_no_method():
    files = {f"TD3_{n}.npy": npy(rewards(n)) for n in (0, 1)}
    files |= {f"TD3_{n}_last_states.npy": npy(rewards(n + 2)) for n in (0, 1)}
    assert sizes(read(files)) == {"TD3": 2}


def test_the_rows_of_an_array_named_for_agents_are_one_run():
    runs = read({"maddpg/agent_rewards.npy": npy(noise(0, (3, 300)))})
    assert [run.y for run in runs] == [pytest.approx(noise(0, (3, 300)).mean(axis=0))]
    assert warnings(runs) == ["unsure"]


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        (tables(["MyZombieEnv", "MyZombieEnv2", "MyZombieEnv3"]), "tries on one task"),
        (tables(["a/progress", "a/episodes", "b/progress"]), "lies in the folder of a"),
        (
            {f"ppo/events.{n}": logged(n, start=1.7e9 + 999 * n) for n in range(3)}
            | {"ppo/progress.csv": table(2, header=f"step,{TAG}")},
            "only the last was read",
        ),
    ],
    ids=["counted tasks", "a second table", "many tries"],
)
def test_readings_that_are_doubted(files, doubt):
    assert any(doubt in f.message for f in read(files).findings if f.code == "unsure")


def test_ucb_is_a_method_and_no_bound():
    runs = read({"a.csv": rows("episode,ppo,ucb,sac", range(40), *map(rewards, range(3)))})
    assert [run.group for run in runs] == ["ppo", "ucb", "sac"]
    assert read({"a.csv": table(0, header="step,ucb_reward")})[0].metric == "ucb_reward"


@pytest.mark.parametrize(
    "setting", [lambda n: {"screen_size": 42 * n}, lambda n: {"weights": [*noise(n, 9)]}]
)
def test_settings_that_look_like_bookkeeping_part_runs(setting):
    configs = {f"{n}": {"seed": n, "lr": 0.1, **setting(n)} for n in (1, 2)}
    assert len(sizes(read(configured(configs)))) == 2


def test_the_rows_of_one_agents_rewards_are_seeds():
    assert len(read({"r/dqn_agent_rewards.npy": npy(noise(0, (5, 300)))})) == 5


@pytest.mark.parametrize(
    "names",
    [
        ["ppo_64", "ppo_64_entropy", "ppo_64_lr_0.1"],
        ["dqn_data", "dqn_lr_0.1_data", "dqn_n_steps_data"],
        ["ppo_values", "sac_values"],
    ],
)
def test_variants_whose_names_hold_a_measure_are_runs(names):
    assert len(read({f"r/{n}.npy": npy(rewards(i)) for i, n in enumerate(names)})) == len(names)


@pytest.mark.parametrize("name", ["dqn_best", "sweep_sac"])
def test_a_methods_short_curve_is_no_summary_whatever_its_name(name):
    short = rows("step,reward,loss", range(50), rewards(1, 50), noise(1, 50))
    assert len(read({"r/ppo.csv": table(0, 400), f"r/{name}.csv": short})) == 2
