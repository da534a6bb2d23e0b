"""How a report was made: its settings, the release, and the command that makes it again."""

import dataclasses
import json
import re
import shlex
from collections.abc import Iterator

from gae_core._report import Content
from gae_core._settings.fields import changed
from gae_core._version import VERSION


def file_stem(content: Content) -> str:
    """Return the title as a name for files."""
    return re.sub(r"\W+", "_", content.title).strip("_").lower()[:80]


def command(content: Content) -> str:
    """Return the command that remakes the report from its files, or else from its saved copy."""
    if content.data is None:
        return ""
    source = content.data._arguments or (f"{file_stem(content)}.parquet",)
    return shlex.join(["gae-lab", content.command, *source, *_flags(content)])


def _flags(content: Content) -> Iterator[str]:
    values = changed(content.settings)
    # A saved file brings settings of its own, so a return to a default has to be spelled out.
    saved = getattr(content.data, "_settings", None) or [getattr(content.data, "settings", None)]
    for settings in saved:
        if type(settings) is type(content.settings):
            values = {name: getattr(content.settings, name) for name in changed(settings)} | values
    for name, value in values.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif isinstance(value, tuple):
            yield f"--{flag}={json.dumps(value)}"
        else:
            yield f"--{flag}={'none' if value is None else value}"


def settings_line(content: Content) -> str:
    """Return every setting that has a value."""
    values = dataclasses.asdict(content.settings).items()
    return ", ".join(f"{name} = {value}" for name, value in values if value not in (None, ()))


def lines(content: Content) -> list[str]:
    """Return the sentences that close a report."""
    found = [f"Made with GAE Lab {VERSION}.", f"Settings: {settings_line(content) or 'none'}."]
    if content.data is not None:
        how = "Remake it" if content.data._arguments else "Remake it from the saved analysis"
        found.append(f"{how}: {command(content)}")
    return found
