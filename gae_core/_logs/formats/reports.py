"""JSON files that each report one score: of a step in a training, or of a whole training."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._errors import InputError
from gae_core._logs.formats.format import Format
from gae_core._logs.grouping import grouped
from gae_core._logs.log import Parsed
from gae_core._logs.tables import json_fields
from gae_core._logs.tables.documents import Document
from gae_core._logs.tables.json_text import load_json
from gae_core._run import Config

_LARGEST, _MOST_FIELDS, _FEWEST_STEPS = 100_000, 200, 5
_HOLDS_A_SCORE = re.compile(rb'(?i)(rew|ret|score)[^"\n]{0,40}": ?-?\d')
_AT_A_STEP = re.compile(
    r"(?i)(?P<start>.*(?<![a-z])(?<!n[_-])(?P<unit>step|iter|iteration|epoch|episode))"
    r"[-_]?(?P<x>\d{1,12})(?P<end>\D*)"
)


def report_in(data: bytes, path: str) -> Config:
    """Return the single values in a small JSON object, if one of them is a reward."""
    document = None
    if len(data) <= _LARGEST and _HOLDS_A_SCORE.search(data):
        with contextlib.suppress(InputError):
            document = load_json(data, path)
    leaves = json_fields.leaves(document) if isinstance(document, dict) else ()
    values = {name: value for name, value in leaves if isinstance(value, str | float | bool)}
    numbers = (n for n, value in values.items() if type(value) is float and "/" not in n)
    has_score = any(vocabulary.is_plain_reward(n.replace("final", "")) for n in numbers)
    return values if has_score and len(values) <= _MOST_FIELDS else {}


def _claim(files: Sequence[Parsed]) -> list[Parsed]:
    """Join the reports of a training's steps. Final ones are runs only where there is no curve."""
    reports = [file for file in files if file.report]
    joined = list(_by_step(reports))
    if not joined and len(reports) > 1 and not any(file.logs or file.saved for file in files):
        joined = [([file], file.path, [{**file.report}]) for file in reports]
    runs, gone = [], set()
    for parts, path, records in joined:
        with contextlib.suppress(InputError):
            logs = tuple(Document(path).records(records))
            last = dataclasses.replace(parts[-1], problem="", is_side_file=False, findings=())
            runs.append(dataclasses.replace(last, path=path, logs=logs, writer="reports"))
            gone |= {file.path for file in parts}
    return [file for file in files if file.path not in gone] + runs


def _by_step(reports: list[Parsed]) -> Iterator[tuple[list[Parsed], str, list[dict[str, Any]]]]:
    """Yield the files such as step_1000.json of each training, a path for all, and their rows."""
    places = ((file, _AT_A_STEP.fullmatch(file.path)) for file in reports)
    named = [(file, at) for file, at in places if at]
    for path, found in grouped(named, lambda pair: pair[1]["start"] + pair[1]["end"]).items():
        found.sort(key=lambda pair: int(pair[1]["x"]))
        gaps = np.diff([int(at["x"]) for _, at in found])
        # Saves of a whole history grow longer, and a sweep's budgets are not evenly spaced.
        sizes = [sum(len(s.y) for log in f.logs for s in log.series.values()) for f, _ in found]
        is_growing = (np.diff(sizes) > 0).all()
        if (
            len(found) >= _FEWEST_STEPS
            and np.mean(gaps == np.median(gaps)) > 0.5
            and not is_growing
        ):
            rows = [{at["unit"].lower(): float(at["x"]), **file.report} for file, at in found]
            yield [file for file, _ in found], path, rows


FORMAT = Format(claim=_claim)
