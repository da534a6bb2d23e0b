"""A saved analysis: one Parquet table of the data, with labels and settings in its metadata."""

import json
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np

from gae_core import _limits
from gae_core._errors import InputError
from gae_core._rollout import Rollout
from gae_core._run import Runs
from gae_core._saved import record
from gae_core._settings.fields import Settings
from gae_core._version import VERSION

MAGIC = b"PAR1"
_KEY = b"gae_lab"

Kind = Literal["runs", "rollout"]


def dump(data: Runs | Rollout, settings: Iterable[Settings]) -> bytes:
    """Return the file's bytes."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    header, columns = record.pack(data)
    header.update(version=record.FORMAT, release=VERSION, settings=record.pack_settings(settings))
    # These leading columns are for people who open the table; load() reads the header instead.
    labels: dict[str, Any] = {}
    if isinstance(data, Runs):
        owner = np.repeat(np.arange(len(data), dtype=np.int32), [len(run.x) for run in data])
        for column, field in ("task", "task"), ("group", "group"), ("run", "name"):
            labels[column] = pa.array(getattr(run, field) for run in data).dictionary_encode()
            labels[column] = labels[column].take(owner)
    else:
        labels["env"], labels["t"] = np.divmod(np.arange(data.rewards.size), len(data.rewards))
    sink = pa.BufferOutputStream()
    table = pa.table({**labels, **columns})
    with pq.ParquetWriter(
        sink, table.schema, compression="zstd", store_schema=False, write_page_checksum=True
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_KEY: json.dumps(header)})
    return sink.getvalue().to_pybytes()


def is_saved(data: bytes) -> bool:
    """Tell a saved analysis from any other file, plain Parquet tables included."""
    return kind_saved(data) is not None


def kind_saved(data: bytes) -> Kind | None:
    """Say what a saved analysis holds, from its first four bytes and its footer alone."""
    if not data.startswith(MAGIC):
        return None
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        header = (pq.read_metadata(pa.BufferReader(data)).metadata or {})[_KEY]
    except (pa.ArrowException, OSError, ValueError, KeyError):
        return None
    # Within a name the quotes would be escaped.
    return "rollout" if b'"rollout": {' in header else "runs"


def load(data: bytes, name: str) -> Runs | Rollout:
    """Return the saved runs or rollout, which carry the saved settings."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    damaged = f"{name} is a saved analysis that was damaged or edited. Save it again."
    with record.damage_reported(damaged, pa.ArrowException, OSError, RecursionError):
        file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
        header = json.loads(file.metadata.metadata[_KEY])
        record.require_known(header["version"], name)
        most = _limits.POINTS if "runs" in header else _limits.ROLLOUT_STEPS
        rows = sum(file.metadata.row_group(i).num_rows for i in range(file.num_row_groups))
        if rows > most:
            raise InputError(f"{name} has {rows:,} rows, and the limit is {most:,}. Save fewer.")
        numeric = [
            field.name
            for field in file.schema_arrow
            if field.name in record.COLUMNS and pa.types.is_primitive(field.type)
        ]
        table = file.read(numeric)
        columns = {column: table[column].to_numpy() for column in numeric}
        return record.unpack(header, columns, record.unpack_settings(header["settings"]))
