"""The text of a JSON file as plain values, or a message that says where it is broken."""

import json
import re
from typing import Any

from gae_core import _limits
from gae_core._decoding.encoding import as_text
from gae_core._errors import InputError
from gae_core._logs.tables.columns import LOGGED_NAN

_DECODER = json.JSONDecoder(parse_int=float, parse_constant=lambda _: LOGGED_NAN)
_NEXT_OBJECT = re.compile(r"[\s,]*+(?=\{)")


def load_json(data: bytes, path: str) -> Any:
    """Parse a document, or as a list the objects appended to a file. Numbers are floats."""
    if len(data) > _limits.JSON_BYTES:
        raise InputError(
            f"{path} is over {_limits.JSON_BYTES // _limits.MEGABYTE} MB, the limit for one JSON "
            "document. Save it as JSON Lines, CSV or Parquet."
        )
    try:
        return _decoded(as_text(data))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Mend that place, or save it again if it is cut off."
        ) from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a log.") from None


def _decoded(text: str) -> Any:
    objects, end = [], 0
    while start := _NEXT_OBJECT.match(text, end):
        document, end = _DECODER.raw_decode(text, start.end())
        objects.append(document)
    if not objects or text[end:].strip(", \t\r\n"):
        return _DECODER.decode(text)
    return objects if len(objects) > 1 else objects[0]
