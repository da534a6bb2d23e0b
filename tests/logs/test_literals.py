"""Results that a script saved with str(), and not with json.dump()."""

import argparse
import json
import pprint

import numpy as np
import pytest

from gae_core import InputError
from gae_core._logs.pasted import read_pasted
from tests.logs.files import points, read, whole
from tests.logs.test_evidence import rewards, table

A, B, C = (rewards(n).tolist() for n in range(3))


@pytest.mark.parametrize("write", [str, pprint.pformat])
@pytest.mark.parametrize(
    "results",
    [
        {"rewards": A, "losses": B, "solved": True, "note": None},
        {'a "None"': [C], "it's (mine)": (A, B)},
        {"gamma": {0.9: A, 0.99: B}},
        [{"episode": i, "reward": y} for i, y in enumerate(A)],
    ],
)
def test_a_printed_dictionary_is_read_as_its_json(results, write):
    expected = read({"results.json": json.dumps(results, sort_keys=write is not str)})
    assert whole(read({"results.txt": write(results)}))[:2] == whole(expected)[:2]
    assert points(read_pasted(write(results))) == points(expected)


@pytest.mark.parametrize("wrap", [np.array, np.float32, lambda y: list(np.array(y))])
def test_numpys_numbers_in_a_printed_dictionary(wrap):
    y = [1.0, -2.5, np.nan, 1e-7, 30.0] * 4
    text = str({"args": argparse.Namespace(lr=0.1, per=True), "rewards": wrap(y)})
    (run,) = read({"results.json": text})
    assert run.y == pytest.approx(y, nan_ok=True)
    assert run.config == {"lr": 0.1, "per": True}


def test_an_array_that_numpy_shortened_is_refused():
    with pytest.raises(InputError, match="shortened"):
        read({"results.txt": str({"rewards": np.arange(2000.0)})})


def test_the_lists_among_printed_settings_are_no_curves():
    files = {
        "a/info.txt": str({"lr": 0.1, "gamma": 0.9, "betas": (0.9, 0.99)}),
        "a/log.csv": table(0),
    }
    (run,) = read(files)
    assert (run.metric, run.config["lr"]) == ("reward", 0.1)


@pytest.mark.parametrize("write", [str, lambda pairs: "\n".join(map(str, pairs))])
def test_printed_pairs_are_the_points_of_one_run(write):
    pairs = list(zip(range(0, 400, 10), A, strict=True))
    assert points(read({"a.txt": write(pairs)})) == points(read_pasted(write(pairs))) == [pairs]
