"""Runs that were typed or pasted into a box."""

import dataclasses
import re

from gae_core._decoding import sequences, spelling
from gae_core._errors import InputError
from gae_core._finding import Finding
from gae_core._logs.formats.text_files import parse_printed
from gae_core._logs.log import Parsed
from gae_core._logs.logs import Logs
from gae_core._logs.tables.delimited_text import delimited_logs
from gae_core._logs.tables.documents import json_logs
from gae_core._logs.tables.printed_document import printed_document_logs
from gae_core._logs.tables.run_per_line import line_logs
from gae_core._run import Runs
from gae_core._settings.reading import ReadSettings

_SOURCE = "Pasted text"


def read_pasted(text: str, settings: ReadSettings | None = None) -> Runs:
    """Read a run from each line, one run from a single column, or a table under its header.

    >>> [(run.group, run.y.tolist()) for run in read_pasted("PPO: 1, 2\\nA2C: 3, 4")]
    [('PPO', [1.0, 2.0]), ('A2C', [3.0, 4.0])]
    """
    return PastedLogs(text).runs(settings or ReadSettings())


class PastedLogs(Logs):
    """Pasted text, parsed."""

    def __init__(self, text: str) -> None:
        file = dataclasses.replace(_parse(text), path="pasted")
        self._has_x = any(series.axes for log in file.logs for series in log.series.values())
        super().__init__([file], "pasted")

    def runs(self, settings: ReadSettings) -> Runs:
        runs = super().runs(settings)
        if not self._has_x:
            # What was typed line by line needs no account of how it was read.
            stated = ("metric_chosen", "labels_guessed")
            runs.findings = tuple(f for f in runs.findings if f.code not in stated)
        # The text is at hand, so a stray word is to be mended and not passed over.
        for finding in runs.findings:
            if finding.code == "not_a_number":
                raise InputError(
                    finding.message.partition(". Such cells")[0] + ". Correct or clear it."
                )
        return runs


def _parse(text: str) -> Parsed:
    sequences.check_length(text, _SOURCE)
    data = text.encode(errors="replace")
    if re.match(r'[\s\[]*\{\s*"', text):
        logs, findings = json_logs(data, _SOURCE)
    elif found := printed_document_logs(data, _SOURCE):
        logs, findings = found
    else:
        try:
            return parse_printed(data, _SOURCE) or _lines(text)
        except InputError:
            if not _has_header(text):
                raise
            logs, findings = delimited_logs(data, _SOURCE)
    return Parsed(_SOURCE, tuple(logs), tuple(findings))


def _lines(text: str) -> Parsed:
    logs, findings = line_logs(text, _SOURCE, is_typed=True)
    longest = max(len(series.y) for log in logs for series in log.series.values())
    if len(logs) >= max(10, 3 * longest):
        message = (
            f"Each of the {len(logs):,} lines was read as a run. If the runs are in columns, "
            "add a first line that names them, such as: step, seed 1, seed 2"
        )
        findings.append(Finding("lines_as_runs", "warning", message))
    return Parsed(_SOURCE, tuple(logs), tuple(findings))


def _has_header(text: str) -> bool:
    """Say whether the first line is a title or names columns, and is not a mistyped run."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if len(lines) < 2 or ":" in lines[1]:
        return False
    first, *others = re.split(r"[\t;,]", lines[0])
    if re.search(r"[:\[]", first) or any(map(spelling.is_number, first.split()[:1])):
        return False
    return not (first and others and len(lines) < 4 and all(map(spelling.is_number, others)))
