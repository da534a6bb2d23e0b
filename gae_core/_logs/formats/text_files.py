"""Text from any writer: tables, a training's printed output, and bare numbers."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

from gae_core._decoding import spelling
from gae_core._decoding.console import console_rows
from gae_core._decoding.encoding import as_text, is_text
from gae_core._decoding.stated import stated_settings
from gae_core._errors import EmptyFile, InputError
from gae_core._logs.formats.format import Format, Opened, with_settings
from gae_core._logs.labels.name_parts import take_task
from gae_core._logs.log import Log, Parsed, likely_config
from gae_core._logs.tables.delimited_text import delimited_logs
from gae_core._logs.tables.documents import history_series
from gae_core._logs.tables.preamble import (
    filled_cells,
    has_only_a_header,
    printed_arguments,
    stated_above,
)
from gae_core._logs.tables.printed import printed_logs
from gae_core._logs.tables.run_per_line import line_logs
from gae_core._vocabulary import best_reward, is_count

_FEW_LINES, _BANNER_BYTES = 10, 20_000
_NAME_AND_LIST = re.compile(  # a dictionary's items as CSV
    rb'(?<![^\r\n])"?([A-Za-z][^,;\t"\r\n]{0,99})"?[,;\t](?="?\[[^\]"]{60,}+\]"?(?![^\r\n]))'
)
_WITH_ID = re.compile(r"(?<![\w-])[\w-]{1,100}-v\d+")


def _parse(file: Opened) -> Parsed | None:
    path, data, members = file
    if members:
        return None
    if not data or data.isspace():
        raise EmptyFile(f"{path} is empty.")
    if not is_text(data):
        raise InputError(
            f"{path} is neither a known log format nor UTF-8 text. Save it as CSV (UTF-8)."
        )
    config = printed_arguments(data)
    if printed := parse_printed(data, path):
        # A model may be called MobileNet-v2, so only well-known names count.
        ids = _WITH_ID.findall(as_text(data[:_BANNER_BYTES]))
        tasks = {take_task(name)[1] for name in ids if take_task(name.rpartition("-v")[0])[1]}
        task = tasks.pop() if len(tasks) == 1 else ""
        return dataclasses.replace(with_settings(printed, config), task=task)
    try:
        return _numbers(data, path)
    except InputError as error:
        if config:
            return Parsed(path, config=config, problem=str(error))
        stated = likely_config(stated_settings(as_text(data))) if len(data) < _BANNER_BYTES else {}
        if not stated:
            raise
        return Parsed(
            path, config=stated, is_last_resort=True, problem=str(error), is_side_file=True
        )


def _numbers(data: bytes, path: str) -> Parsed:
    if has_only_a_header(data):
        raise EmptyFile(f"{path} holds only a header. It needs rows of numbers.")
    if _NAME_AND_LIST.match(data):
        logs, findings = line_logs(as_text(_NAME_AND_LIST.sub(rb"\1: ", data)), path)
    elif _holds_lines(data):
        logs, findings = line_logs(as_text(data), path)
    else:
        logs, findings = delimited_logs(data, path)
        logs = [logs[0].with_fields(stated_above(data))] if len(logs) == 1 else logs
    return Parsed(path, tuple(logs), tuple(findings), "text")


def parse_printed(data: bytes, path: str) -> Parsed | None:
    """Read what a library or a training loop printed, if the text is that."""
    if console := console_rows(data):
        log = Log(history_series(console[1], path))
        return Parsed(path, (log,), writer="console", is_rounded=True)
    if (printed := printed_logs(data, path)) is None:
        return None
    return Parsed(path, tuple(printed[0]), tuple(printed[1]), "printed", is_rounded=True)


def _holds_lines(data: bytes) -> bool:
    """Say whether the text is a few long lines of numbers, rather than a table."""
    head = as_text(data[:2000])
    if re.match(r"(#[^\n]*\w\r?\n\s*[-\d.]+(e|\.)|[,;\t])", head):
        return False  # a header from numpy.savetxt, or one whose first cell is empty
    comments = (filled_cells(line) for line in head.splitlines() if line.lstrip().startswith("#"))
    if any(any(map(is_count, titles)) and best_reward(titles) for titles in comments):
        return False
    lines = (as_text(line[0][:2000]).strip() for line in re.finditer(rb"[^\r\n]+", data))
    first = list(
        itertools.islice((line for line in lines if line.strip(",;")[:1] not in "#"), _FEW_LINES)
    )
    labelled = [
        re.match(r"[^:,;\t{]+(?<![\d ]\d\d):\s*(\[|[-+.\d]+[\s,;\"]|$)", line) for line in first
    ]
    mostly_labelled = any(labelled[-1:]) or 2 * sum(map(bool, labelled)) > len(first)
    if not first or re.match(r"[\[(]|[\w.]+\(\[", first[0]) or mostly_labelled:
        return True
    if labelled[0] and first[0].endswith(":"):
        return all(not re.search("[a-df-z]", line) or line.endswith(":") for line in first)
    cells = [re.split(r"[;\s]+" if ";" in line else r"[,\s]+", line.strip(",;")) for line in first]
    numbered = [str(i) for i in range(len(cells[0]))]
    numbers = list(map(spelling.is_number, cells[0]))
    if (
        not numbers[0]
        or 2 * sum(numbers) < len(numbers)
        or (cells[0] == numbered and "." in first[-1])
    ):
        return False
    widest = max(map(len, cells))
    if len(first) < _FEW_LINES:
        return widest > 2 or len(first) < 3
    return widest >= _FEW_LINES and (data.count(b"\n") <= widest or widest > 100)


def _claim(files: Sequence[Parsed]) -> Sequence[Parsed]:
    """Where every printout's banner names a task, and not all the same, those are their tasks."""
    tasks = {file.task for file in files if file.is_rounded}
    if len(tasks) < 2 or "" in tasks:
        return files
    return [with_settings(file, {"env_id": file.task}) if file.task else file for file in files]


FORMAT = Format(_parse, claim=_claim)
