"""Ways in which ordinary scripts save a study, each with the near miss that must stay as it is."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from gae_core import InputError
from tests.logs.files import events, npy, npz, points, read, workbook
from tests.logs.test_evidence import cells, rewards, table
from tests.logs.test_habits import csv
from tests.logs.test_layouts import configured, sizes
from tests.logs.test_rival_readings import doubts

METHODS = ("PPO", "SAC")
CURVES = {(m, s): rewards(3 * i + s) for i, m in enumerate(METHODS) for s in range(3)}
STACKS = {method: np.array([CURVES[method, s] for s in range(3)]) for method in METHODS}
X = np.arange(1, 41)


def long(columns, order=None):
    frame = pd.concat(pd.DataFrame(columns(m, s) | {"reward": y}) for (m, s), y in CURVES.items())
    return {"a.csv": csv(frame.sort_values(order, kind="stable") if order else frame)}


def levels(*metrics, names=None):
    columns = {(m, f"seed_{s}", *metrics): y for (m, s), y in CURVES.items()}
    return {
        "a.csv": pd.DataFrame(columns)
        .rename_axis(columns=names or [None] * (2 + len(metrics)))
        .to_csv()
    }


def printed(heading, footer=""):
    blocks = (
        heading.format(m=m, s=s, n=n)
        + "".join(f"\nEpisode {x}, Reward: {value}" for x, value in enumerate(y))
        + f"\n{footer.format(m=m, s=s)}\n"
        for n, ((m, s), y) in enumerate(CURVES.items(), start=1)
    )
    return {"train.log": "".join(blocks)}


def document(inner):
    return {"a.json": json.dumps({m: inner(STACKS[m].tolist()) for m in METHODS})}


def sheets(**others):
    rows = {m: [["seed 0", "seed 1", "seed 2"], *STACKS[m].T.tolist()] for m in METHODS}
    return {"a.xlsx": workbook(**rows, **others)}


def folders(name, **beside):
    files = {}
    for n, ((m, s), y) in enumerate(CURVES.items()):
        folder = name.format(m=m, s=s, n=n, drawn=(12999, 5759, 33060)[s])
        files[f"{folder}/log.csv"] = csv({"episode": X, "reward": y})
        files |= {f"{folder}/{file}": text(m, s) for file, text in beside.items()}
    return files


def uneven_steps(method, seed):
    return np.random.default_rng([seed, ord(method[0])]).integers(10, 200, 40).cumsum()


STUDIES = {
    "two rows of titles": levels(),
    "named rows of titles": levels(names=["algorithm", "seed"]),
    "rows of titles with a last comma": {"a.csv": levels()["a.csv"].replace("\n", ",\n")},
    "three rows of titles": levels("reward"),
    "slashes": {"a.csv": csv({f"{m}/seed{s}/reward": y for (m, s), y in CURVES.items()})},
    "dashes": {"a.csv": csv({f"{m} - Seed {s}": y for (m, s), y in CURVES.items()})},
    "an outcome": long(lambda m, s: {"algo": m, "episode": X, "converged": s != 1}),
    "scenarios": long(lambda m, s: {"scenario": m, "env": "Ant-v4", "seed": s, "episode": X}),
    "a manual seed": long(lambda m, s: {"algo": m, "manual_seed": 5 * s, "episode": X}),
    "processes": long(lambda m, s: {"algo": m, "PID": 22360 + 7 * s, "episode": X}),
    "own steps in turn": long(
        lambda m, s: {
            "model_name": m,
            "run_num": s,
            "step": 1000 * X,
            "total_steps": uneven_steps(m, s),
        },
        "step",
    ),
    "a sheet of settings": sheets(Hyperparameters=[["Name", "Value"], ["lr", 0.1], ["gamma", 0.9]]),
    "a list of seeds": {"a.npz": npz(**STACKS, seeds=[42, 123, 456])},
    "settings beside arrays": {"a.npz": npz(**STACKS, gamma=0.99, alpha=0.1)},
    "three axes": {"a.npz": npz(rewards=list(STACKS.values()), methods=METHODS)},
    "lists of records": document(
        lambda ys: [[{"episode": x, "reward": v} for x, v in enumerate(y)] for y in ys]
    ),
    "a mean beside seeds": document(
        lambda ys: (
            {f"seed_{s}": {"rewards": y} for s, y in enumerate(ys)}
            | {"mean_rewards": np.mean(ys, axis=0).tolist()}
        )
    ),
    "counted headings": printed("[{n}/6] {m} seed={s}"),
    "counted experiments": printed("Experiment {n}/6: {m}, seed {s}"),
    "a seed in brackets": printed("Running {m} (seed={s})..."),
    "unknown methods": printed("=== my{m}x | seed {s} ==="),
    "a footer": printed("Algorithm: {m}\nSeed: {s}", "Saved model to models/{m}_{s}.pt"),
    "a drawn seed before a date": folders("{m}/seed_{drawn}_20240309_160{n}3{n}"),
    "a banner in each job's output": {
        f"slurm-{4811203 + n}.out": f"Algorithm: {m}\nSeed: {s}\n"
        + "".join(f"Episode {x}, Reward: {value}\n" for x, value in enumerate(y))
        for n, ((m, s), y) in enumerate(CURVES.items())
    },
    "a dot before the seed": folders("{m}.{s}"),
    "a name in the config": folders(
        "{m}/{s}",
        **{"config.json": lambda m, s: json.dumps({"seed": s, "lr": 1, "experiment": f"{m}_{s}"})},
    ),
    "settings in a table": folders(
        "exp_00{n}", **{"hparams.csv": lambda m, s: f"algo,seed,lr\n{m},{s},0.1\n"}
    ),
}


@pytest.mark.parametrize("files", STUDIES.values(), ids=STUDIES)
def test_two_methods_of_three_seeds(files):
    runs = read(files)
    groups = [sorted(run.y.tolist() for run in runs if run.group == group) for group in sizes(runs)]
    assert sorted(groups) == sorted(sorted(stack.tolist()) for stack in STACKS.values())
    assert len({run.task for run in runs}) == 1
    assert all(method in group for method, group in zip(METHODS, sorted(sizes(runs)), strict=True))


@pytest.mark.parametrize(
    "line",
    [
        "Total reward in episode {x} = {y}",
        "Average score after episode {x} is {y}",
        "TOTAL REWARD @ {x}-th Episode  : Reward {y}",
        "{x}: epsilon: 0.7, Reward: {y}",
        "{x} episode | score: {y}",
        "episode_{x} over,avg_reward {y}",
        "Eval Episode-{x}: Mean Reward={y}",
        "EP{x} reward={y}",
        "Step {x} Reward:{y} Losses: 0.33 0.48 0.29",
        "Episode {x}\tAverage Score: {y}\tTime: 0:3:5",
        "Iter: {x}, step: {length}, episode Reward: {y}",
        "algo=PPO seed=0 [{x}/400] reward: {y}",
    ],
)
def test_lines_that_loops_print(line):
    pairs = list(zip((10 * X).tolist(), rewards(0).tolist(), strict=True))
    lines = (line.format(x=x, y=y, length=x * x % 97) for x, y in pairs)
    assert points(read({"train.log": "\n".join(lines)})) == [pairs]


def test_a_list_after_each_episode_is_a_point_and_no_run():
    lines = [f"Episode {10 * x} | Reward: [{y}, {-y}]" for x, y in zip(X, rewards(0), strict=True)]
    first, *_ = runs = read({"train.log": "\n".join(lines)})
    assert (first.x.tolist(), first.y.tolist()) == ((10 * X).tolist(), rewards(0).tolist())
    assert doubts(runs)
    with pytest.raises(InputError, match="a list of another length"):
        read({"train.log": "\n".join([*lines, "Episode 999 | Reward: [1, 2, 3]"])})


def test_methods_whose_names_are_also_measures_head_their_passes():
    text = printed("Training {m} with seed {s}")["train.log"].replace("SAC", "TD3")
    assert sizes(read({"train.log": text})) == {"PPO": 3, "TD3": 3}


def test_words_beside_a_seed_do_not_replace_a_known_method():
    assert sizes(read(printed("Training {m}\nGlobal seed: {s} on gpu{s}"))) == {"PPO": 3, "SAC": 3}


def test_arrays_that_pandas_wrapped_or_shortened():
    def saved(length):
        rows = [
            {"algo": m, "seed": 0, "rewards": rewards(i, length)} for i, m in enumerate(METHODS)
        ]
        return {"a.csv": csv(rows)}

    assert [run.y.tolist() for run in read(saved(600))] == [
        rewards(i, 600).tolist() for i in (0, 1)
    ]
    with pytest.raises(InputError, match="numbers are missing"):
        read(saved(1500))


def test_a_runs_own_column_of_steps_is_its_x_unless_all_share_one():
    columns = {"ppo_steps": 10 * X, "ppo_reward": rewards(0), "sac_steps": 30 * X}
    columns["sac_reward"] = rewards(1)
    assert [run.x[-1] for run in read({"a.csv": csv(columns)})] == [400, 1200]
    assert [run.x[-1] for run in read({"a.csv": csv({"step": X} | columns)})] == [40, 40]


def test_a_setting_parts_passes_whose_steps_never_repeat():
    passes = [
        pd.DataFrame({"lr": lr, "total_steps": uneven_steps("PPO", i), "reward": rewards(i)})
        for i, lr in enumerate((0.1, 0.01))
    ]
    assert sizes(read({"a.csv": csv(pd.concat(passes))})) == {"lr=0.1": 1, "lr=0.01": 1}


def test_titles_of_variants_and_of_settings_are_runs():
    for titles in ("vanilla_reward", "per_reward"), ("return_lr_0.001", "return_lr_0.01"):
        runs = read({"a.csv": csv({title: rewards(i) for i, title in enumerate(titles)})})
        assert [run.y.tolist() for run in runs] == [rewards(0).tolist(), rewards(1).tolist()]


def test_trials_that_are_counted_again_in_the_test_are_episodes():
    columns = {"trial": [*range(1, 31), *range(1, 11)], "testing": X > 30, "reward": rewards(0)}
    (run,) = read({"a.csv": csv(columns)})
    assert run.y.tolist() == rewards(0)[:30].tolist()


def test_a_final_test_does_not_beat_bare_scores():
    files = {"a/scores.txt": "\n".join(map(str, rewards(0))), "a/steps.txt": "9\n4\n" * 20}
    files["a/test_results.csv"] = csv({"episode": X[:10], "reward": rewards(1, 10)})
    assert [run.y.tolist() for run in read(files)] == [rewards(0).tolist()]


def test_the_episodes_of_evaluations_beside_a_training_are_no_seeds():
    evaluated = npz(timesteps=X[:12], returns=np.array([rewards(seed, 12) for seed in range(5)]).T)
    (run,) = read({"a/train.npz": npz(returns=rewards(0)), "a/eval.npz": evaluated})
    assert run.y.tolist() == rewards(0).tolist()


def test_a_batchs_reward_does_not_win_because_stopped_runs_have_no_other():
    def logged(seed, *tags):
        return events({tag: list(enumerate(rewards(seed + i))) for i, tag in enumerate(tags)})

    files = {f"{s}/events.1": logged(s, "episode_reward", "batch_reward") for s in (0, 2)}
    runs = read(files | {"4/events.1": logged(4, "batch_reward")})
    assert [run.metric for run in runs] == ["episode_reward"] * 2


def test_imitation_is_judged_by_the_environments_reward():
    columns = {"TimestepsSoFar": X, "EpRewMean": rewards(0), "EpTrueRewMean": rewards(1)}
    assert read({"progress.csv": csv(columns)})[0].y.tolist() == rewards(1).tolist()


def test_costs_beside_rewards_are_a_metric():
    (run,) = read({"a/reward.npy": npy(rewards(0)), "b/cost.npy": npy(rewards(1))})
    assert run.y.tolist() == rewards(0).tolist()


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        ([f"ppo_{y}_{y + 3}/seed_{s}" for y in (2010, 2011, 2014) for s in (0, 1)], 3),
        (["mbpo_k10h15_seed0", "mbpo_k10h20_seed1"], 2),
        (["ppo_128128_seed3", "ppo_seed1", "ppo_seed2"], 2),
        ([f"2024-03-09_16-0{i}-11_node0{i}" for i in (1, 2, 3)], 1),
        ([f"env=maze_{m}_seed={s}" for m in ("ppo", "sac") for s in (0, 1)], 2),
    ],
)
def test_names_that_only_resemble_times_ids_or_tasks(names, groups):
    assert len(sizes(read({f"{name}.csv": table(i) for i, name in enumerate(names)}))) == groups


def test_a_jobs_id_beside_a_seed_tells_no_method():
    runs = enumerate(itertools.product((200, 500), (0, 1)))
    files = {f"limit_{n}/seed_{s}_{4812330 + i}.csv": table(i) for i, (n, s) in runs}
    assert sizes(read(files)) == {"limit_200": 2, "limit_500": 2}


def test_a_word_in_a_known_tasks_place_is_a_task_with_a_doubt():
    names = [f"{method}_{task}" for method in ("ppo", "sac") for task in ("arm", "pendulum")]
    runs = read({f"{name}.csv": table(i) for i, name in enumerate(names)})
    assert ["_".join(cell) for cell in cells(runs)] == names
    assert "read as a task too" in doubts(runs)


def test_a_task_that_a_name_respells_is_no_part_of_the_method():
    configs = {
        f"spritesv{v}_{method}": {"env_id": f"Sprites-v{v}"}
        for v in (0, 1)
        for method in ("frozen", "scratch")
    }
    assert sizes(read(configured(configs))) == {"frozen": 2, "scratch": 2}


def test_a_field_parts_runs_only_if_each_seed_has_each_value():
    def groups(name, values):
        runs = enumerate(zip([0, 1, 0, 1], values, strict=True))
        documents = {i: {"seed": s, name: v, "rewards": rewards(i).tolist()} for i, (s, v) in runs}
        return len(sizes(read({f"{i}.json": json.dumps(each) for i, each in documents.items()})))

    assert groups("replay", ["plain", "plain", "ranked", "ranked"]) == 2
    assert groups("outcome", ["won", "won", "won", "lost"]) == 1
    assert groups("attempt", [1, 1, 2, 2]) == 1


def test_what_the_parts_of_a_resumed_run_state_does_not_part_them():
    files = {
        f"seed{s}/2024031{part}_101010.npz": npz(
            steps=X + 40 * part, rewards=rewards(2 * s + part), epsilon=0.5 - 0.4 * part
        )
        for s in (0, 1)
        for part in (0, 1)
    }
    assert [len(run.y) for run in read(files)] == [80, 80]


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        (
            {
                f"ppo/seed_{s}/agent{a}_rewards.npy": npy(rewards(2 * s + a))
                for s in (0, 1)
                for a in (1, 2)
            }
            | {
                f"sac/seed_{s}/agent{a}_rewards.npy": npy(rewards(9 + 2 * s + a))
                for s in (0, 1)
                for a in (1, 2)
            },
            "agents or environments of one training",
        ),
        (
            {f"returns.run_{i}.npy": npy(STACKS[m]) for i, m in enumerate(METHODS)},
            "nothing says what they are",
        ),
        (
            {"scores.csv": "lr,score\n0.1,3\n0.2,4\n"}
            | {f"{m}.npy": npy(np.ones((4, 9, 3))) for m in METHODS},
            "Only single scores were found",
        ),
        (
            {
                "a.csv": "task,step,reward\n"
                + "".join(f"Test{t},{i},{i * i % 7}\n" for t in (1, 2) for i in range(9))
            },
            "were read as tasks",
        ),
    ],
    ids=["a team", "rows of a run", "unread curves", "tries as tasks"],
)
def test_readings_that_are_a_guess(files, doubt):
    assert doubt in doubts(read(files))


@pytest.mark.parametrize(("separator", "point"), [",.", ";.", ";,", "\t.", "\t,", "|."])
@pytest.mark.parametrize(
    "text",
    [
        "lr,gamma,seed\n{lr},0.99,{seed}\n",
        "lr,gamma\r\n{lr},0.99\r\n,\r\n",
        "My settings,,\n\nlr,gamma,seed\n{lr},0.99,{seed}",
        "lr,{lr}\ngamma,0.99\nseed,{seed}\noptimizer,adam\nnet,mlp\n",
        "Settings,,\nlr,{lr},\ngamma,0.99,\nseed,{seed},\n",
    ],
)
def test_a_table_of_settings_is_read_however_it_was_saved(text, separator, point):
    files = {}
    for n, (lr, seed) in enumerate(itertools.product((0.1, 0.01), (0, 1))):
        saved = text.format(lr=lr, seed=seed).replace(",", separator).replace(".", point)
        files |= {f"run_{n}/log.csv": table(n), f"run_{n}/hparams.csv": saved}
    runs = read(files)
    assert sizes(runs) == {"lr=0.1": 2, "lr=0.01": 2}
    assert {run.config["gamma"] for run in runs} == {0.99}


def test_a_hash_that_happens_to_be_all_digits_makes_no_group():
    hashes = ["37c69198", "14c1633a", "ed2357bb", "10374578", "9f00aa21", "1234e567"]
    names = (f"{m}/seed_{s}_{text}.csv" for (m, s), text in zip(CURVES, hashes, strict=True))
    assert sizes(read({name: table(n) for n, name in enumerate(names)})) == {"PPO": 3, "SAC": 3}


def test_a_setting_as_long_as_the_hashes_beside_it_stays():
    names = (f"buffer_{2**20 << n // 3}/seed_{n % 3}_{n}ab4c1{n}.csv" for n in range(6))
    runs = read({name: table(n) for n, name in enumerate(names)})
    assert sizes(runs) == {"buffer_1048576": 3, "buffer_2097152": 3}


@pytest.mark.parametrize(
    ("above", "separator", "point"),
    [
        ("# algo,{m}\n# lr,{lr}\n\n", ",", "."),
        ("# algo,{m},\n,\n# lr,{lr},\n", ";", ","),
        ("# algo: {m}\n# lr: {lr}\n", ";", ","),
        ('Study 2\n\n"# algo","{m}"\n# lr , {lr} \n', ",", "."),
        ("algo: {m}\nlr,{lr}\ngamma,0.99\n", "\t", "."),
    ],
)
def test_settings_above_a_header_may_stand_in_cells(above, separator, point):
    files = {}
    for n, (m, lr, _) in enumerate(itertools.product(METHODS, (0.1, 0.01), range(2))):
        text = above.format(m=m, lr=lr) + table(n)
        files[f"run_{n}.csv"] = text.replace(",", separator).replace(".", point)
    assert sizes(read(files)) == {f"{m} lr={lr}": 2 for m in METHODS for lr in (0.1, 0.01)}


@pytest.mark.parametrize("header", ["#Steps,score", "# Steps, score", "# of run 2\n#Steps,score,"])
@pytest.mark.parametrize("rows", [1, 2])
def test_a_log_that_has_just_begun_keeps_its_commented_header(header, rows):
    pairs = [(6000, 37.4), (12000, 35.0)][:rows]
    assert points(read({"a.txt": header + "".join(f"\n{x},{y}" for x, y in pairs)})) == [pairs]


@pytest.mark.parametrize(
    ("numbers", "is_doubted"),
    [
        (range(4, 30, 6), True),
        (range(0, 20, 5), True),
        (range(1, 42, 10), False),
        (range(42, 47), False),
    ],
)
def test_numbers_that_go_up_in_small_odd_steps_may_be_settings(numbers, is_doubted):
    assert bool(doubts(read({f"J_{n}/log.csv": table(n) for n in numbers}))) == is_doubted


def test_a_commented_header_states_no_setting():
    assert read({"a.csv": table(0, header="# epochs,reward")})[0].config == {}
