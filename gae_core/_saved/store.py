"""The folder that keeps analyses too large for a link."""

import os
import re
import secrets
import threading
from dataclasses import dataclass
from pathlib import Path

from gae_core._errors import InputError

_WRITING = threading.Lock()


@dataclass(frozen=True)
class Store:
    """Files under unguessable names. It never deletes one, and never lists them to a visitor."""

    folder: Path
    capacity: int
    """In bytes."""

    def put(self, content: bytes) -> str:
        """Keep the content and return its name. The file appears whole or not at all."""
        name = secrets.token_hex(16)
        partial = self.folder / f"{name}.partial"
        try:
            with _WRITING:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                used = sum(path.stat().st_size for path in self.folder.glob("*.parquet"))
                if used + len(content) > self.capacity:
                    raise InputError(
                        "The server's store for shared analyses is full, so nothing was stored. "
                        "Download the saved analysis and send that file instead."
                    )
                try:
                    with partial.open("xb") as file:
                        file.write(content)
                        file.flush()
                        os.fsync(file.fileno())
                    partial.replace(partial.with_suffix(".parquet"))
                finally:
                    partial.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(
                f"The server could not write to its store ({error.strerror}). "
                "Download the saved analysis and send that file instead."
            ) from error
        return name

    def get(self, name: str) -> bytes:
        """Return the content kept under a name, which may come from anyone's link."""
        path = self.folder / f"{name}.parquet"
        if not (re.fullmatch("[0-9a-f]{32}", name) and path.is_file()):
            raise InputError(
                "This server does not have the data that this link points to. The link is from "
                "another server, or the store was emptied. Ask for the saved analysis."
            )
        return path.read_bytes()
