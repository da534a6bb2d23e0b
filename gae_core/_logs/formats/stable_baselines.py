"""Stable-Baselines3's monitor files, evaluations and saved models."""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.delimited import read_delimited
from gae_core._decoding.encoding import as_text
from gae_core._decoding.numpy_files import read_arrays
from gae_core._errors import EmptyFile, InputError
from gae_core._finding import Finding
from gae_core._logs.formats.format import Format, Opened, run_folder
from gae_core._logs.log import Axis, Log, Parsed, Series
from gae_core._logs.paths import stem_of
from gae_core._logs.tables.columns import LOGGED_NAN, Columns, numbers_of

_HEADER = re.compile(r'^"?r\W{1,3}l\W{1,3}t\b', re.IGNORECASE | re.MULTILINE)
_NUMBERED = re.compile(
    r"((env|rank|worker|monitor)[_-]?)?\d+(\.\d+)?(\.csv)?\.monitor", re.IGNORECASE
)
_FOUR_CELLS = re.compile(rb"(?m)^(?:[-\d.]{1,40},){3}[-\d]")
_SPLICED = re.compile(rb"(?m)^(?:[-\d.]{1,40},){0,2}[-\d]{0,40}(?:\.\d++[-.]|[-\d]-)")


def _parse(file: Opened) -> Parsed | None:
    if not {"_stable_baselines3_version", "tensors.pth", "parameter_list"}.isdisjoint(file.members):
        return Parsed(file.path, is_side_file=True)
    if {"timesteps.npy", "results.npy"} <= file.members.keys():
        return _evaluations(file)
    head, stem = as_text(file.data[:2000]), stem_of(file.path)
    if re.fullmatch(r'#\{[^\n]*"t_start"[^\n]*\s*(r,l,t[^\n]*\s*)?', head):
        raise EmptyFile(f"{file.path} is a monitor file in which no episode has ended yet.")
    if file.members or not (_HEADER.search(head) or stem.lower().endswith("monitor")):
        return None
    try:
        parsed = _monitor_file(file, head, stem)
    except InputError as error:
        raise InputError(_written_over(file, head) or str(error)) from None
    is_clean = parsed and not (parsed.findings or parsed.logs[0].series["r"].findings)
    if is_clean or not (cause := _written_over(file, head)):
        return parsed
    if parsed is None:
        raise InputError(cause)
    finding = Finding("rows_overwritten", "warning", cause)
    return dataclasses.replace(parsed, findings=(*parsed.findings, finding))


def _written_over(file: Opened, head: str) -> str:
    """Name the cause of rows that run into each other, if the file has any."""
    if not head.startswith('#{"t_start"'):
        return ""
    is_too_wide = re.search(r"\nr,l,t\s", head) and _FOUR_CELLS.search(file.data)
    if not (is_too_wide or _SPLICED.search(file.data)):
        return ""
    return (
        f"{file.path} has rows that run into each other, as when several environments write to "
        "one monitor file, so episodes and their steps are lost. Give each its own file, or wrap "
        "them all in one VecMonitor."
    )


def _monitor_file(file: Opened, head: str, stem: str) -> Parsed | None:
    frame, findings = read_delimited(file.data, file.path, logged_nan=LOGGED_NAN)
    # A monitor that appends to a new file writes no header.
    titles = "rlt" if list(frame) == [0, 1, 2] else [str(title).lower() for title in frame]
    if not {"r", "l", "t"}.issubset(titles) or not len(frame):
        return None
    labels = (name for name in frame if vocabulary.role(str(name)) in ("group", "seed", "run"))
    if "t_start" not in head and any(frame[name].nunique() > 1 for name in labels):
        return None  # Several runs' monitors were stacked into one table.
    columns = {title: frame[name].to_numpy() for title, name in zip(titles, frame, strict=True)}
    log, notes = _monitor(columns, head, file.path, frame.index)
    is_numbered = bool(_NUMBERED.fullmatch(stem))
    folder = run_folder(file.path) if is_numbered or stem.lower() == "monitor" else None
    parsed = Parsed(file.path, (log,), (*findings, *notes), "monitor", folder)
    return dataclasses.replace(parsed, joining="parallel") if is_numbered else parsed


def _monitor(
    cells: Columns, head: str, path: str, lines: Sequence[int]
) -> tuple[Log, list[Finding]]:
    """Read r, l and t. The first line gives the start of the clock and the task."""
    columns, stray_words = numbers_of(cells, path, lines)
    if not {"r", "l", "t"} <= columns.keys():
        raise InputError(f"{path} is a monitor file, but r, l or t holds no numbers.")
    whole = np.isfinite(columns["l"] + columns["t"])
    if not whole.any():
        raise InputError(f"{path} is a monitor file, but no episode has a length and a time.")
    columns = {name: values[whole] for name, values in columns.items()}
    start = re.search(r't_start"*: ?(\d{1,12}(\.\d+)?)', head)
    task = re.search(r'env_id"*: ?"+([^"]+)"', head)
    axes = {
        "steps": Axis(np.cumsum(columns["l"]), "step"),
        "t": Axis(columns["t"], "second"),
    }
    series = {
        name: Series(np.where(y == LOGGED_NAN, np.nan, y), axes, stray_words.get(name, ()))
        for name, y in columns.items()
        if name not in ("t", "")
    }
    config = {"env_id": task[1]} if task and task[1] != "None" else {}
    log = Log(series, config=config, is_by_episode=True, started=float(start[1]) if start else 0.0)
    message = f"{path}: rows without a length or a time were left out ({(~whole).sum():,})."
    return log, [] if whole.all() else [Finding("rows_skipped", "warning", message)]


def _evaluations(file: Opened) -> Parsed | None:
    """Read evaluations.npz, whose second axis is episodes and not seeds."""
    found, findings = read_arrays(file.data, file.path)
    arrays = {
        n: a.astype(np.float64) for n, a in found.items() if a.dtype.kind in "biuf" and a.size
    }
    steps = arrays.pop("timesteps", np.empty(0)).ravel()
    axes = {"timesteps": Axis(steps, "step")}
    series = {
        name: Series(array.reshape(len(steps), -1).mean(axis=1), axes)
        for name, array in arrays.items()
        if array.shape[:1] == steps.shape
    }
    if "results" not in series:
        return None
    folder = run_folder(file.path) if stem_of(file.path).lower() == "evaluations" else None
    return Parsed(file.path, (Log(series),), tuple(findings), "evaluations", folder)


FORMAT = Format(_parse)
