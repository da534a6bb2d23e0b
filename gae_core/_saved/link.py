"""The payload of a share link: ``<version>.<base64url(zlib(JSON))>``."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from gae_core._errors import InputError
from gae_core._rollout import Rollout
from gae_core._run import Runs
from gae_core._saved import record
from gae_core._settings.fields import Settings

URL_LENGTH = 8_000
"""The longest link. Proxies and chat tools cut or refuse longer ones."""

_INFLATED_BYTES = 500_000
_DAMAGED = "This link is cut off or altered. Ask for it again, and copy the whole of it."

Relabelling = Mapping[str, tuple[bool, str, str]]
"""By run name: whether the run is included, its group and its task."""


@dataclass(frozen=True, kw_only=True)
class Link:
    """What a page shows. One of typed, data, stored, example and folder gives the data.

    Attributes:
        view: The open tab and task.
        typed: The text of each input box.
        stored: The name of a saved analysis in the server's store.
        example: The name of an example that ships with the product.
        folder: A path inside the folder that the server was started with.
        advantages: The text of advantages that were pasted for diagnosis.
    """

    settings: tuple[Settings, ...] = ()
    view: Mapping[str, str] = field(default_factory=dict)
    typed: Mapping[str, str] | None = None
    data: Runs | Rollout | None = None
    stored: str | None = None
    example: str | None = None
    folder: str | None = None
    relabelling: Relabelling = field(default_factory=dict)
    advantages: str = ""


_PLAIN_FIELDS: dict[str, Any] = {
    "view": dict[str, str],
    "typed": dict[str, str] | None,
    "stored": str | None,
    "example": str | None,
    "folder": str | None,
    "relabelling": dict[str, tuple[bool, str, str]],
    "advantages": str,
}


def encode(link: Link, room: int) -> str | None:
    """Return the payload, or None if it needs more than `room` characters."""
    body = {name: getattr(link, name) for name in _PLAIN_FIELDS}
    body["settings"] = record.pack_settings(link.settings)
    if link.data is not None:
        header, columns = record.pack(link.data)
        # A number takes two bytes at least, so there is no need to try more.
        if 2 * sum(map(len, columns.values())) > _INFLATED_BYTES:
            return None
        body["data"] = {**header, "columns": {k: _pack_column(c) for k, c in columns.items()}}
    text = json.dumps(body, separators=(",", ":")).encode()
    if len(text) > _INFLATED_BYTES:
        return None
    packed = base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")
    payload = f"{record.FORMAT}.{packed}"
    return payload if len(payload) <= room else None


def decode(payload: str) -> Link:
    """Reverse ``encode``. zlib's checksum shows a cut or a change."""
    if len(payload) > URL_LENGTH:
        raise InputError(f"This link is longer than the limit of {URL_LENGTH:,} characters.")
    with record.damage_reported(_DAMAGED, zlib.error, RecursionError):
        version, packed = payload.split(".")
        record.require_known(int(version), "This link")
        inflater = zlib.decompressobj()
        raw = base64.b64decode(packed + "=" * (-len(packed) % 4), b"-_", validate=True)
        text = inflater.decompress(raw, _INFLATED_BYTES + 1)
        if len(text) > _INFLATED_BYTES:
            raise InputError(
                f"This link unpacks to more than the limit of {_INFLATED_BYTES:,} bytes, "
                "so GAE Lab did not make it."
            )
        if not inflater.eof or inflater.unused_data or int(version) < 1:
            raise InputError(_DAMAGED)
        body = json.loads(text)
        fields = {
            k: TypeAdapter(kind).validate_python(body[k]) for k, kind in _PLAIN_FIELDS.items()
        }
        if data := body.get("data"):
            columns = {name: _unpack_column(c) for name, c in data["columns"].items()}
            fields["data"] = record.unpack(data, columns)
        return Link(settings=record.unpack_settings(body["settings"]), **fields)


def _pack_column(column: NDArray[Any]) -> dict[str, list[float]]:
    """Write whole numbers, such as steps, as differences: a regular grid then costs nothing."""
    numbers = column.astype(np.float64)
    if np.all((np.abs(numbers) < 2**52) & (numbers == np.round(numbers))):
        return {"differences": np.diff(numbers.astype(np.int64), prepend=0).tolist()}
    return {"values": numbers.tolist()}


def _unpack_column(packed: Mapping[str, list[float]]) -> NDArray[np.float64]:
    if "differences" in packed:
        return np.cumsum(np.array(packed["differences"], dtype=np.int64)).astype(np.float64)
    return np.array(packed["values"], dtype=np.float64)
