"""Results that a script saved as one dictionary, with str() and not as JSON."""

import contextlib
import re

from gae_core import _limits
from gae_core import _vocabulary as vocabulary
from gae_core._decoding import sequences
from gae_core._decoding.encoding import as_text
from gae_core._decoding.literals import as_json, is_printed_dictionary
from gae_core._errors import InputError
from gae_core._finding import Finding
from gae_core._logs.log import Log
from gae_core._logs.tables.documents import json_logs

_SHORTENED = re.compile(r"'([^']{1,80})': \w+\(\[[^']{1,200}?\.\.\.,")
_OF_A_CURVE = re.compile(r"(?i)rew|return|score|\[(?:[^\[\],]{1,40},){19}")
_FEWEST_POINTS = 20
"""Shorter lists are likelier settings, or the episodes of a test."""


def printed_document_logs(data: bytes, path: str) -> tuple[list[Log], list[Finding]] | None:
    """Find the trainings in a text that is one printed dictionary, if it holds whole curves."""
    is_one = len(data) <= _limits.PASTED_CHARACTERS and not re.search(rb"\n\S", data)
    if not (is_one and is_printed_dictionary(text := as_text(data)) and _OF_A_CURVE.search(text)):
        return None
    if any(map(vocabulary.is_reward, _SHORTENED.findall(text))):
        raise sequences.shortened(path)
    with contextlib.suppress(InputError):
        logs, findings = json_logs(as_json(text), path)
        if any(len(series.y) >= _FEWEST_POINTS for log in logs for series in log.series.values()):
            return logs, findings
    return None
