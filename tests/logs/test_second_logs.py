"""One training that left logs in several formats and places, and logs that only seem to be one."""

import json

import numpy as np
import pytest

from tests.logs.files import events, monitor, npz, read, warnings, zipped
from tests.logs.test_evidence import rewards, table
from tests.logs.test_layouts import configured, sizes
from tests.logs.test_mixed_folders import TAG, noise, rows

STEPS = range(1000, 41_000, 1000)


def training(seed):
    """Return the event file, monitor and evaluations of 400 episodes of 100 steps."""
    returns = (np.arange(400) / 4 + 20 * noise(seed, 400)).round(3)
    tests = np.arange(40)[:, None] + 9 * noise(seed + 50, (40, 5))
    means = [(step, returns[: step // 100][-100:].mean()) for step in STEPS]
    return (
        events({TAG: means, "eval/mean_reward": list(zip(STEPS, tests.mean(1), strict=True))}),
        monitor(1.7e9, [(y, 100, n) for n, y in enumerate(returns)]),
        npz(timesteps=np.array(STEPS), results=tests, ep_lengths=np.full((40, 5), 100)),
    )


@pytest.mark.parametrize(("path", "kind"), [("fast.monitor.csv", 1), ("best/evaluations.npz", 2)])
def test_the_numbers_tell_a_second_log_from_another_training(path, kind):
    files = {f"tb/PPO_{n}/events": training(n)[0] for n in (1, 2)}
    same = read(files | {path: training(2)[kind]})
    assert ([run.name for run in same], "unsure" in warnings(same)) == (["PPO_1", "PPO_2"], False)
    other = read(files | {path: training(3)[kind]})
    assert (len(other), "unsure" in warnings(other)) == (3, True)


def test_a_second_log_brings_its_settings():
    files = {}
    for n, gamma in enumerate([0.9, 0.9, 0.99], start=1):
        files[f"tb/PPO_{n}/events"], files[f"ppo_run0{n}_monitor.csv"], _ = training(n)
        files[f"ppo_run0{n}_summary.json"] = json.dumps({"hyperparams": {"gamma": gamma}})
    assert sizes(read(files)) == {"PPO gamma=0.9": 2, "PPO gamma=0.99": 1}


def test_a_monitor_around_a_monitor_is_doubted():
    episodes = [(-1, 100, n) for n in range(20)]
    data = monitor(1.7e9, episodes).replace("CartPole-v1", "None")
    runs = read(dict.fromkeys(["monitor.csv", "vecmonitor.monitor.csv"], data))
    assert (len(runs), warnings(runs)) == (2, ["unsure"])


def test_the_workers_episodes_merged_into_a_table_beside_them():
    files = {}
    for n, name in enumerate(["small", "large"]):
        files[f"{name}/monitor.csv"] = training(n)[1]
        files[f"{name}/episodes.csv"] = rows("r,l,t,success", rewards(n), *[range(1, 41)] * 3)
    assert sizes(read(files)) == {"large": 1, "small": 1}
    other = rows(f"step,{TAG},z", range(40), rewards(1), range(40))
    assert len(read({"a/progress.csv": table(0, 40, f"step,{TAG}"), "a/results.csv": other})) == 2


def test_a_training_goes_on_in_a_folder_with_one_more_number():
    def part(seed, start):
        return events({TAG: [(start + 100 * i, y) for i, y in enumerate(rewards(seed))]})

    (run,) = read({"PPO_1/events": part(0, 100), "PPO_1_0/events": part(1, 4100)})
    assert run.y == pytest.approx([*rewards(0), *rewards(1)])
    assert len(read({"PPO_1/events": part(0, 100), "PPO_1_0/events": part(1, 100)})) == 2
    assert len(read({"ppo/events": part(0, 100), "ppo_lr3/events": part(1, 4100)})) == 2


def summarised(name, key="config"):
    files = {f"run_{n}/log.csv": table(n) for n in range(3)}
    settings = [{"score": n, key: {"seed": n, "lr": 0.1 if n else 0.5}} for n in range(3)]
    return files | {f"run_{n}/{name}": json.dumps(each) for n, each in enumerate(settings)}


@pytest.mark.parametrize(("name", "key"), [("summary.json", "config"), ("DONE.json", "hparams")])
def test_the_settings_in_a_summary_keep_runs_apart(name, key):
    assert sizes(read(summarised(name, key))) == {"lr=0.5": 1, "lr=0.1": 2}


def test_the_settings_of_a_test_or_of_finished_runs_alone_part_no_seeds():
    assert sizes(read(summarised("eval.json"))) == {"": 3}
    files = {f"run_{n}/log.csv": table(n) for n in range(3)}
    files |= {f"run_{n}/config.json": json.dumps({"seed": n, "lr": 0.1}) for n in range(3)}
    assert sizes(read(files | {"run_0/summary.json": '{"args": {"tau": 1}}'})) == {"": 3}


def test_a_models_weights_part_no_seeds():
    files = {f"run_{n}/log.csv": table(n) for n in range(3)}
    files |= {f"run_{n}/model.json": json.dumps({"params": {"w": n / 7}}) for n in range(3)}
    assert sizes(read(files)) == {"": 3}


def test_a_method_that_is_named_like_a_summary_keeps_its_own_config():
    runs = read(configured({"ppo": {"lr": 1}, "ppo_meta": {"lr": 2}, "ppo_summary": {"lr": 3}}))
    assert [run.config["lr"] for run in runs] == [1, 2, 3]


def test_a_model_of_the_first_stable_baselines_is_no_log():
    weights = npz(**{"model/pi_fc0/w:0": noise(0, (60, 64))})
    model = zipped({"data": "{}", "parameter_list": "[]", "parameters": weights})
    runs = read({"monitor.csv": training(0)[1], "best_model.zip": model})
    assert (len(runs), warnings(runs)) == (1, [])
