"""Weights & Biases' local run-*.wandb: protobuf records in the blocks of a LevelDB log."""

import contextlib
import functools
import json
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gae_core import _limits
from gae_core._decoding.configs import Setting, flattened
from gae_core._decoding.delimited import check_table_size
from gae_core._decoding.encoding import as_text
from gae_core._decoding.records import unread
from gae_core._errors import InputError
from gae_core._finding import Finding

_MAGIC = b":W&B\xe1\xbe"
_FILE_HEADER = len(_MAGIC) + 1
_BLOCK = 32_768
_CHUNK = struct.Struct("<IHB")  # checksum, length, kind
_WHOLE, _FIRST, _MIDDLE, _LAST = 1, 2, 3, 4


@dataclass
class WandbRun:
    """What one file holds. A resumed run has several files with one id."""

    id: str = ""
    name: str = ""
    group: str = ""
    job_type: str = ""
    config: dict[str, Setting] = field(default_factory=dict)
    rows: list[dict[str, float]] = field(default_factory=list)
    """The numbers of each step of the history. True and False count as 1 and 0."""
    step_metrics: dict[str, str] = field(default_factory=dict)
    """The x that ``define_metric`` gave to a metric's name, or to a glob."""
    findings: tuple[Finding, ...] = ()


def is_wandb(data: bytes) -> bool:
    """Say whether the bytes start as a .wandb file does."""
    return data.startswith(_MAGIC)


def read_wandb(data: bytes, path: str) -> WandbRun:
    """Read a run. Damaged records and a half-written last one are reported and skipped."""
    from google.protobuf.message import DecodeError

    if data[len(_MAGIC) : _FILE_HEADER].strip(b"\0"):
        raise InputError(f"{path} is in a newer format of W&B. Export its history as CSV.")
    run, config = WandbRun(), dict[str, Any]()
    names: dict[str, str] = {}
    damaged = values = 0
    end = min(_FILE_HEADER, len(data))
    for content, end in _records(data):  # noqa: B007
        try:
            record = _record_class().FromString(content) if content is not None else None
        except DecodeError:
            record = None
        if record is None:
            damaged += 1
        elif record.HasField("history"):
            run.rows.append(_row(record.history, names))
            values += len(run.rows[-1])
            check_table_size(1, len(names), path)
            if values > _limits.POINTS:
                raise InputError(f"{path} holds more than the limit of {_limits.POINTS:,} values.")
        elif record.HasField("run"):
            run.id = as_text(record.run.id) or run.id
            run.name = as_text(record.run.name) or run.name
            run.group = as_text(record.run.group) or run.group
            run.job_type = as_text(record.run.job_type) or run.job_type
            _update(config, record.run.config)
        elif record.HasField("config"):
            _update(config, record.config)
        elif record.metric.x:
            name = record.metric.name or record.metric.glob
            run.step_metrics[as_text(name)] = as_text(record.metric.x)
    run.config = flattened({key: {"value": value} for key, value in config.items()})
    run.findings = unread(path, damaged, len(data[end:].rstrip(b"\0")))
    return run


def _records(data: bytes) -> Iterator[tuple[bytes | None, int]]:
    """Yield each record, or None for a damaged one, with the offset at which it ends."""
    parts: list[bytes] = []
    for block in range(0, len(data), _BLOCK):
        position, stop = max(block, _FILE_HEADER), min(block + _BLOCK, len(data))
        while position + _CHUNK.size <= stop:
            checksum, length, kind = _CHUNK.unpack_from(data, position)
            start, position = position + _CHUNK.size, position + _CHUNK.size + length
            if len(data) < position <= block + _BLOCK:
                return
            if zlib.crc32(data[start - 1 : position]) != checksum:
                # No length can be trusted now, but every block starts with a chunk.
                if data[start - _CHUNK.size : stop].strip(b"\0"):
                    yield None, stop
                parts = []
                break
            if kind in (_WHOLE, _FIRST):
                parts = [data[start:position]]
            elif parts:
                parts.append(data[start:position])
            if parts and kind in (_WHOLE, _LAST):
                yield b"".join(parts), position
                parts = []


def _row(history: Any, names: dict[str, str]) -> dict[str, float]:
    """Return the numbers of a step. ``names`` lets all rows share one copy of each name."""
    row = {"_step": float(history.step.number)} if history.HasField("step") else {}
    media = []
    for item in history.items:
        key = as_text(item.key or b".".join(item.path))
        for name, value in _leaves(item, key):
            if name.endswith("._type"):  # an image or a histogram, whose sizes are no metrics
                media.append(name.removesuffix("_type"))
            elif isinstance(value, int | float):
                with contextlib.suppress(OverflowError):
                    row[name] = float(value)
    skipped = ("_wandb.", *media)
    return {names.setdefault(n, n): value for n, value in row.items() if not n.startswith(skipped)}


def _leaves(item: Any, key: str) -> list[tuple[str, Any]]:
    text = item.json or item.typed_json
    if not text:
        typed = [
            getattr(item, kind) for kind in ("number", "integer", "flag") if item.HasField(kind)
        ]
        return [(key, typed[0] if typed else None)]
    try:
        return [(key, float(text))]
    except ValueError:
        return list(flattened({key: {"value": _parsed(text)}}).items())


def _update(config: dict[str, Any], change: Any) -> None:
    for item, text in [*((i, i.json) for i in change.set), *((i, b"null") for i in change.removed)]:
        *parents, last = map(as_text, item.path or [item.key])
        branch = config
        for parent in parents:
            if not isinstance(branch.get(parent), dict):
                branch[parent] = {}
            branch = branch[parent]
        branch[last] = _parsed(text)


def _parsed(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


@functools.cache
def _record_class() -> Any:
    from gae_core._decoding.protobuf import message_classes

    return message_classes(
        Record={2: "History history", 5: "Config config", 12: "Metric metric", 17: "Run run"},
        History={1: "repeated Item items", 2: "Step step"},
        Step={1: "int64 number"},
        Config={1: "repeated Item set", 2: "repeated Item removed"},
        Item={
            1: "bytes key",
            2: "repeated bytes path",
            4: "bool flag",
            5: "sint64 integer",
            6: "double number",
            8: "bytes typed_json",
            16: "bytes json",
        },
        Metric={1: "bytes name", 2: "bytes glob", 4: "bytes x"},
        Run={
            1: "bytes id",
            4: "Config config",
            6: "bytes group",
            7: "bytes job_type",
            8: "bytes name",
        },
    )["Record"]
