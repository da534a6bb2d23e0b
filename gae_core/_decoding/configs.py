"""Configurations: YAML as plain data, and any tree of settings as flat, typed values."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml

from gae_core._decoding.encoding import as_text
from gae_core._decoding.literals import as_json
from gae_core._errors import InputError

Setting = bool | int | float | str

_LARGEST_YAML = 2_000_000
_MOST_VALUES = 200_000
_DEEPEST = 50
_LONGEST_SECTION = 100_000
_INTEGER = re.compile(r"[-+]?(0|[1-9]\d{0,29})", re.A)
_FLOAT = re.compile(r"[-+]?((\d+\.\d*|\.\d+)(e[-+]?\d+)?|\d+e[-+]?\d+)$", re.I | re.A)
_ARGUMENT = re.compile(r"[-+]{0,2}([A-Za-z_][\w./-]*)(?:=(.*))?")
_SECRET = re.compile(
    r"(?i)(secret|password|passwd|(api|auth|access|client|secret|private|ssh|license|bot|hf|wandb"
    r"|comet|neptune|mlflow|swanlab|openai|github|slack|telegram).?(key|token))$"
)
_MAY_BE_SECRET = re.compile(r"(?i)(?<!env_args.)(key|token)$")
_RANDOM = re.compile(r"[A-Za-z\d-]{20}|\d{7}|(?=[A-Za-z\d]{8})([A-Za-z]*+\d++[A-Za-z]){2}")
"""Unlike obs_key=rgb64x64, map_key=3s5z or stop_token=<eos>."""
_WITH_LONG_KEY = re.compile(r"(?i)(key|token)=[\w-]{20}")
_WITH_PASSWORD = re.compile(r"://[^/@:]*:[^/@]*@")
_FLAGS = {"true": True, "false": False}
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(data: bytes, path: str) -> Any:
    """Return the first document as dicts, lists, numbers and text. No tag builds an object.

    >>> read_yaml(b"lr: 1e-3\\nnet: !!python/tuple [64, 64]", "a.yaml")
    {'lr': 0.001, 'net': [64, 64]}
    """
    if len(data) > _LARGEST_YAML:
        raise InputError(f"{path} is too large for a config: the limit is {_LARGEST_YAML:,} bytes.")
    text = as_text(data)
    try:
        _check_extent(text, path)
        return next(yaml.load_all(text, _PlainLoader), None)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or "it holds a value that cannot be read"
        raise InputError(f"{place} is not valid YAML: {problem}.") from None


def flattened(tree: Any) -> dict[str, Setting]:
    """Return a tree's settings under dotted names. What is not a mapping holds none.

    >>> flattened({"net": {"sizes": [64, 64], "norm": None}, "lr": {"desc": None, "value": 0.1}})
    {'net.sizes': '[64,64]', 'lr': 0.1}
    """
    if not isinstance(tree, dict):
        return {}
    # W&B's config.yaml wraps every setting. Elsewhere "value" may be a name, as of a network.
    kept = {key: value for key, value in tree.items() if key not in ("_wandb", "wandb_version")}
    wrapped = [key for key, value in kept.items() if _is_wrapper(value)]
    is_wandb = len(kept) < len(tree) or len(wrapped) == len(kept)
    kept |= {key: kept[key]["value"] for key in wrapped if is_wandb or "desc" in kept[key]}
    return dict(_leaves(kept, "", _DEEPEST))


def unfolded(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    """Take apart the sections that a tracker stored as printed dictionaries.

    >>> unfolded({"env": "{'name': 'Ant-v4', 'seed': 1}", "net": "{'act': <class 'ReLU'>}"})
    {'env.name': 'Ant-v4', 'env.seed': 1, 'net': "{'act': <class 'ReLU'>}"}
    """
    found: dict[str, Setting] = {}
    for name, value in settings.items():
        is_printed = isinstance(value, str) and value.startswith("{'")
        found |= (is_printed and section(str(value), f"{name}.")) or {name: value}
    return found


def section(text: str, prefix: str) -> dict[str, Setting]:
    """Return the settings in a dictionary that was printed or written as JSON, if it is one."""
    if text.startswith("{") and len(text) < _LONGEST_SECTION:
        with contextlib.suppress(ValueError, RecursionError):
            tree = json.loads(as_json(text) if text.startswith("{'") else text)
            return without_secrets(dict(_leaves(tree, prefix, _DEEPEST)))
    return {}


def typed(text: str) -> Setting:
    """Return the number or flag that a setting stored as text spells, or else the text.

    >>> typed("0.1"), typed("3"), typed("True"), typed("007"), typed("ppo")
    (0.1, 3, True, '007', 'ppo')
    """
    word = text.strip()
    if _INTEGER.fullmatch(word):
        return int(word)
    if len(word) < 100 and _FLOAT.match(word):
        return float(word)
    return _FLAGS.get(word.lower(), text)


def command_line(args: Sequence[str]) -> dict[str, Setting]:
    """Return a script's arguments as settings, or none if any lacks a telling name, as -s does.

    >>> command_line(["--lr", "-1e-3", "--per", "--net", "64", "32", "env=Ant-v4"])
    {'lr': -0.001, 'per': True, 'net': '64 32', 'env': 'Ant-v4'}
    >>> command_line(["ppo", "--lr", "1"]), command_line(["--lr", "1", "-s", "0"])
    ({}, {})
    """
    values: dict[str, list[str]] = {}
    latest = None
    for arg in args:
        found = _ARGUMENT.fullmatch(arg)
        if found and (arg.startswith("--") or found[2]):
            latest = values[found[1].replace("-", "_")] = [found[2]] if found[2] else []
        elif latest is None or (found and arg.startswith("-")):
            return {}
        else:
            latest.append(arg)
    return {name: typed(" ".join(texts)) if texts else True for name, texts in values.items()}


def without_secrets(settings: dict[str, Setting]) -> dict[str, Setting]:
    """Drop the keys and passwords of a script, which a saved analysis must not get."""
    return {name: value for name, value in settings.items() if not _is_secret(name, value)}


def _is_secret(name: str, value: Setting) -> bool:
    is_named = _SECRET.search(name) and not isinstance(value, bool)
    text = str(value)[:1000]
    is_random = _MAY_BE_SECRET.search(name) and _RANDOM.search(text)
    return bool(is_named or is_random or _WITH_LONG_KEY.search(text) or _WITH_PASSWORD.search(text))


def _is_wrapper(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() - {"desc"} == {"value"}


def _leaves(tree: dict[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, Setting]]:
    for key, value in tree.items():
        if isinstance(value, Setting):
            yield f"{prefix}{key}", value
        elif isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.", depth - 1) if depth else ()
        elif value is not None:
            with contextlib.suppress(RecursionError):
                text = json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
                yield f"{prefix}{key}", text


def _check_extent(text: str, path: str) -> None:
    """Count the values, with aliases expanded, before any is built."""
    sizes: dict[str, int] = {}
    unclosed: list[tuple[str, int]] = []
    count = 0
    for event in yaml.parse(text, _SafeLoader):
        if isinstance(event, yaml.DocumentEndEvent):
            return
        if isinstance(event, yaml.AliasEvent):
            count += sizes.get(event.anchor or "", 1)
        elif isinstance(event, yaml.ScalarEvent):
            size = sizes[event.anchor or ""] = 1 + len(event.value) // 100
            count += size
        elif isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor or "", count))
            count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unclosed.pop()
            sizes[anchor] = count - start
        if count > _MOST_VALUES or len(unclosed) > _DEEPEST:
            raise InputError(
                f"{path} is too large for a config: the limits are {_MOST_VALUES:,} values, "
                f"aliases included, and {_DEEPEST} levels."
            )


def _plain(loader: Any, node: yaml.Node) -> Any:
    """Build a node as its shape says, whatever its tag."""
    if isinstance(node, yaml.ScalarNode):
        # !!python/name:torch.nn.ReLU '' has all its meaning in the tag.
        return node.value or (node.tag.rpartition(":")[2] if "python/" in node.tag else "")
    if isinstance(node, yaml.MappingNode):
        loader.flatten_mapping(node)
        return {_key(_built(loader, key)): _built(loader, value) for key, value in node.value}
    items = [_built(loader, item) for item in node.value]
    if node.tag.endswith("collections.OrderedDict"):
        with contextlib.suppress(TypeError, ValueError):
            return {_key(key): value for key, value in (items[0] if items else ())}
    return items


def _built(loader: Any, node: yaml.Node) -> Any:
    # A pickled object may point back at one that holds it, as OmegaConf's nodes do.
    return None if node in loader.recursive_objects else loader.construct_object(node, deep=True)


def _key(key: Any) -> Setting:
    return key if isinstance(key, Setting) else str(key)


def _scalar(loader: Any, node: yaml.Node) -> Any:
    """Build a number or a flag. YAML 1.1 would read the time 12:30 and the date 2024_01_02 too."""
    if isinstance(node, yaml.ScalarNode) and len(node.value) < 100 and ":" not in node.value:
        with contextlib.suppress(ValueError, LookupError):
            if not re.search(r"^0\d|_\d\d?(_|$)", node.value):
                return yaml.SafeLoader.yaml_constructors[node.tag](loader, node)
    return _plain(loader, node)


class _PlainLoader(_SafeLoader):  # type: ignore[misc]
    """The safe loader, with constructors that give only plain data."""


_PlainLoader.yaml_constructors = {None: _plain} | {
    f"tag:yaml.org,2002:{kind}": _scalar for kind in ("null", "bool", "int", "float")
}
_PlainLoader.add_implicit_resolver("tag:yaml.org,2002:float", _FLOAT, list("-+.0123456789"))
