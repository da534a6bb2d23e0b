"""The tables that notebooks and trackers' exports make of a whole study."""

import io
import itertools
import json

import numpy as np
import pandas as pd
import pytest

from gae_core import InputError
from tests.logs.files import npz, read, said, warnings
from tests.logs.test_evidence import rewards, table
from tests.logs.test_layouts import sizes

METHODS, TASKS = ["ppo", "ours"], ["Hopper-v4", "Ant-v4"]
DESIGN = list(itertools.product(TASKS, METHODS, range(3)))
IDS = ["57eedjow", "gkwkimfe", "2hhz7n3u", "8njlkhm7", "o337nu3d", "bgupzi3a"]
HASHES = [f"{i:x}a" + "3f" * 11 for i in range(12)]
NAMES = ["bold-owl-1", "calm-sea-2", "dry-fog-3", "warm-sun-4", "icy-oak-5", "shy-bee-6"]


def stacked(labels, *, uneven):
    """Stack a curve for each run, whose labels come from its task, method, seed and number."""
    frames = []
    for i, run in enumerate(DESIGN):
        gaps = np.random.default_rng(i).integers(200, 900, 40) if uneven else np.full(40, 500)
        frames.append(
            pd.DataFrame({"step": gaps.cumsum(), "reward": rewards(i), **labels(*run, i)})
        )
    return pd.concat(frames)


def assert_design(runs):
    found = sorted((run.task, run.group, run.y.tolist()) for run in runs)
    assert found == sorted((t, m, rewards(i).tolist()) for i, (t, m, _) in enumerate(DESIGN))
    assert warnings(runs) == []


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize(
    "labels",
    [
        lambda t, m, s, i: {"env_type": t, "algo": m, "RandomSeed": 7 + 40 * s},
        lambda t, m, s, i: {"problem": t, "learner": m, "run_num": [42, 123, 456][s]},
        lambda t, m, s, i: {"env": t, "algo": m, "job_id": i},
        lambda t, m, s, i: {"env": t, "algo": m, "uid": IDS[i % 6]},
        lambda t, m, s, i: {"env": t, "algo": m, "file": f"logs/{m}_seed{s}.csv"},
        lambda t, m, s, i: {"env": t, "exp_name": f"{m}_seed{s}"},
        lambda t, m, s, i: {"env": t, "source": f"{m}_{s}"},
        lambda t, m, s, i: {"env": t, "experiment_key": HASHES[i], "title": f"{m}-seed{s}"},
        lambda t, m, s, i: {"env": t, "algo": m, "Unit": s, "Condition2": f"{m}-{i}"},
        lambda t, m, s, i: {"env": t, "algo": m, "seed": s, "flops": 1 + i / 7},
        lambda t, m, s, i: (
            {"sys/id": f"RL-{i}", "parameters/game": t, "parameters/agent": m}
            | {"parameters/seed": s}
        ),
        lambda t, m, s, i: (
            {"run.hash": HASHES[i], "run.hparams.env": t}
            | {"run.hparams.algo": m, "run.hparams.seed": s}
        ),
    ],
)
def test_a_stacked_table_gives_its_design_under_other_titles(labels, uneven):
    assert_design(read({"results.csv": stacked(labels, uneven=uneven).to_csv(index=False)}))


def test_the_unnamed_levels_of_pandas_index_are_labels():
    curves = (pd.DataFrame({"step": range(0, 4000, 100), "reward": rewards(i)}) for i in range(12))
    assert_design(read({"results.csv": pd.concat(curves, keys=DESIGN).to_csv()}))


def test_runs_stay_apart_when_their_rows_are_sorted_by_uneven_steps():
    rows = stacked(lambda t, m, s, i: {"env": t, "algo": m, "run_id": i}, uneven=True)
    rows = pd.concat([rows, rows.assign(run_id=rows.run_id + 12, step=rows.step + 7)])
    runs = read({"results.csv": rows.sort_values("step").to_csv(index=False)})
    assert [len(run.y) for run in runs] == [40] * 24


def test_an_unknown_column_that_counts_from_zero_is_doubted_as_a_method():
    rows = stacked(lambda t, m, s, i: {"env": t, "algo": m, "k": s}, uneven=False)
    assert "give it the role seed" in said(read({"a.csv": rows.to_csv(index=False)}), "unsure")


def test_a_pass_whose_first_episode_is_long_is_no_resume():
    x = np.cumsum([0] + [100] * 19)
    rows = pd.DataFrame({"step": [*x + 90, *x + 255], "reward": [*rewards(0, 20), *rewards(1, 20)]})
    assert [len(run.y) for run in read({"a.csv": rows.to_csv(index=False)})] == [20, 20]


@pytest.mark.parametrize("name", ["all.csv", "all_monitor.csv"])
def test_stacked_monitors_are_runs_along_their_steps(name):
    frames = (
        pd.DataFrame({"r": rewards(seed), "l": 20 + seed, "t": np.arange(40) / 3, "seed": seed})
        for seed in range(3)
    )
    runs = read({name: pd.concat(frames).to_csv(index=False)})
    assert [(run.x[-1], run.x_unit) for run in runs] == [
        (800, "step"),
        (840, "step"),
        (880, "step"),
    ]


def described(names):
    return [{"algo": m, "seed": s, "lr": 0.1} for _, (_, m, s) in zip(names, DESIGN, strict=False)]


def chart(names):
    columns = {f"{name} - reward": rewards(i) for i, name in enumerate(names)}
    return {"chart.csv": pd.DataFrame({"Step": range(40), **columns}).to_csv(index=False)}


def histories(names):
    return {f"history/{name}.csv": table(i) for i, name in enumerate(names)}


def long_table(names):
    frames = (pd.DataFrame({"step": range(40), "reward": rewards(i)}) for i in range(6))
    return {"scalars.csv": pd.concat(frames, keys=names, names=["run", ""]).to_csv()}


TABLES = {
    "labels": lambda names: pd.DataFrame(described(names)).drop(columns="lr").assign(name=names),
    "settings": lambda names: pd.DataFrame(described(names)).assign(dir_name=names),
    "files": lambda names: pd.DataFrame(described(names)).assign(
        path=[f"a/{n}.csv" for n in names]
    ),
    "results": lambda names: pd.DataFrame(described(names)).assign(
        Name=names, State=["finished", "crashed"] * 3, reward=range(6)
    ),
    "dictionaries": lambda names: pd.DataFrame(
        {
            "summary": [{"reward": i / 7, "_step": 39} for i in range(6)],
            "config": [each | {"api_key": "hunter2"} for each in described(names)],
            "name": names,
        }
    ),
}


@pytest.mark.parametrize("names", [NAMES, IDS])
@pytest.mark.parametrize("curves", [chart, histories, long_table])
@pytest.mark.parametrize("kind", TABLES)
def test_a_table_of_runs_labels_the_curves_beside_it(kind, curves, names):
    runs = read(curves(names) | {"project.csv": TABLES[kind](names).to_csv()})
    assert sorted((run.group, run.y.tolist()) for run in runs) == sorted(
        (DESIGN[i][1], rewards(i).tolist()) for i in range(6)
    )
    assert warnings(runs) == [] and "hunter2" not in str(runs[0].config)


@pytest.mark.parametrize("curves", [chart, histories])
def test_invented_names_alone_are_doubted(curves):
    assert "do not say which runs are seeds" in said(read(curves(NAMES)), "unsure")


def test_folders_named_by_wandbs_ids_are_grouped_by_their_configs():
    files = {}
    for i, (name, config) in enumerate(zip(IDS, described(IDS), strict=True)):
        files |= {f"{name}/run_df.csv": table(i), f"{name}/config.json": json.dumps(config)}
    assert sizes(read(files)) == {"ppo": 3, "ours": 3}


def test_rliables_curves_of_runs_by_tasks_by_steps():
    curves = np.array([rewards(i) for i in range(12)]).reshape(2, 2, 3, 40)
    arrays = {method: curves[:, m].swapaxes(0, 1) for m, method in enumerate(METHODS)}
    assert_design(read({"scores.npz": npz(**arrays, tasks=TASKS, steps=np.arange(40) * 100)}))


def test_rliables_scores_of_runs_by_tasks():
    games = ["Alien", "Amidar", "Boxing", "Pong"]
    arrays = {name: np.random.default_rng(i).random((5, 4)) for i, name in enumerate(METHODS)}
    runs = read({"scores.npz": npz(**arrays, games=games)})
    boxing = [run.y[0] for run in runs if (run.group, run.task) == ("ours", "Boxing")]
    assert (len(runs), boxing) == (40, arrays["ours"][:, 2].tolist())


def study():
    rows = stacked(lambda t, m, s, i: {"env": t, "algo": m, "seed": s}, uneven=False)
    return rows.assign(loss=np.linspace(1, 0, len(rows)))


def saved(frame, suffix):
    (frame.to_csv if suffix == "csv" else frame.to_excel)(file := io.BytesIO())
    return {f"results.{suffix}": file.getvalue()}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("across", [["seed"], ["algo"], ["env"], ["algo", "seed"]])
def test_levels_of_columns_above_levels_of_an_index(across, suffix):
    wide = study().set_index(["env", "algo", "seed", "step"]).unstack(across)
    assert_design(read(saved(wide, suffix)))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("is_reset", [False, True])
def test_a_grouped_table_of_means_and_spreads_gives_each_methods_mean(is_reset, suffix):
    both = study().groupby(["env", "algo", "step"])[["reward", "loss"]].agg(["mean", "std"])
    runs = read(saved(both.reset_index() if is_reset else both, suffix))
    (mean,) = (run.y for run in runs if (run.task, run.group) == DESIGN[0][:2])
    assert (len(runs), warnings(runs)) == (4, [])
    assert mean == pytest.approx(np.mean([rewards(i) for i in range(3)], axis=0))


@pytest.mark.parametrize("titles", [("MEASUREMENT", "VALUE"), ("type", "val"), ("metric", "score")])
def test_a_melted_table_under_other_titles_has_metrics_and_no_more_methods(titles):
    melted = study().melt(["env", "algo", "seed", "step"], None, *titles)
    assert_design(read({"results.csv": melted.to_csv(index=False)}))


def test_a_list_of_steps_in_each_row_places_its_list_of_rewards():
    runs = read(saved(study().groupby(["env", "algo", "seed"]).agg(list), "csv"))
    assert_design(runs)
    assert runs[0].x[-1] == 20_000


def test_a_records_final_value_names_no_group():
    records = [{"rewards": (y := rewards(i).tolist()), "final": y[-1]} for i in range(3)]
    assert sizes(read({"results.json": json.dumps({"ppo": records})})) == {"ppo": 3}


def test_a_table_of_settings_alone_is_no_curve():
    with pytest.raises(InputError, match="named like a reward"):
        read({"runs.csv": TABLES["labels"](NAMES).to_csv(index=False)})


def test_numbered_experiments_are_grouped_by_their_table_and_its_unknown_setting():
    rows = pd.DataFrame(DESIGN, columns=["sigma", "algo", "seed"]).assign(sigma=[1] * 6 + [2] * 6)
    names = [f"exp{i:03}" for i in range(12)]
    files = {f"{name}/progress.csv": table(i) for i, name in enumerate(names)}
    runs = read(files | {"index.csv": rows.assign(folder=names).to_csv(index=False)})
    assert (list(sizes(runs).values()), warnings(runs)) == ([3] * 4, [])


@pytest.mark.parametrize("spelling", ["{t}_{m}", "{m}-{t}", "{t}/{m}"])
def test_a_group_that_repeats_the_task_is_one_method_on_all_tasks(spelling):
    def labels(t, m, s, i):
        return {"env": t, "exp_name": spelling.format(t=t, m=m), "seed": s}

    assert_design(read({"a.csv": stacked(labels, uneven=False).to_csv(index=False)}))


def test_how_a_run_ended_is_no_setting():
    def labels(t, m, s, i):
        return {"env": t, "algo": m, "seed": s, "status": "crashed" if i == 4 else "finished"}

    assert_design(runs := read({"a.csv": stacked(labels, uneven=False).to_csv(index=False)}))
    assert [run.config["status"] for run in runs].count("crashed") == 1  # A condition may name it.


@pytest.mark.parametrize("added", [{"mean": "mean", "std": "std"}, {"avg": "mean"}, {-1: "mean"}])
def test_rows_that_sum_up_the_seeds_are_no_seed(added):
    cells = study().groupby(["env", "algo", "step"], as_index=False)["reward"]
    rows = pd.concat([study(), *(cells.agg(how).assign(seed=seed) for seed, how in added.items())])
    assert_design(read({"a.csv": rows.to_csv(index=False)}))


def test_smoothed_rows_beside_the_raw_ones_are_no_method():
    rows = study().reset_index(drop=True)
    calm = rows.groupby(["env", "algo", "seed"]).reward.transform(lambda y: y.ewm(3).mean())
    both = pd.concat([rows.assign(kind="raw"), rows.assign(kind="smoothed", reward=calm)])
    assert sizes(read({"a.csv": both.to_csv(index=False)})) == {"ppo/raw": 6, "ours/raw": 6}


def test_an_index_that_numbers_the_rows_of_all_runs_is_no_x():
    runs = read(saved(study().drop(columns="step").reset_index(drop=True), "csv"))
    assert_design(runs)
    assert {(run.x[0], run.x[-1], run.x_unit) for run in runs} == {(1, 40, "episode")}


def test_the_agents_of_each_seed_are_doubted_as_methods():
    rows = pd.concat(study().assign(agent_id=i, reward=study().reward + i) for i in range(3))
    assert "one training, ignore it" in said(read({"a.csv": rows.to_csv(index=False)}), "unsure")


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize(
    "labels",
    [
        lambda t, m, s, i: {"run_name": f"{t}_{m}_seed{s}"},
        lambda t, m, s, i: {"run_name": f"{m}_{s}", "seed": s},
        lambda t, m, s, i: {"exp_name": f"{m}_seed{s}"},
        lambda t, m, s, i: {"file": f"logs/{m}_seed{s}.csv"},
        lambda t, m, s, i: {"config_hash": HASHES[len(m)], "seed": s},
    ],
)
def test_variants_of_one_algorithm_that_only_the_runs_names_tell_are_no_seeds(labels, uneven):
    rows = stacked(labels, uneven=uneven).assign(algo="td3", env=np.repeat(TASKS, 240))
    runs = read({"a.csv": rows.to_csv(index=False)})
    first = {run.group for run in runs if run.y[0] in [rewards(i)[0] for i in (0, 1, 2, 6, 7, 8)]}
    assert (list(sizes(runs).values()), len(first)) == ([6, 6], 1)


def test_the_seeds_beside_their_mean_under_the_rewards_own_name_are_the_runs():
    seeds = {f"rew:seed_{seed}_0301_10223{seed}/test_rew.csv": rewards(seed) for seed in range(3)}
    curves = np.array(list(seeds.values()))
    merged = {"env_step": range(40), "rew": curves.mean(0), "rew:shaded": curves.std(0), **seeds}
    runs = read({"sac/test_rew_3seeds.csv": pd.DataFrame(merged).to_csv(index=False)})
    assert ([run.y.tolist() for run in runs], len(sizes(runs))) == (curves.tolist(), 1)


def test_final_scores_that_a_summary_repeats_count_once():
    rows = pd.DataFrame(described(NAMES)).drop(columns="lr").assign(score=np.arange(1, 7) / 7)
    files = {f"{algo}.csv": each.to_csv(index=False) for algo, each in rows.groupby("algo")}
    runs = read(files | {"summary.csv": rows.to_csv(index=False)})
    assert (sizes(runs), warnings(runs)) == ({"ppo": 3, "ours": 3}, ["copies_skipped"])


def test_a_stray_array_is_no_reward_beside_a_labelled_table_of_another_measure():
    rows = study().drop(columns="loss").rename(columns={"reward": "cum_regret"})
    stray = npz(matrix=np.random.default_rng(0).random((4, 60)))
    runs = read({"regret.csv": rows.to_csv(index=False), "features.npz": stray})
    assert ({run.metric for run in runs}, len(runs)) == ({"cum_regret"}, 12)
    assert "unsure" in warnings(runs)


def test_a_run_of_one_point_does_not_keep_the_table_of_runs_from_the_others():
    frames = (pd.DataFrame({"step": range(40), "reward": rewards(i)}) for i in range(6))
    curves = pd.concat(frames, keys=NAMES, names=["run", ""]).reset_index("run")[:-39]
    files = {"curves.csv": curves, "runs.csv": TABLES["labels"](NAMES)}
    runs = read({name: rows.to_csv(index=False) for name, rows in files.items()})
    assert sizes(runs) == {"ppo": 3, "ours": 3}
