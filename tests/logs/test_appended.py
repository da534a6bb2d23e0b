"""One curve, in the shapes that loops which append to a file give it."""

import collections
import csv
import io
import json

import numpy as np
import pytest

from tests.logs.files import npy, read, said, warnings
from tests.logs.test_evidence import rewards, table

STEPS, Y = list(range(0, 4000, 100)), rewards(0).tolist()
RECORDS = [{"step": x, "reward": y} for x, y in zip(STEPS, Y, strict=True)]


def each(line):
    return "".join(line.format(**record) for record in RECORDS)


def rows(*cells):
    csv.writer(text := io.StringIO()).writerows(cells)
    return text.getvalue()


def positional(*arrays):
    np.savez(buffer := io.BytesIO(), *arrays)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.json", "".join(map(json.dumps, RECORDS))),
        ("a.json", "".join(json.dumps(record, indent=2) + "\n" for record in RECORDS)),
        ("a.json", "".join(json.dumps(record) + ",\n" for record in RECORDS)),
        ("a.json", json.dumps({"steps": np.array(STEPS), "rewards": np.array(Y)}, default=str)),
        ("a.txt", str(collections.defaultdict(list, steps=STEPS, rewards=Y))),
        ("a.txt", each("{step} {reward} ")),
        ("a.txt", each("{step},{reward};")),
        ("a.txt", each("{step}\n{reward}\n")),
        ("a.csv", each("{reward},{step}\n")),
        ("a.csv", each("step,{step},reward,{reward}\n")),
        ("a.csv", each("2024-01-01 10:00:01.{step:06},{step},{reward}\n")),
        ("a.csv", each("15 Jan 2024 10:00:01.{step:06};{step};{reward}\n")),
        ("a.npz", positional(STEPS, Y)),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_steps_and_rewards(name, data):
    (run,) = runs = read({name: data})
    assert (run.x.tolist(), run.y.tolist(), warnings(runs)) == (STEPS, Y, [])


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{Y[:n]}\n" for n in range(1, 41)),
        rows(["rewards", Y], ["losses", Y[::-1]]),
        f"rewards;{Y}\r\nlosses;{Y[::-1]}\r\n",
        rows(["rewards", "losses"], [Y, Y[::-1]]),
    ],
    ids=["growing", "items", "semicolons", "titles"],
)
def test_whole_lists(text):
    (run,) = runs = read({"a.csv": text})
    assert (run.y.tolist(), warnings(runs)) == (Y, [])


def test_a_reward_that_rises_evenly_is_not_taken_apart():
    assert read({"a.npy": npy(np.arange(40))})[0].y.tolist() == list(range(40))


def test_arrays_that_follow_the_first_in_a_file_get_a_warning():
    (run,) = runs = read({"a.npy": npy(Y[:20]) + npy(Y[20:])})
    assert (run.y.tolist(), warnings(runs)) == (Y[:20], ["array_skipped"])
    assert "holds 2 arrays" in said(runs, "array_skipped")


@pytest.mark.parametrize("name", ["plot.m", "curve.eps", "description", "a.csv:Zone.Identifier"])
def test_a_file_that_is_plainly_no_log_gets_no_warning(name):
    assert warnings(read({"a.csv": table(0), name: "some words\n"})) == []


def test_a_short_list_for_each_episode_is_a_row():
    lines = (f"[{y}, {200 + i % 7 * 30}, {i % 2}]\n" for i, y in enumerate(rewards(0, 90)))
    (run,) = runs = read({"a.txt": "".join(lines)})
    assert (run.y.tolist(), warnings(runs)) == (rewards(0, 90).tolist(), ["unsure"])
