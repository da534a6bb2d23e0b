"""What a tool or a kind of file tells the registry, and what the formats share."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gae_core._logs.log import UNNAMED, Parsed
from gae_core._logs.paths import folder_of
from gae_core._run import Config

_FORMAT_FOLDERS = re.compile(
    r"(/(tb|tb_logs?|tensorboard(_logs?)?|summaries|\.summary/0|monitors?|gym|files|checkpoint-\d+))+$",
    re.I,
)


class Opened(NamedTuple):
    """A file's bytes and, if it is a zip, a way to each file in it."""

    path: str
    data: bytes
    members: Mapping[str, Callable[[], bytes]]


@dataclass(frozen=True)
class Format:
    """How one tool's files are read.

    Attributes:
        parse: Reads a file that it knows by its content, and gives None for any other.
        side_files: An expression for the paths that the tool writes and that are no logs.
        claim: Sees all the files once they are parsed, and returns them with the tool's own
            named, placed or set aside. It is for what no file tells by itself.
    """

    parse: Callable[[Opened], Parsed | None] = lambda file: None
    side_files: str = ""
    claim: Callable[[Sequence[Parsed]], Sequence[Parsed]] = lambda files: files


def run_folder(path: str) -> str:
    """Return a file's folder, or the one above if that only names a format or a checkpoint."""
    return _FORMAT_FOLDERS.sub("", folder_of(path))


def in_run_folders(files: Sequence[Parsed], is_fixed: Callable[[Parsed], object]) -> list[Parsed]:
    """Make its folder the run of each file that a tool writes under a fixed name."""
    return [
        dataclasses.replace(file, folder=run_folder(file.path)) if is_fixed(file) else file
        for file in files
    ]


def as_metric(file: Parsed, metric: str, folder: str) -> Parsed:
    """Make a file with one series that has no name a metric of the training in a folder."""
    if len(file.logs) != 1 or list(file.logs[0].series) != [UNNAMED]:
        return file
    log = dataclasses.replace(file.logs[0], series={metric: file.logs[0].series[UNNAMED]})
    findings = tuple(finding for finding in file.findings if finding.level != "info")
    return dataclasses.replace(file, logs=(log,), folder=folder, findings=findings)


def with_settings(file: Parsed, settings: Config) -> Parsed:
    """Give a file's logs the settings that they lack."""
    return dataclasses.replace(file, logs=tuple(log.with_settings(settings) for log in file.logs))


def set_aside(file: Parsed) -> Parsed:
    """Make a file a side file."""
    return Parsed(file.path, is_side_file=True, digest=file.digest)
