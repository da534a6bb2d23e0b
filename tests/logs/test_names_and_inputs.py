"""Words around a seed, machines and tasks in names, and the paths that a run was given."""

import pytest

from tests.logs.files import read, said, warnings
from tests.logs.test_evidence import logged
from tests.logs.test_habits import csv, rewards
from tests.logs.test_layouts import configured, sizes
from tests.logs.test_spellings import named


def seeds_of(*methods):
    return named(f"{method}_{seed}" for method in methods for seed in range(3))


@pytest.mark.parametrize(
    "methods",
    [
        ("ppo", "ppo_no_clip"),
        ("ppo_high_lr", "ppo_low_lr"),
        ("sac", "sac_auto_entropy"),
        ("ppo_4envs", "ppo_100k_steps"),
    ],
)
def test_a_setting_that_has_its_value_in_words_claims_no_seed(methods):
    runs = seeds_of(*methods)
    assert (sizes(runs), warnings(runs)) == (dict.fromkeys(methods, 3), [])


@pytest.mark.parametrize(
    ("methods", "groups", "doubt"),
    [
        (("ppo", "ppo_gae"), 2, "the word before"),
        (("td_lambda", "sarsa_lambda"), 6, "are compared as methods"),
    ],
)
def test_a_count_after_a_setting_s_name_is_doubted(methods, groups, doubt):
    runs = seeds_of(*methods)
    assert len(sizes(runs)) == groups
    assert doubt in said(runs, "unsure")


@pytest.mark.parametrize(
    ("word", "found"), [("ghosts", ["unsure"]), ("rewards", []), ("final", [])]
)
def test_a_number_may_count_the_word_after_it(word, found):
    assert warnings(named(f"dqn_{n}_{word}" for n in (1, 2, 3))) == found


def test_agents_in_a_column_are_doubted_as_methods():
    rows = {"episode": [i // 2 for i in range(80)], "agent": ["agent_0", "agent_1"] * 40}
    runs = read({"a.csv": csv(rows | {"reward": rewards(0, 80)})})
    assert "agent_0 and agent_1" in said(runs, "unsure")


@pytest.mark.parametrize(
    "tasks",
    [
        ("mountain_car", "mountain_car_continuous"),
        ("bipedalwalker", "bipedalwalker_hardcore"),
        ("FrozenLake4x4", "FrozenLake8x8"),
        ("SuperMarioBros-1-1-v0", "SuperMarioBros-1-2-v0"),
        ("rware-tiny-2ag-v1", "rware-tiny-4ag-v1"),
        ("FetchReach", "FetchPush"),
        ("CPV1", "LLdV2"),
    ],
)
def test_a_task_keeps_its_whole_name(tasks):
    cells = [(method, task) for task in tasks for method in ("dqn", "ppo")]
    runs = named(f"{method}_{task}" for method, task in cells)
    assert {(run.group, run.task) for run in runs} == set(cells)


def test_the_numbers_of_jobs_on_different_tasks_make_no_methods():
    runs = named(f"nohup{n}_{task}-v4" for n, task in enumerate(("Ant", "Hopper", "Swimmer")))
    assert (len(sizes(runs)), warnings(runs)) == (1, [])


def test_the_machine_in_pytorch_s_folder_is_no_method():
    names = [f"{method}_seed{seed}" for method in ("dqn", "ppo") for seed in range(2)]
    files = {
        f"Mar01_10-00-0{i}_node{i}.lab-{name}/events.out.tfevents.17.node{i}.lab.99.0": logged(i)
        for i, name in enumerate(names)
    }
    runs = read(files)
    assert (sizes(runs), warnings(runs)) == ({"dqn": 2, "ppo": 2}, [])


def given(name, values):
    configs = {
        f"run_{n}": {"algo": "ppo", "lr": 0.1, "seed": n, name: value}
        for n, value in enumerate(values)
    }
    return configured(configs)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("model_path", ["Qwen/Qwen2-3B", "Qwen/Qwen2-7B"]),
        ("data_path", ["data/aapl.csv", "data/msft.csv"]),
        ("start_date", ["2018-01-01", "2020-01-01"]),
        ("load_model", [False, True]),
    ],
)
def test_seeds_that_were_given_other_inputs_are_parted_with_one_click(name, values):
    runs = read(given(name, values))
    assert name in said(runs, "unsure")
    (question,) = runs._questions
    parted = read(given(name, values), **question.replies[f"Group by algo,{name}"])
    assert (len(sizes(runs)), len(sizes(parted)), warnings(parted)) == (1, 2, [])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("data_path", ["/home/a/aapl.csv", "C:\\b\\aapl.csv"]),
        ("model_path", ["models/ppo_1.pt", "models/ppo_2.pt"]),
        ("checkpoint_dir", ["out/2024-03-01_10-00-00", "out/2024-03-02_11-00-00"]),
        ("save_model_path", ["a.pt", "b.pt"]),
        ("date_time", ["2024-03-01 12:00:00", "2024-03-02 12:00:00"]),
        ("train.device", ["cuda:0", "cuda:1"]),
        ("model_path", ["models/ppo_0_best.pt", "models/ppo_1_best.pt"]),
        ("debug", [True, False]),
        ("final_loss", [0.5, 0.25]),
        ("date", ["2018-01-01", "2020-01-01"]),
    ],
)
def test_where_a_file_lay_raises_no_doubt(name, values):
    assert warnings(read(given(name, values))) == []


def test_a_folder_of_tasks_is_no_part_of_the_method():
    places = ("mujoco/Ant-v4", "mujoco/Hopper-v4", "dmc/walker-walk", "dmc/cheetah-run")
    runs = named(f"{place}/{method}" for place in places for method in ("ppo", "sac"))
    assert sizes(runs) == {"ppo": 4, "sac": 4}


def test_cleanrl_s_older_key_names_the_task():
    runs = read(given("gym_id", ["Ant-v4", "Hopper-v4"]))
    assert [(run.group, run.task) for run in runs] == [("ppo", "Ant-v4"), ("ppo", "Hopper-v4")]


def test_an_underscore_may_be_a_decimal_point():
    assert "fractions" in said(named(f"ppo_clip_0_{n}/log" for n in (1, 2, 3)), "unsure")


def test_many_short_hashes_make_no_methods():
    ids = ("c9ec0", "08bb2", "3af5c", "84bf9", "b7786", "8f4f5", "e1d22", "77aa1")
    runs = named(f"{('ppo', 'sac')[i % 2]}/curve_{id}" for i, id in enumerate(ids))
    assert sizes(runs) == {"ppo": 4, "sac": 4}
