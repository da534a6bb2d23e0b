"""The same runs in every form in which people save them."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from gae_core._errors import InputError
from tests.logs.files import (
    events,
    monitor,
    npy,
    npz,
    points,
    read,
    said,
    upload,
    warnings,
    workbook,
)

STEPS = [100, 200, 300, 400]
SEEDS = [[1.5, 2.5, -3.0, 4.25], [0.5, 7.0, 6.5, 8.0]]
AT_STEPS = [list(zip(STEPS, seed, strict=True)) for seed in SEEDS]
IN_ORDER = [list(enumerate(seed, start=1)) for seed in SEEDS]
WIDE = pd.DataFrame({"step": STEPS, "seed 0": SEEDS[0], "seed 1": SEEDS[1]})
LONG = pd.DataFrame(
    {"algo": "ppo", "seed": [0] * 4 + [1] * 4, "step": STEPS * 2, "reward": np.ravel(SEEDS)}
)


def saved(array, **options):
    np.savetxt(buffer := io.StringIO(), array, **options)
    return buffer.getvalue()


def chart_export(names, spread=0.0):
    columns = {"global_step": STEPS}
    for name, seed in zip(names, SEEDS, strict=True):
        for metric, values in ("_step", [0, 1, 2, 3]), ("charts/episodic_return", seed):
            for twin, offset in ("", 0), ("__MIN", -spread), ("__MAX", spread):
                columns[f"{name} - {metric}{twin}"] = np.add(values, offset)
    return pd.DataFrame(columns).to_csv(index=False, quoting=1)


WITH_STEPS = {
    "long.csv": LONG.to_csv(),
    "long.tsv": LONG.to_csv(sep="\t", index=False),
    "german.csv": LONG.to_csv(sep=";", decimal=",", index=False),
    "upper.csv": LONG.rename(columns=str.upper).to_csv(index=False),
    "by_step.csv": LONG.sort_values("step", kind="stable").to_csv(),
    "newest_first.csv": LONG.sort_values(["seed", "step"], ascending=[True, False]).to_csv(),
    "stacked.csv": LONG[["step", "reward"]].to_csv(index=False),
    "interleaved.csv": LONG.sort_values("step", kind="stable")[["step", "reward"]].to_csv(),
    "appended.csv": "".join(part[["step", "reward"]].to_csv() for _, part in LONG.groupby("seed")),
    "named.csv": LONG.assign(seed="ppo_" + LONG.seed.astype(str))
    .rename(columns={"seed": "run"})
    .drop(columns="algo")
    .to_csv(),
    "melted.csv": WIDE.melt("step").to_csv(index=False),
    "tags.csv": LONG.assign(loss=9).melt(["algo", "seed", "step"], var_name="tag").to_csv(),
    "wide.csv": WIDE.to_csv(index=False),
    "wide_index.csv": WIDE.set_index("step").rename_axis(None).to_csv(),
    "summed_up.csv": WIDE.assign(mean=1.0, std=2.0).to_csv(index=False),
    "numbered.csv": WIDE.set_axis(["step", "reward_1", "reward_2"], axis=1).to_csv(),
    "pivot.csv": LONG.pivot(index="step", columns="seed", values="reward").to_csv(),
    "sideways.csv": WIDE.set_index("step").T.to_csv(),
    "sideways_named.csv": WIDE.T.to_csv(header=False),
    "chart.csv": chart_export(["ppo_seed1", "ppo_seed2"]),
    "savetxt.txt": saved(WIDE.to_numpy(), header="step seed0 seed1"),
    "units.csv": LONG.to_csv(index=False).replace("\n", "\n,,frames,points\n", 1),
    "merged_cells.csv": LONG.assign(algo=["ppo"] + [""] * 7).to_csv(index=False),
    "letter_case.csv": LONG.to_csv(index=False).replace("ppo", "PPO", 1),
    "total.csv": LONG.to_csv(index=False) + "Total,,,27.25\n",
    "lines.jsonl": LONG.to_json(orient="records", lines=True),
    **{f"{o}.json": LONG.to_json(orient=o) for o in ("columns", "index", "split", "table")},
    "records.json": LONG.to_json(orient="records", indent=2),
    "lists.json": json.dumps(LONG.to_dict("list")),
    "runs.json": json.dumps([{"seed": i, "xs": STEPS, "ys": y} for i, y in enumerate(SEEDS)]),
    "nested.json": json.dumps(
        {"ppo": {f"seed{i}": {"steps": STEPS, "returns": y} for i, y in enumerate(SEEDS)}}
    ),
    "matrix.json": json.dumps({"gamma": 0.9, "steps": STEPS, "rewards": SEEDS}),
    "long.parquet": LONG.to_parquet(),
    "indexed.parquet": LONG.astype({"algo": "category"}).set_index(["seed", "step"]).to_parquet(),
    "lists.parquet": LONG.groupby("seed")[["step", "reward"]].agg(list).to_parquet(),
    "wide.xlsx": workbook(a=[["My runs"], [], list(WIDE), *WIDE.to_numpy().tolist()], b=[]),
    "sheets.xlsx": workbook(
        **{f"Seed {i}": [("Step", "Reward"), *p] for i, p in enumerate(AT_STEPS)}
    ),
    "columns.npy": npy(WIDE.to_numpy()),
    "records.npy": npy(LONG.drop(columns="algo").to_records(index=False)),
    "matrix.npz": npz(steps=STEPS, rewards=SEEDS),
    "columns.npz": npz(steps=STEPS, seed0=SEEDS[0], seed1=SEEDS[1]),
}
WITHOUT_STEPS = {
    "rows.npy": npy(SEEDS),
    "columns.npy": npy(np.transpose(SEEDS)),
    "rows.npz": npz(ppo=SEEDS),
    "rows.txt": saved(SEEDS),
    "rows.csv": saved(SEEDS, delimiter=","),
    "labelled.txt": "PPO: 1.5 2.5 -3 4.25\nPPO: 0.5 7 6.5 8",
    "titled.txt": "My runs\r\rPPO: 1.5, 2.5, -3, 4.25\rPPO: 0.5, 7, 6.5, 8",
    "labelled.csv": "PPO,1.5,2.5,-3,4.25\nPPO,0.5,7,6.5,8\n",
    "printed.txt": str(np.array(SEEDS)),
    "rows.json": json.dumps(SEEDS),
    "frame.csv": pd.DataFrame(SEEDS).T.to_csv(),
    "frame_of_rows.csv": pd.DataFrame(SEEDS).to_csv(index=False),
    "long.csv": LONG[["seed", "reward"]].to_csv(index=False),
    "seeds.json": json.dumps({"seed_0": SEEDS[0], "seed_1": SEEDS[1]}),
}


@pytest.mark.parametrize(
    ("forms", "name", "expected"),
    [pytest.param(WITH_STEPS, name, AT_STEPS, id=name) for name in WITH_STEPS]
    + [pytest.param(WITHOUT_STEPS, name, IN_ORDER, id=f"bare {name}") for name in WITHOUT_STEPS],
)
def test_two_seeds_of_one_group(forms, name, expected):
    runs = read({name: forms[name]})
    assert points(runs) == expected
    assert len({(run.group, run.task) for run in runs}) == 1
    # Two columns with no header could be two metrics, and two rows at each x two episodes.
    doubts = {"unsure"} if name in ("columns.npy", "interleaved.csv") else set()
    assert set(warnings(runs)) - {"rows_sorted", "rows_skipped"} == doubts


@pytest.mark.parametrize(
    ("data", "groups"),
    [
        (WIDE.set_axis(["step", "PPO", "ours"], axis=1).to_csv(), ["ours", "PPO"]),
        (WIDE.set_axis(["step", "ppo_reward", "sac_reward"], axis=1).to_csv(), ["ppo", "sac"]),
        (WIDE.set_axis(["step", "lr=0.1", "lr=0.2"], axis=1).to_csv(), ["lr=0.1", "lr=0.2"]),
        (LONG.rename(columns={"seed": "lr"}).to_csv(), ["ppo/lr=0", "ppo/lr=1"]),
        (LONG.rename(columns={"seed": "foo"}).to_csv(), ["ppo/foo=0", "ppo/foo=1"]),
        (json.dumps({"ours": SEEDS[0], "theirs": SEEDS[1][:3]}), ["ours", "theirs"]),
    ],
)
def test_different_methods_are_not_pooled(data, groups):
    assert sorted((run.group for run in read({"results": data})), key=str.lower) == groups


@pytest.mark.parametrize(
    "names", [["Group: ppo", "Group: sac"], ["lr: 1", "lr: 2"], ["a_1", "a_2"]]
)
def test_a_grouped_chart_export_does_not_pass_for_seeds(names):
    runs = read({"wandb_export.csv": chart_export(names, spread=1.0)})
    assert points(runs) == AT_STEPS
    assert len({run.group for run in runs}) == 2
    assert warnings(runs) == ["already_grouped"]


@pytest.mark.parametrize(
    ("header", "metric", "x"),
    [
        (
            "training_iteration env_runners/episode_return_max env_runners/num_env_steps_sampled "
            "env_runners/agent_episode_returns_mean/default_agent time_total_s "
            "evaluation/env_runners/episode_return_mean",
            "env_runners/episode_return_mean",
            "num_env_steps_sampled_lifetime",
        ),
        ("_step _runtime _timestamp charts/SPS", "charts/episodic_return", "global_step"),
        ("Epoch StdEpRet MaxEpRet AverageTestEpRet Time", "AverageEpRet", "TotalEnvInteracts"),
        ("epoch reward_std rewards/format_reward/mean", "reward", "step"),
        ("best_reward avg_reward_100 loss epsilon", "Total Reward", "Episode"),
        ("critic/score/max actor/entropy", "critic/score/mean", "training/global_step"),
        ("loss", "eval/success_rate", "frame"),
        ("loss", "profit", "Generation"),
        ("", "Belohnung", "Schritt"),
    ],
)
def test_the_reward_and_x_are_found_among_decoys(header, metric, x):
    decoys = {name: [1, 2, 3, 4, 5] for name in header.split()}
    frame = pd.DataFrame({**decoys, x: [10, 20, 30, 40, 50], metric: [5, 7, 6, 9, 8]})
    runs = read({"log.csv": frame.to_csv(index=False)})
    assert runs[0].metric == metric
    assert points(runs) == [[(10, 5), (20, 7), (30, 6), (40, 9), (50, 8)]]


def test_nested_records_of_current_rllib():
    lines = [
        {
            "env_runners": {"episode_return_mean": y},
            "num_env_steps_sampled_lifetime": x,
            "config": {"lr": 1},
        }
        for x, y in [(10, float("nan")), (20, 2.0), (30, 3.0)]
    ]
    runs = read({"trial/result.json": "\n".join(map(json.dumps, lines)) + '\n{"env_run'})
    assert points(runs) == [[(10, None), (20, 2), (30, 3)]]
    assert warnings(runs) == ["cut_off", "missing_values"]


def test_a_steps_column_of_episode_lengths_is_not_x():
    files = {"log.csv": "episode,steps,reward\n1,12,1\n2,30,2\n3,25,3\n4,40,4\n"}
    assert read(files)[0].x.tolist() == [1, 2, 3, 4]
    assert read(files, x="steps")[0].x.tolist() == [12, 42, 67, 107]


@pytest.mark.parametrize("column", ["episode", "eval_episode", "env_id", "worker"])
def test_evaluation_episodes_and_parallel_environments_are_not_seeds(column):
    rows = "".join(f"{step},{i},{step + 2 * i}\n" for step in (10, 20, 30) for i in (0, 1))
    runs = read({"eval.csv": f"step,{column},reward\n{rows}"})
    assert points(runs) == [[(10, 11), (20, 21), (30, 31)]]


def test_sb3_evaluations_are_averaged_over_episodes():
    files = {"evaluations.npz": npz(timesteps=[10, 20], results=[[[1], [3]], [[5], [9]]])}
    assert points(read(files)) == [[(10, 2), (20, 7)]]


MONITORS = {
    "run/0.monitor.csv": monitor(100.0, [(1, 10, 1.0), (3, 30, 3.0)]),
    "run/1.monitor.csv": monitor(100.5, [(2, 20, 0.75), (4, 40, 2.75)]),
}


def test_monitor_files_merge_by_the_time_at_which_episodes_ended():
    assert upload(MONITORS).has_monitors
    assert upload(MONITORS).axes == ("steps", "time", "episodes")
    assert points(read(MONITORS)) == [[(10, 1), (30, 2), (60, 3), (100, 4)]]
    assert read(MONITORS, x="time")[0].x.tolist() == [1, 1.25, 3, 3.25]
    assert read(MONITORS, x="episodes")[0].x.tolist() == [1, 2, 3, 4]


def test_monitor_files_can_be_seeds():
    runs = read(MONITORS, monitors="seeds")
    assert points(runs) == [[(10, 1), (40, 3)], [(20, 2), (60, 4)]]
    assert runs[0].group == runs[1].group
    later = MONITORS | {"run/1.monitor.csv": monitor(104.0, [(2, 20, 1.0), (4, 40, 3.0)])}
    assert warnings(read(later)) == ["unsure"]
    assert "one after another" in said(read(later), "monitors_in_sequence")


def test_a_run_in_several_formats_and_folders_counts_once():
    curve = [(10 * i, i * i) for i in range(1, 7)]
    files = {
        "seed0/progress.csv": pd.DataFrame(curve, columns=["step", "rollout/ep_rew_mean"]).to_csv(),
        "seed0/PPO_1/events.out.tfevents.1": events({"rollout/ep_rew_mean": curve}),
        "seed0/0.monitor.csv": MONITORS["run/0.monitor.csv"],
        "seed0/eval/evaluations.npz": npz(timesteps=[1, 2], results=[[1, 2], [3, 4]]),
        "seed0/seed.txt": "42\n",
    }
    assert points(read(files)) == [curve]


def test_checkpoints_of_one_training_are_one_run():
    history = [{"step": step, "reward": step / 2, "epoch": step / 100} for step in (1, 2, 3, 4)]
    files = {
        f"out/checkpoint-{n}/trainer_state.json": json.dumps({"log_history": history[:n]})
        for n in (2, 4)
    }
    assert points(read(files)) == [[(1, 0.5), (2, 1), (3, 1.5), (4, 2)]]


def test_arrays_of_other_things_beside_rewards_are_not_runs():
    files = {f"seed{s}/{n}.npy": npy(SEEDS[s]) for s in (0, 1) for n in ("rewards", "losses")}
    assert points(read(files)) == IN_ORDER
    assert upload(files).metrics == ("rewards", "losses")


def test_two_tools_share_a_chart_with_a_warning():
    files = {
        "ppo/events.out.tfevents.1": events({"rollout/ep_rew_mean": AT_STEPS[0]}),
        "sac/events.out.tfevents.1": events({"charts/episodic_return": AT_STEPS[1]}),
    }
    assert points(read(files)) == AT_STEPS
    assert warnings(read(files)) == ["metrics_differ"]
    assert warnings(read(files, metric="ep_rew_mean")) == ["metric_missing"]


def test_without_a_reward_the_metrics_are_offered():
    logs = {"log.csv": "step,loss,entropy\n1,2,3\n2,4,5\n"}
    assert upload(logs).metrics == ("entropy", "loss")
    with pytest.raises(InputError, match="entropy and loss") as error:
        read(logs)
    assert error.value.field == "metric"
    assert points(read(logs, metric="LOSS", x="entropy")) == [[(3, 2), (5, 4)]]


@pytest.mark.parametrize(("field", "offer"), [("metric", "reward"), ("x", "steps")])
def test_a_wrong_choice_lists_those_on_offer(field, offer):
    with pytest.raises(InputError, match=f"Choose from {offer}") as error:
        read({"log.csv": WITH_STEPS["long.csv"]}, **{field: "nothing"})
    assert error.value.field == field


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "is empty"),
        ("step,reward\n", "only the header step"),
        ("name,colour\nsky,blue\n", "name"),
        ('{"lr": 0.1, "note": "x"}', "only the keys lr and note"),
        ("1, 2, 3\n4, five, 6\n", 'line 2, column 4: expected a number, found "five"'),
        (npy(np.zeros((2, 3, 4))), r"shape \(2, 3, 4\)"),
        (npy(np.array([[1], [2, 3]], object)), "pickled"),
        (b"\x80\x04\x95", "pickle"),
        ("step,reward\n1,2\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_without_a_run_says_what_it_held(data, words):
    with pytest.raises(InputError, match=words):
        upload({"log": data})


@pytest.mark.parametrize("header", ["", "r,l,t\r\n"])
def test_a_monitor_file_before_the_first_episode_says_so(header):
    with pytest.raises(InputError, match="no episode has ended yet"):
        read({"0.monitor.csv": '#{"t_start": 1.5, "env_id": "Ant-v5"}\n' + header})
