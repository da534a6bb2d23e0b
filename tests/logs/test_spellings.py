"""Values, tasks, dates and settings as people and their scripts spell them."""

import json

import numpy as np
import pytest

from tests.logs.files import npy, npz, read, said, warnings
from tests.logs.test_evidence import cells, rewards
from tests.logs.test_layouts import configured, sizes, tables


def named(names):
    return read(tables(names))


@pytest.mark.parametrize(
    "cell",
    [
        "tensor({})",
        "\"tensor([{}], device='cuda:0')\"",
        "[{}]",
        "np.float64({})",
        "{} ± 1.5",
        "{}%",
    ],
)
def test_a_cell_may_wrap_its_number(cell):
    rows = "".join(f"{i},{cell.format(y)}\n" for i, y in enumerate(rewards(0) - 9))
    (run,) = runs = read({"log.csv": f"episode,reward\n{rows}"})
    assert (run.y, warnings(runs)) == (pytest.approx(rewards(0) - 9), [])


@pytest.mark.parametrize(
    "line",
    [
        "{x}: done {i} games, mean reward {y}, eps 0.50, speed 300.2 f/s",
        "Episode * {x} * Avg Reward is ==> {y}",
        "Reward for episode {x}: {y}",
        "Episode:\t{x}\nReward:\t{y}",
        "{x}th episode reward: {y}",
    ],
)
def test_a_printout_may_put_its_count_elsewhere(line):
    lines = (line.format(x=10 * i, i=i, y=y) for i, y in enumerate(rewards(0), start=1))
    (run,) = read({"log.txt": "\n".join(lines)})
    assert (run.x.tolist(), run.y.tolist()) == (list(range(10, 401, 10)), rewards(0).tolist())


@pytest.mark.parametrize("point", [lambda y: y, lambda y: {"reward": y, "loss": 1}])
def test_keys_may_count_the_episodes(point):
    document = {f"episode_{i}": point(y) for i, y in enumerate(rewards(0), start=3)}
    (run,) = read({"log.json": json.dumps(document)})
    assert (run.x[0], run.x_unit, run.y.tolist()) == (3, "episode", rewards(0).tolist())


@pytest.mark.parametrize("other", ["high_score", "opponent_score", "clipped_reward"])
def test_a_yardstick_is_not_the_reward(other):
    rows = "".join(f"{i},{i % 7},{y}\n" for i, y in enumerate(rewards(0)))
    assert read({"log.csv": f"episode,{other},game_score\n{rows}"})[0].metric == "game_score"


def test_means_beside_their_spreads_are_the_files_reward():
    files = {"dqn_rewards.npz": npz(means=rewards(0), stds=rewards(1))}
    runs = read(files | {"ppo_rewards.npz": npz(means=rewards(2))})
    assert [run.y.tolist() for run in runs] == [rewards(n).tolist() for n in (0, 2)]


def test_methods_that_spell_their_tasks_differently_are_not_pooled():
    runs = named(["mine/Alien", "mine/Pong", "theirs/alien", "theirs/pong"])
    assert (sizes(runs), len({run.task for run in runs})) == ({"mine": 2, "theirs": 2}, 2)


def test_an_array_that_was_never_filled_gets_a_warning():
    padded = np.append(rewards(0), np.zeros(60))
    assert "60 of 100" in said(read({"rewards.npy": npy(padded)}), "zeros_at_end")
    assert warnings(read({"rewards.npy": npy(np.append(0, padded))})) == []


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("{method}{task}", ["CartPole", "Acrobot"]),
        ("{task}{method}Rewards", ["CartPole", "LunarLander"]),
        ("{method} {task}", ["Lunar Lander", "Space Invaders"]),
    ],
)
def test_a_task_may_be_glued_or_spaced(name, tasks):
    pairs = {(method, task) for method in ("DQN", "PPO") for task in tasks}
    assert set(cells(named(name.format(method=m, task=t) for m, t in sorted(pairs)))) == pairs


@pytest.mark.parametrize(
    "dates",
    [
        ["1.3.2024", "13.3.2024"],
        ["March_3_2024", "April_12_2024"],
        ["Oct_18_2018_21_55_54", "Oct_19_2018_04_56_25"],
        ["Mon Mar  4 10:11:12 2024", "Tue Mar  5 09:01:02 2024"],
        ["2024-03-04_10-11-12_AM", "2024-03-05_09-01-02_PM"],
    ],
)
def test_a_date_is_no_label(dates):
    runs = named(f"{method}_{date}" for method in ("dqn", "ppo") for date in dates)
    assert cells(runs) == [("dqn", "")] * 2 + [("ppo", "")] * 2


@pytest.mark.parametrize(
    "name",
    [
        *("nstep_{}", "lr_1e_{}", "lr_10-{}", "dqn_0,{}", "dqn_{}%", "dqn_{}_million"),
        *("dqn_{}_hidden_layers", "sac_n_critics_{}"),
    ],
)
def test_a_number_in_a_quantity_is_no_seed(name):
    assert len(sizes(named(map(name.format, (1, 2, 3))))) == 3


@pytest.mark.parametrize("names", [["a_01", "a_001"], ["ppo_32-32-32", "ppo_64-64-64"]])
def test_fractions_and_sizes_are_not_pooled(names):
    assert len(sizes(named(names))) == 2


@pytest.mark.parametrize("name", ["n_step/{}", "target_update/dqn_{}", "ppo_net_{}", "approach_{}"])
def test_numbers_that_may_be_settings_are_doubted(name):
    assert "suggests a setting" in said(named(map(name.format, (1, 2, 3))), "unsure")


@pytest.mark.parametrize(
    "names",
    [
        ["dqn_rs7", "dqn_rs42", "dqn_rs123"],
        ["dqn_1of3", "dqn_2of3", "dqn_3of3"],
        ["dqn_seed0_tag48213", "dqn_seed1_tag48377"],
    ],
)
def test_groups_that_may_be_seeds_are_doubted(names):
    assert "are compared as methods" in said(named(names), "unsure")


def test_a_seed_before_a_named_size_is_still_a_seed():
    assert list(sizes(named(f"dqn_{n}_hidden_64" for n in (1, 2, 3))).values()) == [3]


def test_numbered_parts_that_count_on_are_one_run():
    rows = [f"{i},{y}\n" for i, y in enumerate(rewards(0, 150))]
    parts = (rows[start : start + 50] for start in (0, 50, 100))
    (run,) = read(
        {f"ppo_part{n}.csv": "episode,reward\n" + "".join(p) for n, p in enumerate(parts)}
    )
    assert run.y.tolist() == rewards(0, 150).tolist()


def test_settings_that_were_renamed_in_a_long_config_part_its_runs():
    rest = {f"setting_{letter}": 1 for letter in "abcdefghijklmnopqrstuvwxyz"}
    configs = {"ppo/1": rest | {"a": 1, "b": 1}, "ppo/2": rest | {"c": 2, "d": 2}}
    assert len(sizes(read(configured(configs)))) == 2


def groups_of(name, values):
    configs = {f"ppo/{n}": {"lr": 0.1, "seed": n, name: value} for n, value in enumerate(values)}
    return len(sizes(read(configured(configs))))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, [4, 8]) for name in ("num_devices", "num_user", "cpu_freq", "force_mag", "rank")),
        *((name, [1, 2]) for name in ("node_dim", "traffic_load", "checkpoint_reward", "max_path")),
        *((name, [0.5, 1.5]) for name in ("log_lambda_init", "job_arrival_rate", "token_penalty")),
        ("seed_buffer_size", [100, 1000]),
        ("use_log_reward", [True, False]),
        ("rewards", [{"track_lin_vel": {"weight": weight}} for weight in (1, 1.5)]),
        ("track", ["monza", "spa"]),
        ("map_file", ["a.txt", "b.txt"]),
        ("variant", ["s1", "s2"]),
        ("version", ["v1", "v2"]),
        ("layers", ["16-16-16", "20-20-20"]),
        ("activation", ["<function relu at 0x7f3a>", "<function tanh at 0x7f3a>"]),
    ],
)
def test_a_setting_counts_whatever_its_words(name, values):
    assert groups_of(name, values) == 2


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *(
            (name, [0, 1])
            for name in ("device_id", "master_port", "n_jobs", "rank", "random_state")
        ),
        *((name, [1, 5]) for name in ("log_every_n_steps", "load_step", "mean_reward", "version")),
        *(
            (name, [True, False])
            for name in ("track", "log_q_values", "show_progress_bar", "quiet")
        ),
        *((name, ["a/x", "b/y"]) for name in ("sim_device", "job_name", "output", "workdir")),
        ("activation", ["<function relu at 0x7f3a>", "<function relu at 0x55d0>"]),
        ("run_name", ["s0", "s1"]),
    ],
)
def test_bookkeeping_parts_no_seeds(name, values):
    assert groups_of(name, values) == 1


@pytest.mark.parametrize("field", ["success={flag}", "done : {flag}", "end=x{flag}", "time: 1.5s"])
def test_a_flag_or_a_unit_is_no_part_of_the_next_name(field):
    lines = (
        f"Episode {i} {field.format(flag=i % 3 == 0)} reward: {y} avg reward: 1"
        for i, y in enumerate(rewards(0))
    )
    (run,) = runs = read({"log.txt": "\n".join(lines)})
    assert (run.metric, run.y.tolist(), warnings(runs)) == ("reward", rewards(0).tolist(), [])
