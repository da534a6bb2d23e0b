import dataclasses
import itertools

import numpy as np
import pytest

from gae_core import CurveSettings, Run, analyze_curves
from gae_core._render.public_report import content_of
from gae_core._report import Text
from tests.samples import learning_runs
from tests.sweep.builders import trial, trials

SCORES = {0.1: [9, 5, 8], 0.2: [6, 8, 6], 0.3: [1, 2, 3]}


def board(runs, **settings):
    return analyze_curves(runs, CurveSettings(**settings)).tables["sweep"]


def codes(runs, **settings):
    return {finding.code for finding in analyze_curves(runs, CurveSettings(**settings)).findings}


def words(runs):
    blocks = content_of(analyze_curves(runs)).blocks()
    return " ".join(block.text for block in blocks if isinstance(block, Text))


def test_the_winner_has_its_score_and_that_of_a_new_seed():
    # Without seed 0, lr 0.2 wins and gets 6; without seeds 1 and 2, lr 0.1 gets 5 and 8.
    table = board(trials(SCORES))
    assert list(table) == ["task", "group", "runs", "score", "expected_score", "lr"]
    assert table["lr"].tolist() == [0.1, 0.2, 0.3] and table["runs"].tolist() == [3, 3, 3]
    assert table["score"].tolist() == pytest.approx([22 / 3, 20 / 3, 2])
    assert table["expected_score"][0] == pytest.approx(19 / 3)


def test_a_winner_that_no_seed_unseats_keeps_its_score_and_says_why():
    runs = trials({0.1: [9, 7], 0.2: [5, 6], 0.3: [1, 2]})
    assert board(runs)["expected_score"][0] == 8 and "any seed left out" in words(runs)
    assert "any seed left out" not in words(trials(SCORES))


def test_the_order_of_the_runs_changes_nothing():
    runs = trials(SCORES)
    shuffled = [runs[i] for i in np.random.default_rng(0).permutation(len(runs))]
    assert board(shuffled).equals(board(runs))


def test_lower_is_better_for_a_cost():
    costs = {lr: [10 - score for score in seeds] for lr, seeds in SCORES.items()}
    table = board(trials(costs, metric="cost"))
    assert table["lr"].tolist() == [0.1, 0.2, 0.3]
    assert table["expected_score"][0] == pytest.approx(10 - 19 / 3)


def test_one_seed_gives_no_estimate():
    runs = trials({0.1: [1], 0.2: [3], 0.3: [2]})
    assert board(runs)["expected_score"].isna().all()
    assert "optimistic: best of 3, one seed" in words(runs)


@pytest.mark.parametrize("points", [5, 14])
def test_a_crash_counts_against_its_configuration_and_costs_no_budget(points):
    runs = trials(SCORES)
    runs[0] = trial({"lr": 0.1}, 100, points=points)
    table = board(runs).set_index("lr")
    assert table.loc[0.1, ["runs", "failed_runs"]].tolist() == [3, 1]
    assert table.loc[0.1, "score"] == pytest.approx((1 + 5 + 8) / 3)
    assert table.index[0] == 0.2 and "sweep_failures" in codes(runs)
    assert "scores best at step 2,000" in words(runs)


@pytest.mark.parametrize("sound", [0, 12])
def test_a_configuration_that_diverges_stays_last(sound):
    def diverged(run):
        return dataclasses.replace(run, y=np.where(np.arange(20) < sound, run.y, np.nan))

    table = board([*trials(SCORES), *map(diverged, trials({0.4: [50, 60, 70]}))])
    assert table.iloc[-1][["lr", "runs", "failed_runs", "score"]].tolist() == [0.4, 3, 3, 1]


def test_a_good_run_of_few_episodes_is_no_crash():
    lengths = {0.1: (500, 10), 0.2: (100, 40), 0.3: (60, 60), 0.4: (20, 100)}
    runs = [trial({"lr": lr}, score, points=n) for lr, (score, n) in lengths.items()]
    assert board(runs)["lr"][0] == 0.1 and "sweep_failures" not in codes(runs)


def test_a_scheduler_s_rungs_are_pointed_out_and_the_range_s_end_ranks_the_survivors():
    rungs = [(9, 4), (2, 4), (3, 4), (4, 4), (5, 16), (7, 64), (8, 64)]
    runs = [trial({"lr": i}, score, points=n) for i, (score, n) in enumerate(rungs)]
    assert "sweep_budget" in codes(runs)
    assert board(runs, end=6400)["lr"][:2].tolist() == [6, 5]


@pytest.mark.parametrize(
    ("scores", "edge"),
    [
        ({0.1: [3], 0.2: [2], 0.3: [1]}, "lower"),
        ({0.1: [1], 0.2: [2], 0.3: [3]}, "higher"),
        ({0.1: [1], 0.2: [3], 0.3: [2]}, None),
        ({0.0: [3], 0.2: [2], 0.3: [1]}, None),
        ({0.8: [1], 0.9: [2], 1.0: [3]}, None),
    ],
)
def test_a_best_value_at_an_edge_that_can_be_passed_is_pointed_out(scores, edge):
    found = [
        f.message for f in analyze_curves(trials(scores)).findings if f.code == "edge_of_range"
    ]
    assert [f"A {edge} one" in message for message in found] == [True] * bool(edge)


def grid(extra=lambda config, seed: {}, group=None):
    runs = []
    for lr, size, seed in itertools.product((0.1, 0.2, 0.3, 0.4), (16, 32, 64), (0, 1)):
        run = trial(config := {"lr": lr, "size": size}, 10 * lr + size / 64 + seed, seed)
        entries = {**config, "gamma": 0.99, **(extra(config, seed) or {"seed": seed})}
        runs.append(
            dataclasses.replace(run, config=entries, group=group(run) if group else run.group)
        )
    return runs


@pytest.mark.parametrize(
    "extra",
    [
        lambda config, seed: {"exp_name": f"ppo {config}", "seed": seed},
        lambda config, seed: {"title": f"{config} {seed}", "seed": seed},
        lambda config, seed: {"dump": str({"lr": config["lr"], **config}), "seed": seed},
        lambda config, seed: {"output_dir": f"/runs/{config}/{seed}", "seed": seed},
        lambda config, seed: {"rng": int(1000 * config["lr"]) * 1000 + config["size"] + seed},
    ],
)
def test_names_of_runs_are_no_hyperparameters(extra):
    assert board(grid(extra)).equals(board(grid()))


def test_grouping_the_curves_by_one_key_pools_no_configurations():
    table = board(grid(group=lambda run: f"lr={run.config['lr']}"))
    assert table.drop(columns="group").equals(board(grid()).drop(columns="group"))


def test_each_task_has_its_own_winner():
    reverse = dict(zip(SCORES, list(SCORES.values())[::-1], strict=True))
    table = board([*trials(SCORES, task="A"), *trials(reverse, task="B")])
    assert table.groupby("task")["lr"].first().to_dict() == {"A": 0.1, "B": 0.3}


def test_final_scores_alone_make_a_sweep():
    runs = [Run(str(lr), None, [lr], group=str(lr), config={"lr": lr}) for lr in (1, 3, 2)]
    assert board(runs)["score"].tolist() == [3, 2, 1]


@pytest.mark.parametrize(
    "runs",
    [
        learning_runs(tuple("ABCD")),
        trials({0.1: [1, 2], 0.2: [3, 4]}),
        [trial({"algo": a, "lr": i}, i) for i, a in enumerate(["ppo", "sac", "td3"], 1)],
        [trial(config, 1) for config in ({"a": 1}, {"b": 1}, {"c": 1})],
        [trial({"exp_name": n, "reg": r}, 1) for n, r in [("ours", 0), ("big", 5), ("plain", 0)]],
        [trial({"a": a, "b": b}, 1) for a, b in [(0, 0), (1, 0), (0, 1)]],
    ],
    ids=["no configs", "two configurations", "methods", "variants", "experiments", "ablations"],
)
def test_what_is_no_sweep_has_no_tab(runs):
    report = analyze_curves(runs)
    assert "Sweep" not in content_of(report).topics()
    assert not {"sweep", "importance"} & report.tables.keys()


def test_a_printed_function_is_a_hyperparameter_whatever_its_address():
    scores = {"relu": 30, "tanh": 20, "gelu": 10, "elu": 5}
    runs = [
        trial({"act": f"<function {name} at 0x7f{seed}a>"}, score, seed)
        for name, score in scores.items()
        for seed in range(2)
    ]
    assert board(runs)["act"].tolist() == [f"<function {name}>" for name in scores]
    assert set(board(runs)["runs"]) == {2}
