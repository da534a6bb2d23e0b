"""Whole folders as libraries and experiment trackers leave them, and what their steps count."""

import itertools
import json

import numpy as np
import pytest

from gae_core._selection.renamed import located
from gae_core._settings.choices import Edit
from tests.logs.files import events, read, said, warnings
from tests.logs.test_evidence import rewards, table
from tests.logs.test_habits import csv
from tests.logs.test_layouts import sizes
from tests.sweep.test_layouts import wandb


def benchmarl(method, frames, logger="csv"):
    """The layout of BenchMARL, whose loggers count iterations."""
    name = f"{method}_balance_mlp__a314c83f_26_01_31-10_11_15"
    tags = {
        "collection/reward/episode_reward_mean": list(enumerate(rewards(frames))),
        "eval/reward/episode_reward_mean": list(enumerate(rewards(frames + 1)))[3::4],
        "counters/current_frames": [(i, frames) for i in range(40)],
        "counters/total_frames": [(i, frames * (i + 1)) for i in range(40)],
        "counters/iter": [(i, i) for i in range(40)],
    }
    tests = enumerate(tags["eval/reward/episode_reward_mean"])
    steps = {f"step_{n}": {"step_count": frames * (i + 1), "return": [y]} for n, (i, y) in tests}
    files = {f"{name}/{name}.json": json.dumps({"vmas": {"balance": {method: {"seed_0": steps}}}})}
    if logger == "tensorboard":
        return files | {f"{name}/{name}/events.out.tfevents.1": events(tags)}
    for tag, pairs in tags.items():
        path = f"{name}/{name}/scalars/{tag.replace('/', '_')}.csv"
        files[path] = "".join(f"{step},{value}\n" for step, value in pairs)
    return files


@pytest.mark.parametrize("logger", ["csv", "tensorboard"])
@pytest.mark.parametrize("metric", [None, "eval", "return"])
def test_benchmarl_is_placed_by_its_frames_and_counts_each_run_once(logger, metric):
    files = benchmarl("ippo", 6000, logger) | benchmarl("masac", 1000, logger)
    runs = read(files, metric=metric)
    assert [(run.group, run.task) for run in runs] == [("ippo", "balance"), ("masac", "balance")]
    assert ([run.x[-1] for run in runs], warnings(runs)) == ([240_000, 40_000], [])
    assert [run.name for run in runs] == [run.name for run in read(files)]


def test_an_edit_of_benchmarls_json_fits_its_training():
    runs = read(benchmarl("ippo", 6000) | benchmarl("masac", 1000), metric="return")
    edit = Edit(run=f"{runs[0].name}/ippo/balance/seed 0", include=False)
    assert [each.run for each in located([edit], runs)] == [runs[0].name]


def history(**columns):
    return {"history.csv": csv({"_step": range(120), **columns, "reward": LOOPED})}


LOOPED = np.concatenate([rewards(seed) for seed in range(3)])


@pytest.mark.parametrize(
    "columns", [{"episode": np.tile(range(40), 3)}, {"trial": np.repeat(range(3), 40)}]
)
def test_seeds_that_follow_each_other_in_one_wandb_run_each_start_at_zero(columns):
    runs = read(history(**columns))
    assert [run.x.tolist() for run in runs] == [list(range(40))] * 3
    assert runs[2].y.tolist() == rewards(2).tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"epoch": np.tile(range(4), 30)},
        {"episode": np.tile(range(40), 3), "update": range(120)},
        {"seed": range(120)},
    ],
)
def test_an_inner_loop_does_not_part_a_wandb_run(columns):
    (run,) = read(history(**columns))
    assert run.x.tolist() == list(range(120))


@pytest.mark.parametrize("order", list(itertools.permutations(["reward", "global_step", "loss"])))
def test_a_count_that_wandb_got_in_a_call_of_its_own_places_the_reward(order):
    values = {"reward": rewards(0), "global_step": TOTALS, "loss": rewards(1)}
    calls = [{name: values[name][i]} for i in range(40) for name in order]
    (run,) = read({"history.csv": csv([{"_step": i} | call for i, call in enumerate(calls)])})
    assert (run.x.tolist(), run.y.tolist()) == (TOTALS.tolist(), rewards(0).tolist())


def test_the_mean_in_pfrls_scores_is_the_reward():
    y = rewards(0)
    columns = {"steps": range(100, 4100, 100), "mean": y, "median": y + 1, "stdev": y / 9}
    runs = read({"scores.txt": csv(columns | {"rlen": range(40)}, sep="\t")})
    assert (runs[0].y.tolist(), warnings(runs)) == (y.tolist(), [])
    assert '"mean"' in said(runs, "metric_chosen")


def test_what_wandbs_callback_saves_of_a_models_state_is_no_setting():
    files = {}
    for i, (rate, seed) in enumerate(itertools.product([0.1, 0.01], range(3))):
        state = {"learning_rate": rate, "seed": seed, "_last_obs": f"[[{seed / 7} 0.5]]"}
        files |= {f"{i}/config.json": json.dumps(state), f"{i}/progress.csv": table(i)}
    assert sizes(read(files)) == {"learning_rate=0.1": 3, "learning_rate=0.01": 3}


def test_tianshous_event_file_beats_its_printout():
    y = rewards(0)
    tags = {"test/returns_stat/mean": [(500 * i, each) for i, each in enumerate(y)]}
    printed = "".join(f"Epoch #{i}: test_reward: {each} ± 1.5\n" for i, each in enumerate(y))
    (run,) = read({"ppo/events.out.tfevents.1": events(tags), "ppo/log.txt": printed})
    assert (run.metric, run.x[-1]) == ("test/returns_stat/mean", 19_500)


TOTALS = np.random.default_rng(0).integers(20, 200, 40).cumsum()
COUNTED = {"reward": list(enumerate(rewards(0))), "env_steps": list(enumerate(TOTALS.tolist()))}


def in_mlruns(run, tags):
    return {
        f"mlruns/1/{run:032x}/metrics/{tag}": "".join(f"1700000000000 {y} {x}\n" for x, y in pairs)
        for tag, pairs in tags.items()
    }


def in_sacred(tags):
    entries = {
        tag: {"steps": [x for x, _ in pairs], "values": [y for _, y in pairs], "timestamps": []}
        for tag, pairs in tags.items()
    }
    return {"1/metrics.json": json.dumps(entries)}


@pytest.mark.parametrize(
    "files", [{"events.1": events(COUNTED)}, in_mlruns(1, COUNTED), in_sacred(COUNTED)]
)
def test_a_total_of_steps_beats_a_step_that_numbers_the_reports(files):
    assert read(files)[0].x.tolist() == TOTALS.tolist()


@pytest.mark.parametrize(
    ("tag", "x", "unit"),
    [
        ("reward/episode", range(40), "episode"),
        ("reward/episode", range(0, 400, 10), "episode"),
        ("reward/episode", TOTALS.tolist(), "step"),
        ("Training/mean_reward", range(40), "iteration"),
    ],
)
def test_what_a_tags_steps_count(tag, x, unit):
    (run,) = read({"events.1": events({tag: list(zip(x, rewards(0), strict=True))})})
    assert run.x_unit == unit


def test_the_empty_log_that_hydra_opens_is_no_loss():
    assert warnings(read({"0/run.log": "", "0/ppo/progress.csv": table(0)})) == []


def test_equal_values_under_other_settings_are_no_copy():
    files = {f"{name}/progress.csv": table(0) for name in ("a", "b")}
    files |= {"a/config.json": '{"lr": 1}', "b/config.json": '{"lr": 2}'}
    assert warnings(read(files)) == ["identical_runs"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("init_key", [[1948878966, 4237131848], [637334850, 3278974502]]),
        ("started", [1798879654.53, 1798879659.72]),
    ],
)
def test_a_random_key_or_a_moment_is_no_setting(name, values):
    files = {f"{i}/config.json": json.dumps({"seed": i, name: values[i]}) for i in range(2)}
    runs = read(files | {f"{i}/progress.csv": table(i) for i in range(2)})
    assert (list(sizes(runs).values()), warnings(runs)) == ([2], [])


def test_a_wandb_run_whose_id_is_a_uuid_keeps_its_files_together():
    files = {}
    for i in range(4):
        path, data = next(wandb(i, {"seed": i % 2, "lr": i // 2}, [(1, 5.0 + i), (2, 7.0)]))
        path = path.replace(f"abcdef{i:02}", f"7e0f658{i}-aaec-47f{i}-82e9-2cab9055cea{i}")
        files |= {path: data, f"{path.rpartition('/')[0]}/logs/core.log": "Started."}
    runs = read(files)
    assert (sizes(runs), warnings(runs)) == ({"lr=0": 2, "lr=1": 2}, [])


@pytest.mark.parametrize(("tag", "last"), [("env_steps", TOTALS[-1]), ("eval/env_steps", 390)])
def test_the_environments_steps_beat_the_optimizers(tag, last):
    tags = {"reward": rewards(0), tag: TOTALS.tolist()}
    files = {
        "events.1": events(
            {n: list(zip(range(0, 400, 10), y, strict=True)) for n, y in tags.items()}
        )
    }
    assert read(files)[0].x[-1] == last


def test_a_printed_network_names_no_group_where_a_setting_tells_the_same():
    files = {}
    for i, (size, seed) in enumerate(itertools.product([32, 64], range(2))):
        state = {"size": size, "seed": seed, "policy": f"Policy(\n  (0): LSTM(4, {size})\n)"}
        files |= {f"{i}/config.json": json.dumps(state), f"{i}/progress.csv": table(i)}
    assert sizes(read(files)) == {"size=32": 2, "size=64": 2}
