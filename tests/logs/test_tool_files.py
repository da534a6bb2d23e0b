"""The lesser files of tools and libraries: their configs, and their other ways to save a curve."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from tests.logs.files import events, npy, points, read, said
from tests.logs.test_evidence import cells, rewards, table
from tests.logs.test_habits import csv, curves
from tests.logs.test_layouts import sizes
from tests.logs.test_rival_readings import doubts

STEPS = list(range(100, 4100, 100))
Y = rewards(0).tolist()
PAIRS = [list(zip(STEPS, Y, strict=True))]


def test_sacred_logs_each_metric_with_its_own_steps():
    def entry(steps, values):
        return {"steps": steps, "timestamps": ["2024-01-01T00:00"] * len(steps), "values": values}

    metrics = {"loss": entry([1, 2], [0.5, 0.25]), "return": entry(STEPS, Y)}
    record = {"status": "COMPLETED", "result": [1.0, 2, 3], "experiment": {"name": "x"}}
    runs = read({"1/metrics.json": json.dumps(metrics), "1/run.json": json.dumps(record)})
    assert (points(runs), points(runs.select("loss"))) == (PAIRS, [[(1, 0.5), (2, 0.25)]])
    assert set(runs.metrics) == {"return", "loss"}


def test_pymarl_calls_its_method_name():
    files = {}
    for n, method in enumerate(["mine", "mine", "theirs", "theirs"], start=1):
        info = {"test_return_mean": rewards(n).tolist(), "test_return_mean_T": STEPS}
        config = {"name": method, "seed": n, "env_args": {"map_name": "3m"}}
        files |= {f"sacred/{n}/info.json": info, f"sacred/{n}/config.json": config}
    runs = read({path: json.dumps(tree) for path, tree in files.items()})
    assert cells(runs) == [("mine", "3m")] * 2 + [("theirs", "3m")] * 2


def test_torchrl_writes_its_settings_as_text():
    files = {}
    for n, lr in enumerate([0.1, 0.1, 0.01, 0.01]):
        files[f"run_{n}/scalars/reward.csv"] = table(n).partition("\n")[2]
        files[f"run_{n}/texts/hparams0.txt"] = f"lr: {lr}\nseed: {n}\n"
    assert sizes(read(files)) == {"lr=0.1": 2, "lr=0.01": 2}


def test_only_hydras_overrides_name_the_chosen_algorithm():
    files = {}
    for n, algo in enumerate(["ppo", "ppo", "sac", "sac"]):
        files[f"multirun/{n}/.hydra/overrides.yaml"] = f"- algo={algo}\n- +seed={n}\n"
        files[f"multirun/{n}/.hydra/config.yaml"] = f"seed: {n}\nlr: 0.1\n"
        files[f"multirun/{n}/log.csv"] = table(n)
    assert sizes(read(files)) == {"ppo": 2, "sac": 2}


def test_settings_may_be_lines_of_text():
    files = {}
    for n, gamma in enumerate([0.9, 0.9, 0.99, 0.99]):
        files |= {f"{n}/log.csv": table(n), f"{n}/args.txt": f"gamma: {gamma}\nseed = {n}\n"}
    assert sizes(read(files)) == {"gamma=0.9": 2, "gamma=0.99": 2}


@pytest.mark.parametrize("path", ["params.csv", "params.json"])
def test_a_curve_under_a_configs_name_is_still_a_curve(path):
    columns = {"step": STEPS, "lr": [0.1] * 40, "reward": Y}
    assert points(read({path: json.dumps(columns) if "json" in path else csv(columns)})) == PAIRS


def test_tensorboardx_makes_a_folder_for_each_key_of_add_scalars():
    files = {"ppo/events": events({"loss": [(1, 0.5), (2, 0.25)]})}
    for n, key in enumerate(["mean", "max"]):
        files[f"ppo/reward/{key}/events"] = events({"reward": list(enumerate(rewards(n)))})
    (run,) = runs = read(files)
    assert (run.metric, "reward/max" in runs.metrics) == ("reward/mean", True)
    assert run.y == pytest.approx(Y)


@pytest.mark.parametrize(("rows", "is_sampled"), [(1000, True), (999, False)])
def test_tensorboard_thins_a_download_to_1000_points(rows, is_sampled):
    steps = np.arange(rows) * 7
    text = csv({"Wall time": 1.7e9 + steps, "Step": steps, "Value": rewards(0, rows)})
    runs = read({"run-ppo-tag-episode_reward.csv": text})
    assert (runs[0].group, runs[0].metric) == ("ppo", "episode_reward")
    assert ("sampled_download" in [finding.code for finding in runs.findings]) == is_sampled


@pytest.mark.parametrize("orient", ["table", "split", "index", "columns", "records"])
def test_every_way_in_which_pandas_writes_json(orient):
    text = pd.DataFrame({"step": STEPS, "reward": Y}).to_json(orient=orient)
    runs = read({"ppo.json": text})
    assert (points(runs), runs[0].name) == (PAIRS, "ppo")


def test_a_json_object_may_hold_a_value_for_each_step():
    assert points(read({"a.json": json.dumps(dict(PAIRS[0]))})) == PAIRS


def test_parquet_times_count_seconds_and_durations_are_passed_over():
    times = pd.Timestamp("2025-03-01") + pd.to_timedelta(np.arange(40) * 2, "s")
    columns = {"step": STEPS, "timestamp": times, "took": times - times[0], "reward": Y}
    pd.DataFrame(columns).to_parquet(buffer := io.BytesIO())
    (run,) = runs = read({"a.parquet": buffer.getvalue()}, x="time")
    assert (run.x.tolist(), runs.metrics) == (list(range(0, 80, 2)), ("reward",))


def test_melted_metrics_are_no_runs():
    frame = pd.DataFrame({"step": STEPS, "reward": Y, "loss": rewards(1)})
    runs = read({"a.csv": csv(frame.melt("step"))})
    assert (points(runs), curves(runs.select("loss"))) == (PAIRS, [rewards(1).tolist()])


def test_lines_that_are_labelled_with_metrics_are_one_run():
    runs = read({"a.txt": "rewards: 1, 5, 3\nlosses: 0.5, 0.25, 0.125\n"})
    assert (curves(runs), curves(runs.select("losses"))) == ([[1, 5, 3]], [[0.5, 0.25, 0.125]])


def test_a_column_of_a_bare_array_can_be_made_the_x_of_the_others():
    x = np.arange(40) / 8
    files = {"a.npy": npy(np.column_stack([x, rewards(1), rewards(2)]))}
    runs = read(files, x="column 1", columns_are="runs")
    assert points(runs) == [list(zip(x, rewards(n), strict=True)) for n in (1, 2)]


def test_dated_tries_of_unlike_lengths_are_kept_apart():
    runs = read({f"2024-03-0{n}_10-00-00.csv": table(n, 10 * n * n) for n in (1, 2, 3)})
    assert set(sizes(runs).values()) == {1}
    assert "differ only by date" in said(runs, "unsure")


@pytest.mark.parametrize("tasks", [("3m", "8m"), ("sling-v2", "stack-v2")])
def test_folders_of_unknown_tasks_are_told_by_their_look(tasks):
    names = [(method, task) for method in ("qmix", "vdn") for task in tasks]
    runs = read({f"{m}/{t}/seed_0.csv": table(n) for n, (m, t) in enumerate(names)})
    assert (cells(runs), doubts(runs)) == (names, "")
