"""One training that left logs in several formats and places, and logs that only seem to be one."""

import json

import numpy as np
import pytest

from tests.logs.files import events, monitor, npz, read, warnings, zipped
from tests.logs.test_evidence import rewards, table
from tests.logs.test_layouts import configured, sizes
from tests.logs.test_mixed_folders import TAG, noise, rows
from tests.logs.test_rival_readings import doubts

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


@pytest.mark.parametrize(
    ("trained", "tested", "kind"),
    [
        ("ours_seed{}/monitor.csv", "ours_seed{}/eval_env/0.monitor.csv", 1),
        ("ours_seed{}/train_env/monitor.csv", "ours_seed{}/eval_env/monitor.csv", 1),
        ("monitor_logs/ours_seed{}/monitor.csv", "models/ours_seed{}/eval/evaluations.npz", 2),
    ],
)
def test_folders_for_the_models_or_an_environment_make_no_second_run(trained, tested, kind):
    files = {trained.format(n): training(n)[1] for n in (1, 2)}
    runs = read(files | {tested.format(n): training(n + 10)[kind] for n in (1, 2)})
    assert [run.y.tolist() for run in runs] == [run.y.tolist() for run in read(files)]
    assert (len(runs.metrics) > len(read(files).metrics), warnings(runs)) == (True, [])


def test_a_launch_that_was_given_up_within_a_seeds_folder_is_doubted():
    files = {f"PPO_seed{n}/progress.csv": table(n, header=f"step,{TAG}") for n in (0, 1)}
    for n, points in (1, 3), (2, 40):
        curve = [(100 * i, y) for i, y in enumerate(rewards(3 - n, points))]
        files[f"PPO_seed1/PPO_{n}/events"] = events({TAG: curve}, 1.7e9 + 1000 * n)
    (question,) = (q for q in read(files)._questions if q.topic == "files")
    (answer,) = question.replies.values()
    assert sizes(read(files, **answer)) == {"PPO": 2}


def test_evaluations_beside_a_table_of_their_trainings_are_doubted():
    files, lines = {}, ["algo,seed,step,reward"]
    for seed in 0, 1:
        lines += [f"ppo,{seed},{x},{y}" for x, y in enumerate(rewards(seed))]
        for mode, y in ("train", rewards(seed)), ("eval", rewards(seed + 9, 8)):
            files[f"ppo_long/seed_{seed}/{mode}/events"] = events({"reward": list(enumerate(y))})
    runs = read(files | {"all_runs.csv": "\n".join(lines)})
    assert "named like an evaluation" in doubts(runs)


@pytest.mark.parametrize(("start", "lengths"), [(1.8e9, [80]), (1.6e9, [40, 40])])
def test_a_log_continues_none_that_began_after_it(start, lengths):
    files = {
        "PPO_4/events": events({TAG: list(enumerate(rewards(0)))}, 1.7e9),
        "PPO_9/events": events({TAG: list(enumerate(rewards(1), start=40))}, start),
    }
    assert [len(run.y) for run in read(files)] == lengths


def test_a_long_test_does_not_make_short_trainings_tables_of_scores():
    files = {}
    for n, method in enumerate(["cells", "times"]):
        for folder, y in (method, rewards(n, 10)), (f"{method}/test", rewards(n + 5, 400)):
            files[f"models/{folder}/plot_reward_data.txt"] = "\n".join(map(str, y))
    files["models/fixed/test/plot_reward_data.txt"] = "\n".join(map(str, rewards(9, 400)))
    runs = read(files, metric="reward")
    assert [run.y.tolist() for run in runs] == [rewards(n, 10).tolist() for n in (0, 1)]
    assert "reward" in read(files).metrics
