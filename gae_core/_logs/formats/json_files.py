"""JSON and JSON Lines from any writer."""

import re

from gae_core._decoding.encoding import as_text, text_start
from gae_core._decoding.literals import is_printed_dictionary
from gae_core._errors import InputError
from gae_core._logs.formats.format import Format, Opened
from gae_core._logs.formats.reports import report_in
from gae_core._logs.log import Parsed
from gae_core._logs.paths import stem_of
from gae_core._logs.tables.documents import NoSeries, json_logs
from gae_core._logs.tables.printed_document import printed_document_logs
from gae_core._vocabulary import is_tuned, names_an_evaluation

_BYTES_JUDGED = 100_000
_OBJECT_LINES = re.compile(
    rb'((?:(?! *[{\[]\s*["{\[\r\n])[^\r\n]*+[\r\n]){0,20})\{ ?"[^\r\n]*+[\r\n]+\{'
)


def _parse(file: Opened) -> Parsed | None:
    path, data, members = file
    data = data if members else _as_plain_lines(data)
    head, is_named = as_text(data[:200]), path.lower().endswith((".json", ".jsonl"))
    if not members and is_printed_dictionary(head):
        found = printed_document_logs(data, path)  # One to a line, they are a printout.
        return found and Parsed(path, tuple(found[0]), tuple(found[1]), "json")
    if members or not head.strip() or not (is_named or re.match(r"\s*(\{|\[\s*[\[{])", head)):
        return None
    if re.search(r'"\$schema": ?"https://vega', head):
        return Parsed(path, is_side_file=True)
    try:
        logs, findings = json_logs(data, path)
    except NoSeries as error:
        # A test has settings of its own, and a model's params are its weights.
        is_of_a_run = any(map(is_tuned, error.config)) and not names_an_evaluation(stem_of(path))
        config = error.config if is_of_a_run else {}
        return Parsed(
            path,
            config=config,
            is_last_resort=True,
            report=report_in(data, path),
            problem=str(error),
            is_side_file=True,
        )
    except InputError:
        if is_named or re.match(r'[\s\[]*\{\s*"', head):
            raise
        return None  # Printed arrays and dictionaries start with brackets too.
    return Parsed(path, tuple(logs), tuple(findings), "json", report=report_in(data, path))


def _as_plain_lines(data: bytes) -> bytes:
    """Blank the titles and comments above JSON Lines, and end each line with a line feed."""
    if not (lines := _OBJECT_LINES.match(data, text_start(data), _BYTES_JUDGED)):
        return data
    if lines[1].strip():
        data = re.sub(rb"[^\r\n]", b"", lines[1]) + data[lines.end(1) :]
    return data if b"\n" in lines[0] else data.replace(b"\r", b"\n")


FORMAT = Format(_parse)
