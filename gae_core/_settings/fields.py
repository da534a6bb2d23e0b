"""What all settings classes share."""

import dataclasses
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Protocol, TypeVar

from pydantic import ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from gae_core._errors import InputError

CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Settings(Protocol):
    """A frozen, keyword-only pydantic dataclass whose fields have a title and a docstring."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]


S = TypeVar("S", bound=Settings)


def fields(kind: type[Settings]) -> dict[str, FieldInfo]:
    """Return each option's type, default, bounds, title and description."""
    found: dict[str, FieldInfo] = dict(vars(kind)["__pydantic_fields__"])
    # Pydantic reads a field's docstring only for the class that declares it.
    for base in filter(dataclasses.is_dataclass, kind.__bases__):
        found |= fields(base)
    return found


def checked(kind: type[S], values: Mapping[str, Any], *, by_title: bool = False) -> S:
    """Build settings from a user's values, or raise an InputError that names the bad one.

    Args:
        by_title: Call a setting what its widget does.
    """
    try:
        return kind(**values)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            raise cause from None
        name = str(first["loc"][0])
        rule = first["msg"].removeprefix("Input ").removeprefix("Value error, ")
        title = (by_title and fields(kind)[name].title) or name
        raise InputError(f"{title} {rule}, but is {first['input']!r:.60}.", name) from None


def changed(settings: Settings) -> dict[str, Any]:
    """Return the values that differ from their defaults."""
    defaults = dataclasses.asdict(type(settings)())
    return {k: v for k, v in dataclasses.asdict(settings).items() if v != defaults[k]}


def typed_items(value: Any) -> Any:
    """Take typed text too: JSON, or items between commas."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), list | dict):
            return parsed
    return [item.strip() for item in value.split(",") if item.strip()]


def typed_pairs(value: Any) -> Any:
    """Take a mapping too, and items like ``name=value``."""
    items = typed_items(value)
    if isinstance(items, Mapping):
        return list(items.items())
    if not isinstance(items, list | tuple):
        return items
    if any(isinstance(item, str) and "=" not in item for item in items):
        raise ValueError("should be pairs like name=value, between commas")
    return [
        [side.strip() for side in item.rsplit("=", 1)] if isinstance(item, str) else item
        for item in items
    ]


def as_typed(items: Sequence[str | Sequence[str]]) -> str:
    """Reverse ``typed_items`` or ``typed_pairs``."""
    rows = [[item] if isinstance(item, str) else item for item in items]
    if all(re.fullmatch(r"[^\s,=\[{]([^,=]*[^\s,=])?", part) for row in rows for part in row):
        return ", ".join("=".join(row) for row in rows)
    return json.dumps(items, ensure_ascii=False)


def flag_name(setting: str) -> str:
    """Return a setting's command-line flag."""
    return f"--{setting.replace('_', '-')}"
