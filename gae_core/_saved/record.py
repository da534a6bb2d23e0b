"""Runs, rollouts and settings as a header and flat columns, which files and links both hold."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from gae_core._errors import InputError
from gae_core._finding import Finding, Level
from gae_core._rollout import Rollout
from gae_core._run import Run, Runs
from gae_core._settings.curves import CurveSettings
from gae_core._settings.fields import Settings
from gae_core._settings.gae import DiagnosisSettings, GaeSettings, LambdaSettings
from gae_core._settings.reading import ReadSettings

FORMAT = 1

Header = dict[str, Any]
Columns = Mapping[str, NDArray[Any]]

_SETTINGS: dict[str, type[Settings]] = {
    "curves": CurveSettings,
    "reading": ReadSettings,
    "gae": GaeSettings,
    "diagnosis": DiagnosisSettings,
    "lambda": LambdaSettings,
}
_RUN_LABELS = ("name", "group", "task", "metric", "x_unit")
_ROLLOUT_ARRAYS = {
    "reward": "rewards",
    "value": "values",
    "next_value": "next_values",
    "terminated": "terminated",
    "truncated": "truncated",
    "mask": "mask",
    "log_ratio": "log_ratios",
    "logged_advantage": "logged_advantages",
}
COLUMNS = ("x", "y", *_ROLLOUT_ARRAYS)


def pack_settings(all_settings: Iterable[Settings]) -> Header:
    """Return every value, defaults too. Of two settings of one kind, the later one stays."""
    keys = {kind: key for key, kind in _SETTINGS.items()}
    return {keys[type(settings)]: dataclasses.asdict(settings) for settings in all_settings}


def unpack_settings(header: Header) -> tuple[Settings, ...]:
    """Reverse ``pack_settings``."""
    return tuple(_SETTINGS[key](**values) for key, values in header.items())


def pack(data: Runs | Rollout) -> tuple[Header, Columns]:
    """Return the data's labels and findings, and its numbers: run after run, or env after env."""
    header: Header = {"findings": [dataclasses.asdict(finding) for finding in data.findings]}
    if isinstance(data, Runs):
        header["runs"] = [
            {**{key: getattr(run, key) for key in _RUN_LABELS}, "points": len(run.x)}
            for run in data
        ]
        return header, {axis: np.concatenate([getattr(run, axis) for run in data]) for axis in "xy"}
    steps, envs = data.rewards.shape
    header["rollout"] = {
        "name": data.name,
        "shape": [steps] if data._flat else [steps, envs],
        "convention": data._convention,
    }
    arrays = {column: getattr(data, field) for column, field in _ROLLOUT_ARRAYS.items()}
    return header, {column: a.T.ravel() for column, a in arrays.items() if a is not None}


def unpack(header: Header, columns: Columns, settings: Iterable[Settings] = ()) -> Runs | Rollout:
    """Reverse ``pack``. Call it under ``damage_reported``."""
    findings = [_finding(**fields) for fields in header["findings"]]
    if "runs" in header:
        curves = next((s for s in settings if isinstance(s, CurveSettings)), None)
        return Runs(_runs(header["runs"], columns), findings=findings, settings=curves)
    labels = header["rollout"]
    arrays = {
        field: columns[column].reshape(labels["shape"][::-1]).T
        for column, field in _ROLLOUT_ARRAYS.items()
        if column in columns
    }
    rollout = Rollout(**arrays, name=labels["name"])
    return rollout._with(
        findings=findings, _convention=str(labels["convention"]), _settings=settings
    )


def _finding(code: str, level: Level, message: str) -> Finding:
    if level not in get_args(Level):
        raise ValueError(level)
    return Finding(str(code), level, str(message))


def _runs(entries: list[Header], columns: Columns) -> Iterator[Run]:
    if not entries or sum(entry["points"] for entry in entries) != len(columns["x"]):
        raise ValueError("rows were added or removed")
    start = 0
    for entry in entries:
        rows = slice(start, start + entry["points"])
        labels = {key: entry[key] for key in _RUN_LABELS}
        yield Run(x=columns["x"][rows], y=columns["y"][rows], **labels)
        start = rows.stop


def require_known(version: int, what: str) -> None:
    """Refuse a format version from a later release."""
    if version > FORMAT:
        raise InputError(
            f"{what} is in format {version}, and this release reads up to format {FORMAT}. "
            "Upgrade GAE Lab to open it."
        )


@contextmanager
def damage_reported(message: str, *also: type[Exception]) -> Iterator[None]:
    """Turn whatever a malformed record raises into an InputError."""
    faults: tuple[type[Exception], ...]
    faults = (ValueError, TypeError, LookupError, AttributeError, OverflowError, *also)
    try:
        yield
    except InputError:
        raise
    except faults as error:
        raise InputError(message) from error
