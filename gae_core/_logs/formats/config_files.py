"""Hyperparameters in YAML or JSON, as Hydra, Lightning, W&B, rl-zoo and people write them."""

import csv
import json
import re
from typing import Any

from gae_core import _vocabulary as vocabulary
from gae_core._decoding import spelling
from gae_core._decoding.configs import flattened, read_yaml, typed
from gae_core._decoding.encoding import as_text
from gae_core._errors import InputError
from gae_core._logs.formats.format import Format, Opened
from gae_core._logs.log import Parsed
from gae_core._logs.paths import folder_of, name_of, stem_of
from gae_core._run import Config

_LARGEST, _SMALL = 2_000_000, 20_000
_STATED = re.compile(  # up to a mark or the next name
    r"""(?<![\w.])([A-Za-z][\w.]*) ?[:=] *["']?([^\s,;|"']+(?: (?![\w.]+ ?[:=])[^\s,;|"']+)*)"""
)
_REMARK = re.compile(r'"?(#|[A-Za-z][\w. ]*[:=])')
_DECIMAL_COMMA = re.compile(r"(?<=(?<![\w.,])\d),(?=\d+([eE][-+]?\d+)?[;\s]*$)")  # not in 64,64
_TABLE = re.compile(r"(?i)(.*[_-])?(config|hparams|hyperparam(eter)?s|args)\.csv|params\.csv")
_SETTING = re.compile(r"""(?:^|[(,])\s*["']?([\w.]+)["']? ?[:=] *["']?([^,\n)"']+)""", re.M)


def _parse(file: Opened) -> Parsed | None:
    path, data, _ = file
    is_named = not vocabulary.CONFIG_WORDS.isdisjoint(vocabulary.words(stem_of(path)))
    is_yaml = path.lower().endswith((".yaml", ".yml"))
    if is_yaml and len(data) > _LARGEST:
        return Parsed(path, is_side_file=True)
    if is_yaml:
        tree = read_yaml(data, path)
    elif is_named and path.lower().endswith(".json") and len(data) <= _LARGEST:
        try:
            tree = json.loads(as_text(data))
        except (ValueError, RecursionError):
            raise InputError(f"{path} is not valid JSON, so its settings were not read.") from None
        if not isinstance(tree, dict) or _has_curve(tree):
            return None
    elif path.lower().endswith((".ini", ".cfg")):
        is_of_a_test = vocabulary.names_an_evaluation(stem_of(path))
        tree = None if is_of_a_test else _settings(as_text(data[:100_000]))
    elif re.fullmatch(r"\w+\.txt", name_of(path)) and stem_of(path) in vocabulary.CONFIG_WORDS:
        tree = _settings(as_text(data[:100_000]))
    elif _TABLE.fullmatch(name_of(path)) and len(data) < _SMALL:
        if not (tree := _cells(as_text(data))):
            return None
    else:
        return None
    if name_of(folder_of(path)) == ".hydra":
        return Parsed(path, folder=folder_of(folder_of(path)), config=_hydra(tree))
    return Parsed(path, config=flattened(tree), is_side_file=not isinstance(tree, dict))


def printed_arguments(data: bytes) -> Config:
    """Return the arguments that a script printed as it started.

    >>> printed_arguments(b"Starting\\nNamespace(env='Ant-v4', lr=0.001)")
    {'env': 'Ant-v4', 'lr': 0.001}
    """
    found = re.search(rb"Namespace(\([^\r\n]*)", data[:20_000])
    return _settings(as_text(found[1])) if found else {}


def stated_above(data: bytes) -> Config:
    """Return what the lines above a table's header say.

    >>> stated_above(b"# lr: 0.1\\n# env = Ant-v4\\nstep,reward\\n1,5")
    {'lr': 0.1, 'env': 'Ant-v4'}
    """
    remarks = []
    for line in (_DECIMAL_COMMA.sub(".", line) for line in as_text(data[:5000]).splitlines()):
        first, *others = filled_cells(line) or [""]
        is_remark = _REMARK.match(line)
        is_pair = len(others) == 1 and first.isidentifier() and not vocabulary.best_reward(others)
        if is_pair and (is_remark or spelling.is_number(others[0])):
            line = f"{first}: {others[0]}"
        elif not is_remark and (others or first.lstrip("-+.")[:1].isdigit()):
            break
        remarks.append(line)
    return {name: typed(value) for name, value in _STATED.findall("\n".join(remarks))}


def filled_cells(line: str) -> list[str]:
    """Split a line above a table, whose separator is not known yet.

    >>> filled_cells('"# lr"; 0.1;')
    ['lr', '0.1']
    """
    return [cell for text in re.split("[,;\t]", line) if (cell := text.strip(' \xa0"#'))]


def _settings(text: str) -> Config:
    return {name: typed(value.strip()) for name, value in _SETTING.findall(text)}


def _cells(text: str) -> Config:
    """Return the settings in one row below their names, or in a column beside them."""
    lines = [line for line in text.replace("\0", "").splitlines() if re.search(r"\w", line)]
    separator = next((s for s in "\t;|" if all(s in line for line in lines[-2:])), ",")
    cells = csv.reader(lines, delimiter=separator)
    rows = [[_DECIMAL_COMMA.sub(".", cell.strip()) for cell in row] for row in cells]
    rows = [row for row in rows if sum(map(bool, row)) > 1] or rows  # without a title
    if len(rows) == 2 and all(isinstance(typed(cell), str) for cell in rows[0]):
        pairs = list(zip(*rows, strict=False))
    elif all(len(row) >= 2 and not any(row[2:]) for row in rows):
        pairs = [tuple(row[:2]) for row in rows]
    else:
        return {}
    config = {name: typed(value) for name, value in pairs if name}
    is_result = any(vocabulary.is_reward(cell) for row in rows[:1] for cell in row)
    return config if any(map(vocabulary.is_tuned, config)) and not is_result else {}


def _has_curve(tree: dict[str, Any]) -> bool:
    return any(
        isinstance(value, list) and len(value) > 4 and vocabulary.reward_rank(name)
        for name, value in tree.items()
    )


def _hydra(tree: Any) -> Config:
    """Read config.yaml, or the list of overrides, which alone names a choice such as algo=ppo."""
    if not isinstance(tree, list):
        return flattened(tree)
    pairs = (str(override).lstrip("+").partition("=") for override in tree)
    return {name: typed(value) for name, _, value in pairs if value and "hydra" not in name}


FORMAT = Format(_parse, r"(^|/)(\.hydra/hydra|multirun|optimization_results)\.yaml$")
