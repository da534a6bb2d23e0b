"""Which columns of a table part its runs: settings do, and an episode's outcome does not."""

import numpy as np
import pandas as pd
import pytest

from tests.logs.files import read, warnings

N = 60
EPISODES = np.arange(1, N + 1)
random = np.random.default_rng(0)


def run(**columns):
    """Return the rows of one training, by default with an episode on each."""
    columns = {"episode": EPISODES, "reward": random.normal(size=N).round(2), **columns}
    return pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None})


def drawn(*values):
    return random.choice(values, N)


def read_rows(*frames):
    return read({"log.csv": pd.concat(frames).to_csv(index=False)})


ONE_GROUP = {
    "a fixed length": [run(seed=s, timesteps=200, crashes=drawn(0, 1, 2)) for s in (0, 1)],
    "an outcome in words": [run(outcome=drawn("win", "lose", "draw")) for _ in range(2)],
    "an outcome in numbers": [run(lives=drawn(0, 1, 2, 3)) for _ in range(2)],
    "a stage of the policy": [run(policy=np.where(EPISODES < 15, "warmup", "greedy"))],
    "the last checkpoint": [run(model=[f"ckpt_{episode // 6}" for episode in EPISODES])],
    "trials for episodes": [run(episode=None, trial=EPISODES)],
}
TWO_GROUPS = {
    "a planned length": [run(total_timesteps=steps) for steps in (50_000, 100_000)],
    "steps of a rollout": [run(num_steps=steps, global_step=100 * EPISODES) for steps in (8, 16)],
    "epochs of an update": [run(epochs=epochs) for epochs in (4, 10)],
    "a seed for each episode": [run(algo=algo, seed=1000 + EPISODES) for algo in ("dqn", "ppo")],
    "one clock": [run(method=m, episode=None, time=EPISODES + 99 * i) for i, m in enumerate("ab")],
    "unknown methods that count on": [run(method="a"), run(method="b", episode=N + EPISODES)],
    "models that count on": [run(model="baseline"), run(model="ours", episode=N + EPISODES)],
    "methods that count on": [run(algo="dqn"), run(algo="ppo", episode=N + EPISODES)],
}


@pytest.mark.parametrize("case", [*ONE_GROUP, *TWO_GROUPS])
def test_each_training_comes_out_whole(case):
    frames = (ONE_GROUP | TWO_GROUPS)[case]
    runs = read_rows(*frames)
    assert sorted(run.y.tolist() for run in runs) == sorted(f.reward.tolist() for f in frames)
    assert (len({run.group for run in runs}), warnings(runs)) == (1 + (case in TWO_GROUPS), [])


def test_settings_that_take_turns_part_the_rows_and_outcomes_at_one_x_do_not():
    turns = pd.concat([run(net=net) for net in ("small", "wide")]).sort_values("episode")
    assert sorted(run.group for run in read_rows(turns)) == ["small", "wide"]
    batches = run(episode=None, iteration=EPISODES // 5, ending=drawn("timeout", "crash"))
    (only,) = read_rows(batches)
    assert only.y == pytest.approx(batches.groupby("iteration").reward.mean())


def test_a_few_evaluations_are_no_seed_of_the_training():
    training = run(mode="train")
    (only,) = read_rows(training, run(mode="eval")[::10])
    assert only.y.tolist() == training.reward.tolist()


def test_a_total_over_all_episodes_is_not_the_reward():
    rows = run()
    assert read_rows(rows.assign(total_reward=rows.reward.cumsum()))[0].metric == "reward"
    assert read_rows(rows.assign(total_reward=rows.reward * 200))[0].metric == "total_reward"


@pytest.mark.parametrize(
    ("names", "are_tasks"),
    [("env1 env2", True), ("4x4 8x8", True), ("n_env1 n_env2", False), ("32x32 64x64", False)],
)
def test_numbered_places_are_tasks_and_sizes_are_not(names, are_tasks):
    paths = [f"{method}_{name}.csv" for method in ("dqn", "sarsa") for name in names.split()]
    runs = read({path: run().to_csv(index=False) for path in paths})
    assert {run.task for run in runs} == (set(names.split()) if are_tasks else {""})


def test_words_part_a_seeds_passes_though_no_two_episodes_end_at_one_step():
    steps = np.cumsum(np.random.default_rng(0).integers(10, 500, (4, 30)), axis=1).tolist()
    cells = [(config, seed) for config in ("AC", "Plain") for seed in (0, 1)]
    lines = [f"{c},{s},{x},{x % 7}\n" for (c, s), xs in zip(cells, steps, strict=True) for x in xs]
    lines[3] = lines[3].lower()
    runs = read({"a.csv": "Config,Seed,Step,Score\n" + "".join(lines)})
    assert [run.group for run in runs] == ["AC", "AC", "Plain", "Plain"]
    assert [run.x.tolist() for run in runs] == steps


def test_words_for_the_stages_of_each_seed_part_nothing():
    lines = [
        f"{'warm' if x < 9 else 'main'},{s},{7 * x + s},{x}\n" for s in (0, 1) for x in range(30)
    ]
    assert [len(r.y) for r in read({"a.csv": "Stage,Seed,Step,Score\n" + "".join(lines)})] == [
        30
    ] * 2


def test_a_footer_does_not_hide_the_settings():
    lines = [
        f"{s},{x},{x + s},{'' if x else lr}\n" for s, lr in ((0, 0.1), (1, 0.3)) for x in range(20)
    ]
    runs = read({"a.csv": "seed,step,reward,lr\n" + "".join(lines) + "total,,400,\n"})
    assert [run.group for run in runs] == ["lr=0.1", "lr=0.3"]


@pytest.mark.parametrize(("goes_on", "lengths"), [(True, [3 * N]), (False, [N] * 3)])
def test_with_no_x_a_rate_parts_runs_only_where_the_reward_starts_anew(goes_on, lengths):
    curves = (EPISODES + N * i * goes_on + random.normal(size=N).round(2) for i in range(3))
    frames = (run(episode=None, reward=y, lr=10.0**-i) for i, y in enumerate(curves))
    assert [len(each.y) for each in read_rows(*frames)] == lengths


def test_total_steps_beside_lengths_that_reach_their_limit_is_no_setting():
    steps = np.where(EPISODES % 10, 200, 150)
    frames = [run(seed=seed, steps=steps, total_steps=steps.cumsum()) for seed in range(3)]
    assert [each.x[-1] for each in read_rows(*frames)] == [steps.sum()] * 3


@pytest.mark.parametrize("has_seed", [False, True])
@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [("lr", [0.1, 0.2]), ("sigma", [0.1, 0.5]), ("action_repeat", [1, 2]), ("rank", [4, 16])],
)
def test_a_number_that_only_one_method_has_parts_its_runs(name, values, uneven, has_seed):
    designs = [("ppo", {}), *(("ours", {name: value}) for value in values)]
    frames = [
        run(episode=None, step=(drawn(300, 500, 900) if uneven else np.full(N, 500)).cumsum())
        .assign(algo=algo, **setting)
        .assign(**{"seed": seed} if has_seed else {})
        for algo, setting in designs
        for seed in range(3)
    ]
    runs = read_rows(*frames)
    groups = ["ppo", *(f"ours/{name}={value}" for value in values)]
    assert sorted(each.group for each in runs) == sorted(groups * 3)
    assert warnings(runs) == []


@pytest.mark.parametrize("title", ["eval_idx", "eval_seed", "rollout", "trial", "rep"])
def test_the_episodes_of_each_evaluation_are_averaged_and_are_no_seeds(title):
    steps, turns = np.repeat(np.arange(12) * 500, 5), np.tile(range(5), 12)
    frames = [run(episode=None, step=steps, seed=seed, **{title: turns}) for seed in range(2)]
    means = [frame.reward.to_numpy().reshape(12, 5).mean(axis=1) for frame in frames]
    assert np.array([each.y for each in read_rows(*frames)]) == pytest.approx(np.array(means))


@pytest.mark.parametrize(
    ("name", "values"),
    [("sigma", [0.1, 0.5]), ("n_agents", [2, 4]), ("reward_type", ["dense", "sparse"])],
)
def test_the_scores_of_one_seed_under_an_unknown_setting_are_no_curve(name, values):
    designs = [("ppo", {}), *(("ours", {name: value}) for value in values)]
    rows = [{"algo": algo, "seed": seed, **told} for algo, told in designs for seed in range(3)]
    runs = read_rows(pd.DataFrame(rows).assign(score=np.arange(9) / 7))
    assert [each.y.tolist() for each in runs] == [[pytest.approx(i / 7)] for i in range(9)]
    assert len({each.group for each in runs}) == 3


def test_a_seeds_scores_at_many_numbered_checkpoints_stay_a_curve():
    frames = (run(episode=None, seed=seed, ckpt=EPISODES)[:8] for seed in range(3))
    assert [len(each.y) for each in read_rows(*frames)] == [8] * 3


def test_a_missing_seed_leaves_the_other_scores_under_their_unknown_setting():
    rows = [{"seed": seed, "sigma": sigma} for sigma in (0.1, 0.5) for seed in range(3)][:-1]
    runs = read_rows(pd.DataFrame(rows).assign(score=np.arange(5) / 7))
    assert [each.group for each in runs] == ["sigma=0.1"] * 3 + ["sigma=0.5"] * 2


def test_a_label_under_an_unknown_title_may_be_typed_in_another_case():
    frames = [run(learner=name, seed=seed) for name in ("mine", "theirs") for seed in range(2)]
    frames[0].loc[0, "learner"] = "Mine"
    assert [len(each.y) for each in read_rows(*frames)] == [N] * 4


def test_a_row_of_totals_is_no_trial():
    runs = read({"a.csv": "algo,lr,score\nppo,0.1,3\nppo,0.2,5\nsac,0.1,4\nTotal,0.4,12\n"})
    assert ([each.y[0] for each in runs], warnings(runs)) == ([3, 5, 4], ["rows_skipped"])


def test_the_settings_of_final_scores_are_what_the_seeds_share():
    cells = [(a, c, seed) for a, c in [(8, 8), (8, 16), (16, 16)] for seed in range(3)]
    rows = pd.DataFrame(cells, columns=["actor_T", "critic_T", "seed"])
    rows["score"] = random.random(9)
    for told in rows, rows.assign(alpha_kl=random.random(9), fell=[1, 0, 0, 0, 1, 0, 0, 0, 1]):
        groups = [each.group for each in read_rows(told)]
        assert groups == [f"actor_T={a}, critic_T={c}" for a, c, _ in cells]


def test_a_random_search_keeps_its_settings_though_its_seeds_come_again():
    rows = pd.DataFrame({"seed": [0, 1] * 4, "gamma": 0.9, "lr": random.random(8).round(3)})
    assert len({each.group for each in read_rows(rows.assign(score=random.random(8)))}) == 8
