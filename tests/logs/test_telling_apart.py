"""What parts the trainings in one file: headings, counters, modes and settings in columns."""

import json

import pytest

from gae_core._selection.renamed import located
from gae_core._settings.choices import Edit
from tests.logs.files import read, said, warnings
from tests.logs.test_evidence import cells, rewards, table


def printed(seed, points=12):
    return "".join(f"Episode {i}, reward: {y}\n" for i, y in enumerate(rewards(seed, points), 1))


def stacked(header, labels):
    rows = (
        f"{label},{step},{y}\n"
        for seed, label in enumerate(labels)
        for step, y in enumerate(rewards(seed))
    )
    return f"{header},step,reward\n" + "".join(rows)


@pytest.mark.parametrize(
    "heading",
    ["Training dqn on {} (seed=42)", "TRAINING ON SCENARIO: {}", "Training on env {} for 9 epochs"],
)
def test_what_a_heading_trains_on_is_the_task(heading):
    tasks = ["bobail", "line_world_1", "line_world_2"]
    text = "".join(f"{heading.format(task)}\n{printed(n)}" for n, task in enumerate(tasks))
    runs = read({"dqn.log": f"Learning rate: 0.1\n{text}"})
    assert [run.task for run in runs] == tasks
    assert [run.y.tolist() for run in runs] == [rewards(n, 12).tolist() for n in range(3)]
    assert warnings(runs) == []


@pytest.mark.parametrize(
    "place", ["GPU {}", "cuda:{}", "fold {}", "maze run {}", "agent {}", "Mon Jan {} 10:00 2025"]
)
def test_a_device_a_count_or_a_day_is_no_task(place):
    text = "".join(f"Training started on {place.format(n)}\n{printed(n)}" for n in (1, 2))
    assert [run.task for run in read({"dqn.log": text})] == ["", ""]


def test_a_curriculum_whose_episodes_count_on_is_one_run():
    first, rest = printed(0).split("Episode 7")
    (run,) = read({"a.log": f"Training on easy\n{first}Training on hard\nEpisode 7{rest}"})
    assert run.y.tolist() == rewards(0, 12).tolist()


def test_printouts_whose_banners_name_other_tasks_are_no_seeds():
    def logs(*tasks):
        banners = (f"Syncing run {task}__ppo\n" for task in tasks)
        return {f"run{n}.out": banner + printed(n) for n, banner in enumerate(banners)}

    assert cells(read(logs("Ant-v4", "Hopper-v4"))) == [("ppo", "Ant-v4"), ("ppo", "Hopper-v4")]
    for same in logs("Ant-v4", "Ant-v4"), logs("MobileNet-v2", "MobileNet-v3"):
        assert cells(read(same)) == [("ppo", "")] * 2


def test_numbered_rewards_on_one_printed_line_are_no_seeds():
    rows = zip(rewards(0), rewards(1), strict=True)
    text = "".join(f"episode:{i}, reward1:{a}, reward2:{b}\n" for i, (a, b) in enumerate(rows))
    (run,) = runs = read({"output.log": text})
    assert (run.y.tolist(), runs.metrics) == (rewards(0).tolist(), ("reward1", "reward2"))
    assert "reward2 could be" in said(runs, "unsure")


@pytest.mark.parametrize("name", ["training", "Simulation", "trial_no", "fold"])
def test_a_column_that_counts_trainings_gives_seeds(name):
    runs = read({"rewards.csv": stacked(name, range(4))})
    assert (cells(runs), warnings(runs)) == ([("", "")] * 4, [])


@pytest.mark.parametrize("name", ["sequence_length", "kl_target", "time_limit"])
def test_a_setting_that_is_named_like_a_measure_parts_the_passes(name):
    runs = read({"sweep.csv": stacked(name, [1, 1, 3, 3])})
    assert len(runs) == 4
    assert runs[0].group == runs[1].group != runs[2].group == runs[3].group


def test_what_changes_where_a_seed_starts_again_is_a_setting():
    runs = read({"a.csv": stacked("decoder_var,trial_id", ["0.1,0", "0.1,1", "0.4,0", "0.4,1"])})
    assert [run.group for run in runs] == ["decoder_var=0.1"] * 2 + ["decoder_var=0.4"] * 2


def test_an_outcome_parts_no_passes_and_round_numbers_count_none():
    assert cells(read({"sweep.csv": stacked("accuracy", [1, 1, 0, 0])})) == [("", "")] * 4
    assert len(set(cells(read({"sweep.csv": stacked("simulation", [10, 50, 200])})))) == 3


@pytest.mark.parametrize("header", ["step,{}", "# step,{}", "# step {}"])
def test_a_second_table_may_name_another_method(header):
    gap = header[-3]
    tables = (
        f"{header.format(name)}\n" + "".join(f"{i}{gap}{y}\n" for i, y in enumerate(rewards(n)))
        for n, name in enumerate(["ppo", "sac"])
    )
    runs = read({"results.txt": "\n".join(tables)})
    expected = {"ppo": rewards(0).tolist(), "sac": rewards(1).tolist()}
    assert {run.group: run.y.tolist() for run in runs} == expected


def test_a_column_for_training_and_evaluation_gives_two_metrics_of_each_run():
    labels = ["ppo,train", "ppo,eval", "sac,train", "sac,eval"]
    files = {"results.csv": stacked("algo,phase", labels)}
    for metric, seeds in (None, (0, 2)), ("eval/reward", (1, 3)):
        runs = read(files, metric=metric)
        assert cells(runs) == [("ppo", ""), ("sac", "")]
        assert runs[0].config["phase"] == "train"
        assert [run.y.tolist() for run in runs] == [rewards(n).tolist() for n in seeds]


def test_numbered_agents_as_methods_are_doubted_and_the_advice_works():
    assert "one training, ignore it" in said(read({"a.csv": stacked("agent", range(3))}), "unsure")
    (run,) = read({"a.csv": stacked("worker", range(3))})
    assert run.y == pytest.approx(sum(map(rewards, range(3))) / 3)


def test_each_agents_rewards_beside_the_teams_are_no_runs():
    agents = [rewards(n, 5).tolist() for n in range(17)]
    document = {"sum_rewards": list(map(sum, zip(*agents, strict=True))), "agent_rewards": agents}
    (run,) = read({"history.json": json.dumps(document)})
    assert run.y.tolist() == document["sum_rewards"]
    assert len(read({"history.json": json.dumps(document | {"sum_rewards": agents[0]})})) > 1


def test_a_pass_that_repeats_another_is_reported():
    assert "a = a/run 2" in said(read({"a.log": printed(0) * 2}), "identical_runs")
    assert "identical_runs" not in warnings(read({"a.log": printed(0) + printed(1)}))


@pytest.mark.parametrize(
    ("title", "trained", "tested"),
    [
        ("mode", "train", "eval"),
        ("Phase", "Training", "TEST"),
        ("is_eval", False, True),
        ("training", 1, 0),
    ],
)
@pytest.mark.parametrize("lag", [0, 1])
@pytest.mark.parametrize("name", ["ppo", "ppo/train_eval_log"])
def test_rows_of_evaluation_stay_out_of_the_trainings_curve(title, trained, tested, lag, name):
    rows = (
        f"{2 * i},{trained},{y}\n" + f"{2 * i + lag},{tested},{500 + i}\n" * (i % 10 == 9)
        for i, y in enumerate(rewards(0))
    )
    files = {f"{name}.csv": f"episode,{title},reward\n" + "".join(rows)}
    (run,) = read(files)
    assert (run.name, run.y.tolist()) == (name, rewards(0).tolist())
    assert read(files, metric="eval/reward")[0].y.tolist() == [509, 519, 529, 539]


@pytest.mark.parametrize(
    ("header", "labels", "old", "new"),
    [
        ("phase", "{}", "a/train", "a"),
        ("algo,seed,phase", "ppo,3,{}", "a/ppo/train/seed 3", "a/ppo/seed 3"),
    ],
)
def test_an_edit_follows_a_run_that_was_named_after_its_mode(header, labels, old, new):
    runs = read({"a.csv": stacked(header, map(labels.format, ["train", "eval"]))})
    assert located([Edit(run=old, include=False)], runs) == [Edit(run=new, include=False)]


@pytest.mark.parametrize(("title", "modes"), [("phase", ["train", "eval"]), ("is_eval", [0, 1])])
def test_a_seed_with_no_evaluation_yet_stays_in_its_group(title, modes):
    files = {f"ppo/{n}/config.json": json.dumps({"lr": 0.1, "seed": n}) for n in (1, 2)}
    files |= {"ppo/1/log.csv": stacked(title, modes)}
    rows = (f"{modes[0]},{i},{y}\n" for i, y in enumerate(rewards(5)))
    runs = read(files | {"ppo/2/log.csv": f"{title},step,reward\n" + "".join(rows)})
    assert cells(runs) == [("ppo", "")] * 2


def test_a_mode_may_be_typed_in_several_ways():
    modes = ["train", "Train", "TRAIN.", "eval"] * 10
    rows = (f"{i},{mode},{y}\n" for i, (mode, y) in enumerate(zip(modes, rewards(0), strict=True)))
    (run,) = read({"a.csv": "```\nepisode,phase,reward\n" + "".join(rows) + "```\n"})
    assert run.y.tolist() == [y for i, y in enumerate(rewards(0)) if i % 4 != 3]


def test_a_warm_up_stays_in_the_curve_and_a_reward_in_one_mode_keeps_its_name():
    modes = ["warmup"] * 5 + ["train"] * 30 + ["test"] * 5
    rows = (f"{i},{mode},{y}\n" for i, (mode, y) in enumerate(zip(modes, rewards(0), strict=True)))
    (run,) = read({"a.csv": "episode,phase,reward\n" + "".join(rows)})
    assert run.y.tolist() == rewards(0)[:35].tolist()
    rows = (f"{2 * i},train,{y},\n{2 * i + 1},eval,,{y}\n" for i, y in enumerate(rewards(0)))
    assert read({"a.csv": "step,phase,loss,reward\n" + "".join(rows)})[0].name == "a"


def test_an_old_name_that_another_run_has_stays_with_that_run():
    runs = read({"a.csv": stacked("phase", ["train", "eval"]), "a/train.csv": table(7)})
    assert sorted(run.name for run in runs) == ["a", "a/train"]
    edits = [Edit(run=run.name, include=False) for run in runs]
    assert located(edits, runs) == edits


@pytest.mark.parametrize("name", ["env_seed", "Seed Number", "random_state"])
def test_a_column_with_another_word_for_the_seed_makes_no_groups(name):
    labels = [f"{method},{seed}" for method in ("dqn", "ppo") for seed in (7, 42)]
    runs = read({"a.csv": stacked(f"algorithm,{name}", labels)})
    assert cells(runs) == [("dqn", "")] * 2 + [("ppo", "")] * 2
    assert [run.config[name] for run in runs] == [7, 42] * 2


@pytest.mark.parametrize(
    ("name", "tasks"),
    [("dataset", ["hopper-medium-v2", "ant-expert-v2"]), ("Env Type", ["foo", "bar"])],
)
def test_a_column_of_tasks_is_known_by_its_cells_or_its_first_word(name, tasks):
    runs = read({"a.csv": stacked(f"algorithm,{name}", [f"ppo,{task}" for task in tasks])})
    assert cells(runs) == [("ppo", task) for task in tasks]
    assert [run.config[name] for run in runs] == tasks


def test_a_title_between_rules_names_the_training_below_it():
    def log(*titles):
        return {"a.log": "".join(f"=== {t} ===\n{printed(n)}" for n, t in enumerate(titles))}

    assert cells(read(log("Greedy", "Softmax"))) == [("Greedy", ""), ("Softmax", "")]
    assert "starts again" in said(read(log("Starting", "Resuming")), "unsure")


@pytest.mark.parametrize(
    "save",
    [
        lambda y: "".join(f"{i},{value}\n" for i, value in enumerate(y)),
        lambda y: f"{y}\n",
    ],
)
def test_a_history_that_each_save_appends_whole_is_one_run(save):
    text = "".join(save(rewards(0, 120)[:n].tolist()) for n in (40, 80, 120))
    (run,) = read({"rewards.txt": text})
    assert run.y.tolist() == rewards(0, 120).tolist()


def test_many_lists_of_all_lengths_are_doubted():
    lists = [rewards(n, 10 + 3 * n).tolist() for n in range(60)]
    assert "different points" in said(read({"rewards.json": json.dumps(lists)}), "unsure")
    records = [{"episode": n, "rewards": y[: 3 + n % 9]} for n, y in enumerate(lists)]
    assert "log their sum" in said(read({"log.json": json.dumps(records)}), "lists_averaged")
