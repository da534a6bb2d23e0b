"""The local folder of a W&B run, online or offline."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import command_line, without_secrets
from gae_core._decoding.wandb import is_wandb, read_wandb
from gae_core._errors import InputError
from gae_core._logs.formats.format import Format, Opened, set_aside
from gae_core._logs.grouping import grouped
from gae_core._logs.log import Axis, Log, Parsed, Series
from gae_core._logs.paths import folder_of, name_of, without_suffix
from gae_core._logs.tables.documents import history_series
from gae_core._logs.tables.json_text import load_json
from gae_core._run import Config

_RUN = r"(?:offline-)?run-\d{8}_\d{6}-[\w-]+"
_WITHIN_RUN = re.compile(rf"((?:.*/)?{_RUN})/")
_SIDE_FILES = (
    rf"(^|/){_RUN}/(logs|tmp|files/(media|code))/|(^|/)debug(-[\w.]+)?\.log$"
    r"|(^|/)(wandb-(summary|events)\.jsonl?|conda-environment\.yaml)$"
)
_METADATA = "wandb-metadata.json"


def _parse(file: Opened) -> Parsed | None:
    if name_of(file.path) == _METADATA:
        return Parsed(file.path, config=_arguments(file), is_side_file=True)
    if not is_wandb(file.data):
        return None
    run, folder = read_wandb(file.data, file.path), folder_of(file.path)
    # The file was taken out of its folder, or its id is the script's, as a UUID is.
    if not _WITHIN_RUN.match(file.path) or "-" in _id(folder):
        folder = file.path.removesuffix(".wandb")
    parsed = Parsed(file.path, (), run.findings, "wandb", folder, "resumes", title=run.name)
    told = {"wandb_group": run.group, "job_type": run.job_type}
    config = run.config | {name: text for name, text in told.items() if text}
    if not run.rows:
        return dataclasses.replace(parsed, config=config, problem=f"{file.path} holds no history.")
    series = _with_defined_axes(history_series(run.rows, file.path), run.step_metrics)
    log = Log(series, config=config, started=run.rows[0].get("_timestamp", 0.0))
    return dataclasses.replace(parsed, logs=(log,), config=config)


def _id(folder: str) -> str:
    return re.sub(r"^.*?run-\d{8}_\d{6}-", "", name_of(folder))


def _arguments(file: Opened) -> Config:
    """Return the command line of the run's script. A saved analysis must not get its passwords."""
    try:
        found = load_json(file.data, file.path)
    except InputError:
        return {}
    args = found.get("args") if isinstance(found, dict) else None
    given = command_line(list(map(str, args))) if isinstance(args, list) else {}
    return without_secrets(given)


def _with_defined_axes(series: dict[str, Series], defined: Mapping[str, str]) -> dict[str, Series]:
    """Put first the x that ``define_metric`` gave a metric."""
    for name, metric in list(series.items()):
        globs = sorted((glob for glob in defined if fnmatchcase(name, glob)), key=len)
        x = defined[globs[-1]] if globs else ""
        if x == "trainer/global_step" and any(map(vocabulary.counts_env_steps, metric.axes)):
            continue  # Lightning defines it for every metric, and counts the optimizer's steps.
        axis = metric.axes.get(x)
        if axis is None and x in series:
            axis = Axis(series[x].y, vocabulary.unit_of(x))
        if axis is not None:
            series[name] = dataclasses.replace(metric, axes={x: axis, **metric.axes})
    return series


def _in_place_of_configs(files: Sequence[Parsed]) -> set[str]:
    """Return the metadata of the runs that have no config, if each of them has a command line."""
    runs = [(within[1], file) for file in files if (within := _WITHIN_RUN.match(file.path))]
    configured = {run for run, file in runs if file.config and name_of(file.path) != _METADATA}
    found = [f for run, f in runs if name_of(f.path) == _METADATA and run not in configured]
    return {file.path for file in found} if all(file.config for file in found) else set()


def _claim(files: Sequence[Parsed]) -> list[Parsed]:
    """Give a run's files to its first folder: a resume starts a new one with the same id."""
    first: dict[tuple[str, str], str] = {}
    names = {file.path.rpartition("/")[2] for file in files if _WITHIN_RUN.match(file.path)}
    commands = _in_place_of_configs(files)
    homes = {folder_of(file.path): file.folder for file in files if file.writer == "wandb"}
    claimed = []
    for file in sorted(files, key=lambda file: file.path.replace("offline-run-", "run-")):
        if name_of(file.path) == _METADATA and file.path not in commands:
            file = set_aside(file)
        elif within := _WITHIN_RUN.match(file.path):
            folder = within[1]
            folder = first.setdefault((folder_of(folder), _id(folder)), homes.get(folder) or folder)
            file = dataclasses.replace(file, folder=folder)
            if without_suffix(file.path).endswith("/output") and not file.logs:
                file = set_aside(file)
        elif "/latest-run/" in f"/{file.path}" and file.path.rpartition("/")[2] in names:
            file = set_aside(file)  # A link, which a zip or an upload turns into a copy.
        claimed.append(file)
    return _with_configs_lent(claimed)


def _with_configs_lent(files: list[Parsed]) -> list[Parsed]:
    """A run with no history describes the only folder of its name, as one of event files is."""
    logged = {file.folder for file in files if file.logs and file.folder}
    named = grouped(logged, name_of)
    empty = grouped(
        (f for f in files if f.writer == "wandb" and f.folder not in logged), lambda f: f.title
    )
    lent = {
        runs[0].path: Parsed(runs[0].path, folder=named[title][0], config=runs[0].config)
        for title, runs in empty.items()
        if len(runs) == len(named.get(title, ())) == 1
    }
    return [lent.get(file.path, file) for file in files]


FORMAT = Format(_parse, _SIDE_FILES, _claim)
