"""One sweep, with a crash, a divergence and two trials that logged nothing, in each layout."""

import dataclasses
import json
import struct
import zlib
from itertools import product

import pandas as pd
import pytest

from gae_core import analyze_curves, export, read_runs
from gae_core._selection.edits import chosen
from gae_core._settings.choices import Edit, RunChoice, choices_of
from tests.logs.files import field, varint, write

LEVELS = {0.0001: 50, 0.001: 100, 0.01: 150, 0.1: 20}
TRIALS = [
    {"lr": lr, "gamma": gamma, "seed": seed, "env": "Hopper-v4", "epochs": 4}
    for lr, gamma, seed in product(LEVELS, (0.9, 0.99), (0, 1))
]
# A sound run ends at its level, plus 10 at the higher gamma, plus twice its seed. The worst is 20.
EXPECTED = [
    [0.01, 0.99, 161, 0],
    [0.001, 0.99, 111, 0],
    [0.001, 0.9, 101, 0],
    [0.01, 0.9, (20 + 152) / 2, 1],
    [0.0001, 0.99, 61, 0],
    [0.0001, 0.9, 51, 0],
    [0.1, 0.9, 20, 1],
    [0.1, 0.99, 20, 2],
]


def curve(trial):
    which = trial["lr"], trial["gamma"], trial["seed"]
    level = LEVELS[trial["lr"]] + 10 * (trial["gamma"] > 0.9) + 2 * trial["seed"]
    points = [(1000 * i, level * min(i / 4, 1)) for i in range(1, 21)]
    if which == (0.1, 0.9, 1):
        return [(x, y if x <= 10_000 else float("nan")) for x, y in points]
    return [] if which[:2] == (0.1, 0.99) else points[:5] if which == (0.01, 0.9, 0) else points


def hydra(number, trial, points):
    job = f"multirun/2026-01-05/10-00-00/{number}"
    config = "env: {{id: {env}}}\nalgo: {{lr: {lr}, gamma: {gamma}, epochs: 4}}\nseed: {seed}\n"
    yield f"{job}/.hydra/config.yaml", config.format(**trial)
    overrides = "- algo.lr={lr}\n- algo.gamma={gamma}\n- seed={seed}\n"
    yield f"{job}/.hydra/overrides.yaml", overrides.format(**trial)
    yield f"{job}/.hydra/hydra.yaml", f"hydra:\n  job: {{num: {number}}}\n"
    if points:
        yield f"{job}/progress.csv", "step,reward\n" + "".join(f"{x},{y}\n" for x, y in points)


def ray_tune(number, trial, points):
    varied = "gamma={gamma:.4f},lr={lr:.4f},seed={seed}".format(**trial)
    id = f"1a2b3_{number:05}"
    folder = f"PPO_2026-01-05_10-00-00/PPO_Hopper-v4_{id}_{number}_{varied}_2026-01-05_10-00-00"
    rows = [
        {"env_runners": {"episode_return_mean": y}, "num_env_steps_sampled_lifetime": x}
        | {"training_iteration": i, "trial_id": id, "pid": 100 + number, "config": trial}
        for i, (x, y) in enumerate(points, 1)
    ]
    yield f"{folder}/params.json", json.dumps(trial)
    yield f"{folder}/result.json", "".join(f"{json.dumps(row)}\n" for row in rows)
    if len(points) < 20:
        yield f"{folder}/error.txt", "Failure # 1 (occurred at 2026-01-05_10-01-00)\n"


def wandb(number, trial, points, name="", job="", **each_row):
    def items(values):
        pairs = (
            field(1, k.encode()) + field(16, json.dumps(v).encode()) for k, v in values.items()
        )
        return b"".join(field(1, pair) for pair in pairs)

    def chunk(record):
        return struct.pack("<IH", zlib.crc32(b"\1" + record), len(record)) + b"\1" + record

    id = f"abcdef{number:02}"
    titles = field(7, job.encode()) + field(8, name.encode())
    records = [field(17, field(1, id.encode()) + field(4, items(trial)) + titles)]
    for x, y in points:
        row = items({"reward": y, "_step": x, **each_row})
        records.append(field(2, row + field(2, b"\x08" + varint(x))))
    path = f"wandb/run-20260105_1000{number:02}-{id}/run-{id}.wandb"
    yield path, b":W&B\xe1\xbe\0" + b"".join(map(chunk, records))


def mlflow(number, trial, points):
    run = f"mlruns/1/{number + 0xABC << 100:032x}"
    yield f"{run}/meta.yaml", f"lifecycle_stage: active\nrun_name: calm-owl-{number}\n"
    yield from ((f"{run}/params/{name}", str(value)) for name, value in trial.items())
    if points:
        lines = (f"{1767607200000 + x} {y} {x}\n" for x, y in points)
        yield f"{run}/metrics/reward", "".join(lines)


def folder(tmp_path, layout, trials=TRIALS):
    files = (layout(number, trial, curve(trial)) for number, trial in enumerate(trials))
    return write(tmp_path, {path: data for each in files for path, data in each})


def board(runs):
    table = analyze_curves(runs).tables["sweep"].rename(columns=lambda n: n.removeprefix("algo."))
    assert set(table.columns[5:]) <= {"failed_runs", "lr", "gamma"} and set(table["runs"]) == {2}
    table = table.reindex(columns=["lr", "gamma", "score", "failed_runs"], fill_value=0)
    return table.sort_values(["score", "gamma"], ascending=[False, True]).to_numpy().tolist()


@pytest.mark.parametrize("layout", [hydra, ray_tune, wandb, mlflow])
def test_every_trial_of_a_folder_counts(layout, tmp_path):
    assert board(read_runs(folder(tmp_path, layout))) == EXPECTED


def test_every_trial_of_a_table_of_curves_counts(tmp_path):
    empty = [(1000, None), (2000, None), (3000, None)]
    rows = [{**t, "step": x, "reward": y} for t in TRIALS for x, y in curve(t) or empty]
    pd.DataFrame(rows).to_csv(tmp_path / "sweep.csv", index=False)
    assert board(read_runs(tmp_path / "sweep.csv")) == EXPECTED


def test_every_trial_of_a_table_of_scores_counts(tmp_path):
    rows = [{**t, "reward": curve(t)[-1][1] if len(curve(t)) == 20 else None} for t in TRIALS]
    pd.DataFrame(rows).to_csv(tmp_path / "sweep.csv", index=False)
    assert board(read_runs(tmp_path / "sweep.csv")) == EXPECTED


def test_lost_trials_are_saved_and_follow_the_choice_of_runs(tmp_path):
    runs = read_runs(folder(tmp_path / "logs", hydra))
    export(analyze_curves(runs), tmp_path / "saved.parquet")
    assert board(read_runs(tmp_path / "saved.parquet")) == EXPECTED
    choices = choices_of(runs)
    assert board(chosen(runs, choices.with_settings(RunChoice(where="lr != 0.001")))) == [
        row for row in EXPECTED if row[0] != 0.001
    ]
    assert board(chosen(runs, choices.with_settings(RunChoice(where="lr < 0.1")))) == [
        [0.01, 0.9, (50 + 152) / 2, 1] if row[3] else row for row in EXPECTED[:6]
    ]
    renamed = dataclasses.replace(choices, edits=(Edit(task="Hopper-v4", new_task="Hop"),))
    assert board(chosen(runs, renamed)) == EXPECTED


def test_a_lost_trial_counts_on_its_own_task_alone(tmp_path):
    others = [trial | {"env": "Ant-v4"} for trial in TRIALS[:8]]
    unseen = [TRIALS[-1] | {"env": "Walker2d-v4"}]
    runs = read_runs(folder(tmp_path, hydra, [*others, *TRIALS, *unseen]))
    counts = analyze_curves(runs).tables["sweep"].groupby("task")["runs"].sum()
    assert counts.to_dict() == {"Ant-v4": 8, "Hopper-v4": 16}
