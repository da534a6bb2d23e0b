"""MLflow's runs, whose settings may lie in their parents or their tags."""

import contextlib
import itertools
import sqlite3

import pytest

from tests.logs.files import read, warnings
from tests.logs.test_evidence import rewards
from tests.logs.test_layouts import sizes
from tests.logs.test_trackers import in_mlruns


def test_mlflows_tags_may_tell_the_method_and_the_seed():
    files = {}
    for i, (method, seed) in enumerate(itertools.product(["mine", "theirs"], range(3))):
        tags = {"method": method, "seed": f"{seed}", "remark": f"try {i}", "mlflow.user": f"u{i}"}
        files |= {f"mlruns/1/{i:032x}/tags/{name}": text for name, text in tags.items()}
        files[f"mlruns/1/{i:032x}/tags/mlflow.runName"] = f"bold-owl-{100 + 7 * i}"
        files |= in_mlruns(i, {"reward": list(enumerate(rewards(i)))})
    runs = read(files)
    assert (sizes(runs), warnings(runs)) == ({"mine": 3, "theirs": 3}, [])


def nested(parents):
    """Yield each run's number, name, params, parent and rewards."""
    for number, (name, params) in enumerate(parents.items(), start=1):
        yield number, name, params, 0, []
        for seed in range(3):
            child = 10 * number + seed
            yield child, f"seed_{seed}", {"seed": seed}, number, list(enumerate(rewards(child)))


def file_store(runs):
    files = {}
    for number, name, params, parent, pairs in runs:
        folder = f"mlruns/1/{number:032x}"
        files[f"{folder}/meta.yaml"] = f"lifecycle_stage: active\nrun_name: {name}\n"
        files[f"{folder}/tags/mlflow.runName"] = name
        files |= {f"{folder}/params/{key}": str(value) for key, value in params.items()}
        if parent:
            files[f"{folder}/tags/mlflow.parentRunId"] = f"{parent:032x}"
            files |= in_mlruns(number, {"reward": pairs})
    return files


def database(runs):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.executescript(
            """CREATE TABLE experiments (experiment_id, name, lifecycle_stage);
            INSERT INTO experiments VALUES (1, 'study', 'active');
            CREATE TABLE runs (run_uuid, name, experiment_id, lifecycle_stage, start_time);
            CREATE TABLE params (run_uuid, key, value); CREATE TABLE tags (run_uuid, key, value);
            CREATE TABLE metrics (run_uuid, key, step, value, timestamp, is_nan)"""
        )
        for number, name, params, parent, pairs in runs:
            run = f"{number:032x}"
            db.execute("INSERT INTO runs VALUES (?, ?, 1, 'active', ?)", (run, name, number))
            db.executemany(f"INSERT INTO params VALUES ('{run}', ?, ?)", params.items())
            db.executemany(f"INSERT INTO metrics VALUES ('{run}', 'reward', ?, ?, 0, 0)", pairs)
            tags = [("mlflow.parentRunId", f"{parent:032x}")] if parent else []
            db.executemany(f"INSERT INTO tags VALUES ('{run}', ?, ?)", tags)
        db.commit()
        return {"mlflow.db": db.serialize()}


@pytest.mark.parametrize("store", [file_store, database])
@pytest.mark.parametrize(
    ("parents", "expected"),
    [
        ({"a": {"lr": 0.1, "seed": 9}, "b": {"lr": 0.01, "seed": 9}}, ["lr=0.1", "lr=0.01"]),
        ({"dense": {}, "sparse": {}}, ["name=dense", "name=sparse"]),
    ],
)
def test_nested_mlflow_runs_take_after_their_parents(store, parents, expected):
    runs = read(store(nested(parents)))
    assert (sizes(runs), warnings(runs)) == (dict.fromkeys(expected, 3), [])
    assert sorted(run.config["seed"] for run in runs) == [0, 0, 1, 1, 2, 2]


def test_a_name_that_mlflow_invents_twice_tells_no_method():
    names, cells = ["bold-owl-867", "calm-eel-911"], itertools.product([0.1, 0.01], range(2))
    runs = [
        (i, names[seed], {"lr": rate, "seed": seed}, 0, list(enumerate(rewards(i))))
        for i, (rate, seed) in enumerate(cells, start=0xABC)
    ]
    assert sizes(read(database(runs))) == {"lr=0.1": 2, "lr=0.01": 2}


@pytest.mark.parametrize("store", [file_store, database])
@pytest.mark.parametrize("group_by", [None, "loss"])
def test_sections_that_were_logged_as_printed_dictionaries_are_settings(store, group_by):
    runs = []
    for i, (clip, seed) in enumerate(itertools.product([0.1, 0.3], range(2)), start=1):
        params = {
            "env": {"name": "Ant-v4", "seed": seed},
            "loss": {"gamma": 0.99, "clip": clip},
            "logger": {"dir": f"out/{'abcde'[i]}", "api_key": "hunter2"},
        }
        printed = {name: str(section) for name, section in params.items()}
        runs.append((i, f"bold-owl-{i}", printed, 99, list(enumerate(rewards(i)))))
    runs = read(store(runs), group_by=group_by)
    assert (sizes(runs), warnings(runs)) == ({"clip=0.1": 2, "clip=0.3": 2}, [])
    assert {run.task for run in runs} == {"Ant-v4"}
    assert "hunter2" not in str(runs[0].config)
