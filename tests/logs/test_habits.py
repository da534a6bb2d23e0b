"""What everyday scripts write: pandas' defaults, nested loops, a run in each row, and side logs."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.logs.files import points, read, said, warnings
from tests.logs.test_evidence import rewards, table
from tests.logs.test_layouts import sizes

STEPS = np.arange(1, 41) * 100
RUNS = {
    (method, seed): rewards(10 * len(method) + seed)
    for method in ("dqn", "sarsa")
    for seed in range(3)
}


def csv(columns, **options):
    return pd.DataFrame(columns).to_csv(**{"index": False} | options)


def lines(texts):
    return "\n".join(texts) + "\n"


def curves(runs):
    return [run.y.tolist() for run in runs]


def test_pandas_header_over_one_column_is_no_reward():
    assert curves(read({"a.csv": csv(rewards(0))})) == [rewards(0).tolist()]


@pytest.mark.parametrize("first", ["0.0", "0\n3"])
def test_a_first_reward_of_zero_is_no_header(first):
    text = lines([first, *map(str, rewards(0))])
    assert read({"a.csv": text})[0].y[0] == 0


@pytest.mark.parametrize("index", [False, True])
def test_pandas_header_over_steps_and_rewards(index):
    (run,) = read({"a.csv": csv(list(zip(STEPS, rewards(0), strict=True)), index=index)})
    assert (run.x.tolist(), run.y.tolist()) == (STEPS.tolist(), rewards(0).tolist())


def test_pandas_header_does_not_make_seeds_of_a_reward_and_a_loss():
    runs = read({"a.csv": csv(np.column_stack([10 * rewards(0), 1 / (rewards(1) + 9)]))})
    assert (len(runs), warnings(runs)) == (1, ["unsure"])


@pytest.mark.parametrize("interval", [1, 10])
def test_pandas_header_over_rows_of_whole_numbers_is_no_run(interval):
    rows = np.array([rewards(seed) for seed in range(3)]).astype(int)
    frame = pd.DataFrame(rows, columns=np.arange(40) * interval)
    assert curves(read({"a.csv": csv(frame)})) == rows.tolist()


@pytest.mark.parametrize(
    "layout",
    [
        lambda: csv(
            [
                {"algo": m, "seed": s, "rewards": y.tolist(), "mean_reward": y.mean()}
                for (m, s), y in RUNS.items()
            ]
        ),
        lambda: csv([{"algo": m, "seed": s, "rewards": str(y)} for (m, s), y in RUNS.items()]),
        lambda: csv(
            [
                {"algo": m, "seed": s} | {f"ep_{i}": v for i, v in enumerate(y)}
                for (m, s), y in RUNS.items()
            ]
        ),
        lambda: csv([{"algo": m, "seed": s} | dict(enumerate(y)) for (m, s), y in RUNS.items()]),
        lambda: csv([[m, s, *y] for (m, s), y in RUNS.items()], header=False),
    ],
    ids=["list", "array", "titled", "numbered", "headerless"],
)
def test_a_row_holds_a_run_after_its_labels(layout):
    runs = read({"results.csv": layout()})
    assert sizes(runs) == {"dqn": 3, "sarsa": 3}
    assert sorted(curves(runs)) == sorted(y.tolist() for y in RUNS.values())


@pytest.mark.parametrize(
    "columns",
    [
        {"steps": [f"{i}k" for i in range(1, 41)], "reward": rewards(0)},
        {"epoch": np.repeat(range(4), 10), "step": [*range(10)] * 4, "reward": rewards(0)},
        [{"algo": m, "seed": s, "rewards": y.tolist()} for (m, s), y in RUNS.items()],
        [{"algo": m, "seed": s} | dict(enumerate(y)) for (m, s), y in RUNS.items()],
    ],
)
def test_a_footer_changes_no_point(columns):
    text = csv(columns)
    footer = "Total" + "," * text.partition("\n")[0].count(",") + "999\n"
    assert points(read({"a.csv": text + footer})) == points(read({"a.csv": text}))


def test_the_index_before_a_row_is_no_reward():
    rows = [rewards(seed).tolist() for seed in range(3)]
    assert curves(read({"a.csv": csv(rows, index=True, header=False)})) == rows


@pytest.mark.parametrize(
    ("key", "labels", "groups"),
    [("gammas", [0.9, 0.99], ["gammas=0.9", "gammas=0.99"]), ("labels", ["a", "b"], ["a", "b"])],
)
def test_a_list_beside_the_curves_names_them(key, labels, groups):
    rows = [rewards(seed).tolist() for seed in range(2)]
    runs = read({"results.json": json.dumps({key: labels, "rewards": rows})})
    assert ([run.group for run in runs], curves(runs)) == (groups, rows)


@pytest.mark.parametrize(
    ("outer", "inner", "first"), [("iteration", "episode", 1), ("epoch", "step", 0)]
)
def test_an_inner_loop_s_count_goes_on_where_the_agent_learns_across_it(outer, inner, first):
    counts = {outer: np.repeat(range(4), 10), inner: np.tile(np.arange(10) + first, 4)}
    (run,) = runs = read({"a.csv": csv(counts | {"reward": rewards(0)})})
    assert (run.x.tolist(), run.y.tolist()) == (list(range(first, 40 + first)), rewards(0).tolist())
    assert outer in said(runs, "steps_continued")


def test_iterations_that_each_learn_anew_are_seeds():
    counts = {"iteration": np.repeat(range(3), 40), "episode": np.tile(range(40), 3)}
    seeds = [rewards(seed).tolist() for seed in range(3)]
    assert curves(read({"a.csv": csv(counts | {"reward": np.ravel(seeds)})})) == seeds


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("episode,reward", "{x}/4000,{y}"),
        ("episodes,reward", "{start}-{x},{y}"),
        ("steps,reward", "{k:g}k,{y}"),
        ("", "{x}: {y}"),
        ("", "10-18 21:31:08: New best reward {y} (+nan%) at episode {x}, saving model..."),
        ("", "Average reward: {y} at episode: {x}"),
        (
            "",
            "TRAIN in episode {x} has total reward: {y}\nVAL   in episode {x} has total reward: 9",
        ),
        ("", "Episodes {start}-{x}: average reward {y}"),
        ("", "[{k:g}K steps] eval return {y}"),
        ("", "step {x} reward: Array({y}, dtype=float32)"),
        ("", "step {x} reward: tf.Tensor({y}, shape=(), dtype=float32)"),
        ("", "step {x}: Min/Mean/Max reward: -9.5/{y}/99.5"),
        ("", "ACTOR - Timestep: {x} | Return: {y}\nEVALUATOR - Timestep: {x} | Return: 99"),
    ],
)
def test_x_and_the_reward_as_loops_write_them(header, line):
    pairs = zip(STEPS, rewards(0), strict=True)
    texts = (line.format(x=x, y=y, start=x - 99, k=x / 1000) for x, y in pairs)
    (run,) = read({"log.txt": lines([header, *texts]).lstrip()})
    assert (run.x, run.y.tolist()) == (pytest.approx(STEPS), rewards(0).tolist())


def test_a_longer_table_of_steps_does_not_stand_in_for_the_episodes():
    steps = csv({"step": range(400), "action": 1, "reward": rewards(1, 400) / 100})
    files = {
        "seed0/episodes.csv": csv({"episode": range(40), "reward": rewards(0)}),
        "seed0/steps.csv": steps,
    }
    assert curves(read(files)) == [rewards(0).tolist()]


@pytest.mark.parametrize(
    ("each_step", "whole"),
    [
        ("avg_reward", "avg_return"),
        ("eval/Rewards Mean", "eval/Returns Mean"),
        ("reward", "returned_episode_returns"),
    ],
)
def test_the_return_goes_before_the_reward_of_a_step(each_step, whole):
    runs = read({"a.csv": csv({"step": STEPS, each_step: rewards(1) / 50, whole: rewards(0)})})
    assert runs[0].metric == whole


@pytest.mark.parametrize("bounds", [("q25", "q75"), ("p10", "p90")])
def test_percentiles_are_no_methods(bounds):
    spread = {f"return_{name}": rewards(0) + gap for name, gap in zip(bounds, (-5, 5), strict=True)}
    (run,) = read({"a.csv": csv({"step": STEPS, "return_mean": rewards(0)} | spread)})
    assert run.metric == "return_mean"


def test_a_column_for_a_setting_of_zero_is_a_run():
    columns = {f"epsilon={value}": rewards(i) for i, value in enumerate((0, 0.01, 0.1))}
    assert list(sizes(read({"bandit.csv": csv({"step": STEPS} | columns)}))) == list(columns)


def test_a_random_policy_at_the_start_is_no_method():
    policy = ["random"] * 10 + ["learned"] * 30
    runs = read({"a.csv": csv({"episode": range(40), "policy": policy, "reward": rewards(0)})})
    assert curves(runs) == [rewards(0).tolist()]


@pytest.mark.parametrize("ending", ["smoothed", "moving_avg"])
def test_a_smoothed_twin_of_each_seed_is_no_method(ending):
    def raw(seed):
        return {"step": range(200), "reward": np.random.default_rng(seed).normal(size=200)}

    def smoothed(seed):
        return raw(seed) | {"reward": pd.Series(raw(seed)["reward"]).ewm(10).mean()}

    files = {f"dqn_seed{seed}.csv": csv(raw(seed)) for seed in range(2)}
    files |= {f"dqn_seed{seed}_{ending}.csv": csv(smoothed(seed)) for seed in range(2)}
    assert sizes(read(files)) == {"dqn": 2}


def test_a_short_second_table_in_a_seed_s_folder_can_be_left_out():
    files = {f"dqn/seed{seed}/log.csv": table(seed) for seed in range(2)}
    files |= {f"dqn/seed{seed}/log_every_10.csv": table(5 + seed, 4) for seed in range(2)}
    (question,) = (question for question in read(files)._questions if question.topic == "files")
    (answer,) = question.replies.values()
    assert curves(read(files, **answer)) == [rewards(seed).tolist() for seed in range(2)]


def test_one_launch_that_writes_its_rewards_twice_is_one_run():
    folder = "combo/seed_1_2024-05-18_00-45-30"
    assert len(read({f"{folder}/{name}.csv": table(0) for name in ("policy_log", "dynamics")})) == 1
