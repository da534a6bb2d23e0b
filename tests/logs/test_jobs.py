"""The jobs of a study that are no trainings of their own: tests, crashes and repeats."""

import itertools
import json

import pytest

from tests.logs.files import events, read, said, warnings
from tests.logs.test_evidence import rewards, table
from tests.logs.test_layouts import sizes
from tests.sweep.test_layouts import wandb

DESIGN = list(itertools.product(["dqn", "ppo"], range(2)))


def curve(seed, points=40, every=100):
    return [(every * i, y) for i, y in enumerate(rewards(seed, points).tolist())]


def jobs(every):
    files = {}
    for i, (algo, seed) in enumerate(DESIGN):
        config = {"algo": algo, "seed": seed}
        files |= wandb(i, config, curve(i), job="train")
        files |= wandb(10 + i, config, curve(10 + i, 10, every), job="eval")
    return read(files)


def test_the_episodes_of_an_evaluation_job_are_no_run():
    runs = jobs(every=1)
    assert (sizes(runs), warnings(runs)) == ({"dqn": 2, "ppo": 2}, [])
    assert [run.y.tolist() for run in runs] == [rewards(i).tolist() for i in range(4)]


def test_a_job_that_evaluates_each_checkpoint_is_no_seed_of_the_training():
    assert sorted(sizes(jobs(every=400)).values()) == [2, 2, 2, 2]


def test_a_wandb_run_with_no_history_lends_its_config_to_the_event_files_of_its_name():
    files = {}
    for i, (rate, seed) in enumerate(itertools.product([0.1, 0.01], range(2))):
        name = f"26-01-05_10-00-0{i}_PPO"
        files |= wandb(i, {"lr": rate, "seed": seed}, [], name=name)
        files[f"runs/{name}/events.out.tfevents.1"] = events({"reward": curve(i)})
    runs = read(files)
    assert (sizes(runs), warnings(runs)) == ({"PPO lr=0.1": 2, "PPO lr=0.01": 2}, [])


def test_a_history_that_holds_the_same_points_again_and_again_is_one_run():
    (run,) = read({"a/events.out.tfevents.1": events({"reward": curve(0) * 5})})
    assert run.y.tolist() == pytest.approx(rewards(0).tolist())


def launches(*runs):
    """Each is a seed, a learning rate and a count of points."""
    files = {}
    for i, (seed, rate, points) in enumerate(runs):
        config = {"algo": "ppo", "env": "Ant-v4", "lr": rate, "seed": seed}
        files[f"20260105-10000{i}/config.json"] = json.dumps(config)
        files[f"20260105-10000{i}/progress.csv"] = table(i, points)
    return files


def test_a_launch_that_crashed_gives_way_to_the_next_with_its_config_and_seed():
    files = launches((0, 0.1, 40), (1, 0.1, 6), (1, 0.1, 40))
    runs = read(files)
    assert ([len(run.y) for run in runs], warnings(runs)) == ([40, 40], ["false_starts"])
    assert "20260105-100001" in said(runs, "false_starts")
    assert len(read(files, restarts="seeds")) == 3


@pytest.mark.parametrize(
    "runs",
    [
        [(0, 0.1, 40), (1, 0.1, 6), (2, 0.1, 40)],  # another seed
        [(0, 0.1, 40), (1, 0.2, 6), (1, 0.1, 40)],  # another setting
        [(0, 0.1, 40), (1, 0.1, 30), (1, 0.1, 40)],  # nearly whole
        [(0, 0.1, 40), (1, 0.1, 40), (1, 0.1, 6)],  # still running
        [(0, 0.1, 40), (0, 0.1, 6), (0, 0.1, 40)],  # a seed that nobody set
    ],
)
def test_other_short_launches_stay(runs):
    assert len(read(launches(*runs))) == 3


@pytest.mark.parametrize(("later", "count"), [(5, 4), (86_400, 8)])
def test_a_wandb_run_that_keeps_one_value_of_each_step_is_still_its_event_file(later, count):
    files = {}
    for i, (algo, seed) in enumerate(DESIGN):
        name, points = f"Ant-v4__{algo}__{seed}", curve(i)
        files |= wandb(i, {}, points, name=name, _timestamp=1.7e9 + later)
        together = sorted([*points, (100, -1.0)], key=lambda point: point[0])
        files[f"runs/{name}/events.out.tfevents.1"] = events({"reward": together})
    assert len(read(files)) == count


def test_a_trackers_id_under_task_is_no_task():
    rows = "".join(f"{i:032x},{x},{y}\n" for i in (10, 11) for x, y in curve(i))
    assert [run.task for run in read({"metrics.csv": f"task,step,reward\n{rows}"})] == ["", ""]
