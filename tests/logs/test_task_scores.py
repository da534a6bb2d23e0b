"""Tables with a list for each task: the seeds' final scores, as rliable takes them, or curves."""

import json

import numpy as np
import pytest

from gae_core import InputError, _limits
from tests.logs.files import npz, read, warnings
from tests.logs.test_evidence import rewards, table

GAMES = ["Alien", "Amidar", "Boxing", "Breakout", "Pong"]


def scores(seed, seeds=5):
    noise = np.random.default_rng(seed).normal(size=(len(GAMES), seeds))
    return {
        game: (10 ** (i % 3) * (5 + noise[i])).round(2).tolist() for i, game in enumerate(GAMES)
    }


def curves(points):
    return {game: (10**i * rewards(i, points)).round(2).tolist() for i, game in enumerate(GAMES)}


def lines(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


SAVED = {
    "json": json.dumps,
    "npz": lambda lists: npz(**{game: np.array(each) for game, each in lists.items()}),
    "csv": lambda lists: lines([lists, *zip(*lists.values(), strict=True)]),
    "txt": lambda lists: lines([game, *each] for game, each in lists.items()),
    "tsv": lambda lists: lines(
        [["", *lists], *zip(range(len(lists["Pong"])), *lists.values(), strict=True)]
    ).replace(",", "\t"),
}


def by_cell(runs):
    cells = {}
    for run in runs:
        cells.setdefault(run.group, {}).setdefault(run.task, []).append(run.y.tolist())
    return cells


@pytest.mark.parametrize("suffix", SAVED)
@pytest.mark.parametrize("seeds", [3, 10, 100])
def test_each_value_is_a_seed(suffix, seeds):
    truth = {"der": scores(0, seeds), "spr": scores(1, seeds)}
    runs = read({f"{method}.{suffix}": SAVED[suffix](lists) for method, lists in truth.items()})
    assert by_cell(runs) == {
        method: {game: [[score] for score in each] for game, each in lists.items()}
        for method, lists in truth.items()
    }
    assert "unsure" in warnings(runs)


def test_one_click_reads_them_as_curves():
    files = {"spr.json": json.dumps(scores(0))}
    (question,) = read(files)._questions
    runs = read(files, **question.replies["Each list is a curve"])
    assert {run.task: run.y.tolist() for run in runs} == scores(0)
    assert "unsure" not in warnings(runs)


@pytest.mark.parametrize("suffix", SAVED)
def test_curves_by_task_stay_curves_beside_a_random_agent(suffix):
    truth = {"random": scores(0, 20), "spr": curves(20)}
    runs = read({f"{method}.{suffix}": SAVED[suffix](lists) for method, lists in truth.items()})
    assert by_cell(runs) == {
        method: {game: [each] for game, each in lists.items()} for method, lists in truth.items()
    }
    assert "unsure" not in warnings(runs)


def test_beside_whole_curves_they_are_passed_over():
    files = {"final.json": json.dumps(scores(0)), "Pong/ppo_1.csv": table(0)}
    runs = read(files | {"Alien/ppo_1.csv": table(1)})
    assert [run.name for run in runs] == ["Alien/ppo_1", "Pong/ppo_1"]
    assert "unsure" not in warnings(runs)


@pytest.mark.parametrize("reverse", [False, True])
def test_sorted_scores_are_no_curves(reverse):
    lists = {game: sorted(each, reverse=reverse) for game, each in scores(0).items()}
    runs = read({"spr.json": json.dumps(lists)})
    assert [run.y.tolist() for run in runs] == [[y] for each in lists.values() for y in each]


def test_too_many_scores_are_refused_before_they_become_runs(monkeypatch):
    monkeypatch.setattr(_limits, "RUNS", 20)
    with pytest.raises(InputError, match="more than 20 runs"):
        read({"ppo.json": json.dumps(scores(0))})


def test_a_row_of_units_below_the_tasks_is_no_header():
    plain = SAVED["csv"](scores(0))
    with_units = plain.replace("\n", "\npts,pts,pts,pts,pts\n", 1)
    assert by_cell(read({"dqn.csv": with_units})) == by_cell(read({"dqn.csv": plain}))


def test_a_few_rows_for_each_method_and_task_with_no_seed_are_final_scores():
    cells = [(m, game, y) for m in (0, 1) for game, each in scores(m).items() for y in each]
    rows = [(["dqn", "iqn"][m], game, y) for m, game, y in cells]
    runs = read({"results.csv": lines([("algo", "env", "score"), *rows])})
    assert [(run.group, run.task, *run.y) for run in runs] == rows
    assert warnings(runs) == ["unsure"]


@pytest.mark.parametrize(("name", "count"), [("final_scores", 10), ("scores", 2)])
def test_short_lists_of_methods_are_scores_only_if_they_are_called_final(name, count):
    lists = {"dqn": scores(0)["Pong"], "iqn": scores(1)["Pong"]}
    assert len(read({f"{name}.json": json.dumps(lists)})) == count
