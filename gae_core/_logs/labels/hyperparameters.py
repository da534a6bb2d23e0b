"""The settings in runs' configs, and the groups and tasks that they make."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import Protocol, TypeVar

from gae_core import _vocabulary as vocabulary
from gae_core._bookkeeping import is_bookkeeping, may_be_input, without_address
from gae_core._errors import InputError
from gae_core._logs.grouping import grouped
from gae_core._logs.labels import name_parts
from gae_core._logs.labels.stamps import without_stamps
from gae_core._logs.tables.modes import tells_a_mode
from gae_core._numbers import listed
from gae_core._run import Config

_TASK_KEYS = "map_name map env_id env_name scenario_name scenario task_name task key game env"
_LAST_TASK_KEYS = (
    "domain_name domain environment instance layout_name gym_id gym_env envname environment_name"
)
_METHOD_KEYS = "algorithm algorithm_name algo alg method agent agent_name algo_name alg_name"
_NAME_KEY = re.compile(
    r"(^|_)(run|exp|experiment|trial|wandb)?_?(name|title|label|tag|id)$|experiment$"
)
_LAST_COUNT = re.compile(r"([\s_-]+|(?<=run)|(?<=trial)|(?<=exp))\d+(?=\W*$)")
# The last are rllab's wrappers.
_NO_NAME = re.compile(r"(?i)[<{\[]|^none$|\.(Gym|Tf|Normalized)Env$")
_SEED = re.compile("|".join([*vocabulary.SEED, "random_state"]), re.IGNORECASE)
_SIZES = re.compile(r"\d+([-_.]\d+)*")
_MOST_UNSET, _MOST_OVERRIDES = 3, 12


class Configured(Protocol):
    """A training or a run."""

    @property
    def config(self) -> Config: ...


C = TypeVar("C", bound=Configured)

Member = tuple[str, Configured]
"""A run of a group, with its task."""


def _keys_of(name: str) -> list[str]:
    """Return the ends of a nested name: env.id is env_id, and env_args.map_name is map_name."""
    parts = re.sub(r"EnvSpec\([^.]*\)", "env", name).split(".")  # as Spinning Up saves it
    return [vocabulary.key(parts[-1]), vocabulary.key("_".join(parts[-2:]))]


def _place(name: str, keys: str) -> int | None:
    ends = [end for end in _keys_of(name) if end != "key" or "env" in name]
    return min((keys.split().index(end) for end in ends if end in keys.split()), default=None)


def _places(names: Iterable[str], keys: str) -> dict[str, int]:
    return {name: place for name in names if (place := _place(name, keys)) is not None}


def is_task_key(name: str) -> bool:
    """Say whether a setting names the task."""
    return _place(name, _TASK_KEYS) is not None or vocabulary.role(name) == "task"


def _meaning(name: str, value: object) -> object:
    """Reduce a value to what is the same between seeds, as a run's own name is not."""
    if not isinstance(value, str) or vocabulary.ALGORITHM.fullmatch(value):
        return value if value == value else "nan"
    text = without_address(value[:500])
    is_name = bool(_NAME_KEY.match(vocabulary.key(name.rpartition(".")[2])))
    if not (vocabulary.is_tuned(name) and _SIZES.fullmatch(text)):
        by_letter = is_name or not re.fullmatch(r"[sS]\d+", text)
        text = name_parts.take_seed(without_stamps(text), by_letter=by_letter)[0]
    if is_name:
        text = "" if name_parts.is_invented(value) else _LAST_COUNT.sub("", text)
    return text.strip("/_- ")


def _without_seed(name: str, config: Config) -> object:
    """Reduce a text such as ppo_3 to ppo, where the config's seed is 3."""
    value = config.get(name)
    if not isinstance(value, str) or "seed" not in config or vocabulary.is_tuned(name):
        return value
    seed = re.escape(str(config["seed"]))
    return re.sub(rf"(?<![^_/ -]){seed}(?![\d.])", "", without_stamps(value[:500]))


def varying(trainings: Sequence[Configured]) -> list[str]:
    """Return the settings that differ between runs, other than seeds, times and paths."""
    configs = [training.config for training in trainings if _has_settings(training)]
    values, counts = defaultdict(set), defaultdict[str, int](int)
    for config in configs if len(configs) > 1 else ():
        for name, value in config.items():
            values[name].add(value)
            counts[name] += 1
    differing, unset = [], []
    # A config that lists every setting lacks a switch only where the code had none yet.
    fewest = min(map(len, configs), default=0)
    is_complete = fewest > _MOST_OVERRIDES
    for name, found in values.items():
        if len(found) == 1 and counts[name] == len(configs):
            continue
        if any(is_bookkeeping(name, value) for value in found):
            continue
        if len({_meaning(name, value) for value in found}) > 1:
            if len({_without_seed(name, config) for config in configs}) == 1:
                continue
            differing.append(name)
        elif counts[name] < len(configs):
            is_mode = all(tells_a_mode(name, value) for value in found)
            if not (is_mode or (is_complete and found == {False})):
                unset.append(name)
    # Many settings that only some runs have come from a file that the others lack.
    return sorted(differing + (unset if len(unset) <= max(_MOST_UNSET, fewest // 5) else []))


def by_settings(trainings: Sequence[C]) -> dict[str, list[C]]:
    """Group runs by the values of the settings that differ between them."""
    names = varying(trainings)
    return grouped(trainings, lambda training: describe(training, names))


def varying_inputs(trainings: Sequence[Configured]) -> list[str]:
    """Return the dates, and the paths that differ in more than their folder, seed or count."""

    def given(name: str, config: Config) -> object:
        if not isinstance(text := config[name], str):
            return text is True and "load" in name
        if "date" in vocabulary.words(name):
            return "" if ":" in text else text
        end = re.sub(r"\.[a-z]\w{0,10}$", "", PureWindowsPath(text[-500:]).name)
        parts = re.split(r"[-_]", str(_meaning("name", end)))
        return tuple(p for p in parts if p != str(config.get("seed")) and not end.isdecimal())

    names = filter(may_be_input, trainings[0].config)
    return [n for n in names if len({given(n, t.config) for t in trainings if n in t.config}) > 1]


def varying_lengths(trainings: Sequence[Configured]) -> list[str]:
    """Return the settings that may say how long a training is, if those alone part any runs."""
    names = varying(trainings)
    lengths = [n for n in names if any(_is_length(n, t.config.get(n)) for t in trainings)]
    others = [name for name in names if name not in lengths]
    kinds = [len({describe(t, told) for t in trainings}) for told in (names, others) if lengths]
    return lengths if len(set(kinds)) > 1 else []


def _is_length(name: str, value: object) -> bool:
    """A small num_steps or max_steps is that of a rollout or an episode."""
    is_short = re.search(r"(num|max)_steps$", name) and isinstance(value, int) and value <= 10_000
    return bool(value and vocabulary.budget_unit(name) and not is_short)


def varying_results(trainings: Sequence[Configured]) -> list[str]:
    """Return the numbers of unknown names that, as results do, differ in each of several seeds."""
    if len(trainings) < 3 or len(set(map(seeds_of, trainings))) < 2:
        return []
    values = {name: {t.config.get(name) for t in trainings} for name in varying(trainings)}
    return [
        name
        for name, found in values.items()
        if len(found) == len(trainings) and not vocabulary.is_tuned(name)
        if all(isinstance(value, int | float) for value in found)
    ]


def seeds_of(training: Configured) -> tuple[object, ...]:
    """Return the seeds in a config."""
    return tuple(value for name, value in training.config.items() if _SEED.search(name))


def has_full_config(training: Configured) -> bool:
    """Say whether a config holds more than a run's labels."""
    return len(training.config) > 3


def _has_settings(training: Configured) -> bool:
    return has_full_config(training) or not all(map(is_task_key, training.config))


def has_own_settings(trainings: Sequence[Configured]) -> bool:
    """Say whether the runs have configs that show what is the same, and that their seeds differ."""
    seeds = set(map(seeds_of, trainings))
    return all(len(training.config) > 1 for training in trainings) and len(seeds) == len(trainings)


def differ_only_in_seed(trainings: Sequence[Configured]) -> bool:
    """Say whether configs that are full, or name the method, show the runs to be its seeds."""
    is_told = has_full_config(trainings[0]) or any(map(is_method_key, trainings[0].config))
    return is_told and has_own_settings(trainings) and not varying(trainings)


def _texts(trainings: Sequence[Configured], keys: str) -> list[str]:
    """Return the text under the best of these keys, and under others that tell more runs apart."""
    found = {name for t in trainings for name, value in t.config.items() if isinstance(value, str)}
    places = _places(found, keys)
    # Where objects were saved with the settings, the way to a key differs in every run.
    ends = {name: _keys_of(name)[1] if " at 0x" in name else name for name in places}
    configs = [{ends[n]: v for n, v in t.config.items() if n in ends} for t in trainings]
    texts = [""] * len(trainings)
    for name in dict.fromkeys(
        ends[n] for n in sorted(places, key=lambda n: (places[n], len(n), n))
    ):
        values = [str(config.get(name, ""))[:200] for config in configs]
        values = ["" if _NO_NAME.search(value) else value for value in values]
        longer = [
            "/".join(filter(None, dict.fromkeys(pair))) for pair in zip(values, texts, strict=True)
        ]
        if not any(texts) or len(set(longer) - {""}) > len(set(texts) - {""}):
            filled = [text or value for text, value in zip(texts, values, strict=True)]
            enough = (each for each in (filled, values) if len(set(each)) == len(set(longer)))
            texts = next((each for each in enough if all(each)), longer)
    return texts


def configured_tasks(trainings: Sequence[Configured]) -> list[str]:
    """Return the task in each run's config."""
    tasks = _texts(trainings, f"{_TASK_KEYS} {_LAST_TASK_KEYS}")
    datasets = [] if any(tasks) else _texts(trainings, "dataset dataset_name dataset_id")
    # In offline RL, the data's name is the task's, as in hopper-medium-v2.
    is_task = datasets and all(name_parts.take_task(name)[1] == name for name in set(datasets))
    return datasets if is_task else tasks


def configured_methods(trainings: Sequence[Configured]) -> list[str]:
    """Return the algorithm in each run's config."""
    return _texts(trainings, _METHOD_KEYS)


def method_keys(trainings: Sequence[Configured]) -> list[str]:
    """Return the settings that name the algorithm, the best first."""
    places = _places({name for training in trainings for name in training.config}, _METHOD_KEYS)
    return sorted(places, key=lambda name: (places[name], name))


def differences(
    trainings: Sequence[Configured], groups: Sequence[str], tasks: Sequence[str]
) -> dict[str, list[str]]:
    """Return, for each group, the fewest settings that tell its runs on one task apart."""
    cells = defaultdict(list)
    for training, group, task in zip(trainings, groups, tasks, strict=True):
        cells[group, task].append(training)
    names, members = defaultdict[str, set[str]](set), defaultdict[str, list[Member]](list)
    for (group, task), runs in cells.items():
        names[group].update(name for name in varying(runs) if not (task and is_task_key(name)))
        members[group] += [(task, training) for training in runs]
    return {group: _fewest(found, members[group]) for group, found in names.items() if found}


def _fewest(names: set[str], members: list[Member]) -> list[str]:
    has_tasks = len(dict(members)) > 1

    def rank(name: str) -> tuple[object, ...]:
        count = len(found := {training.config.get(name) for _, training in members})
        is_network = any("\n" in str(value) for value in found)  # as PyTorch prints one
        # Across tasks, a setting with many values was tuned for each, and makes no method.
        is_tuned, shared = vocabulary.is_tuned(name), count * has_tasks
        return is_network, not is_method_key(name), shared, not is_tuned, count, len(name), name

    kept, classes = [], [hash(task) for task, _ in members]
    for name in sorted(names, key=rank):
        values = (_meaning(name, training.config.get(name)) for _, training in members)
        finer = list(map(hash, zip(classes, map(repr, values), strict=True)))
        if len(set(finer)) > len(set(classes)) or (len(names) <= 3 and vocabulary.is_tuned(name)):
            kept.append(name)
            classes = finer
    for name in list(kept) if has_tasks and len(kept) > 1 else ():
        others = [other for other in kept if other != name]
        (groups, cells), (fewer, still) = _counts(kept, members), _counts(others, members)
        kept = others if still == cells and fewer < groups else kept
    return sorted(kept, key=lambda name: (not is_method_key(name), name))


def _counts(names: list[str], members: list[Member]) -> tuple[int, int]:
    """Count the groups that these settings make, and their pairings with tasks."""
    cells = {(describe(training, names), task) for task, training in members}
    return len(dict(cells)), len(cells)


def is_method_key(name: str) -> bool:
    """Say whether a setting names the method."""
    return vocabulary.role(name) == "group" or _place(name, _METHOD_KEYS) is not None


def describe(training: Configured, names: Sequence[str]) -> str:
    """Write a run's values of some settings as the name of a group."""
    shown, ends = [], [re.split(r"[./]", name)[-1] for name in names]
    for name, end in zip(names, ends, strict=True):
        value = training.config.get(name, "unset")
        text = f"{value:.12g}" if isinstance(value, float) else str(_meaning(name, value) or value)
        is_name = is_method_key(name) and isinstance(value, str) and name in training.config
        shown.append(text if is_name else f"{end if ends.count(end) == 1 else name}={text}")
    return ", ".join(shown)


def require(wanted: str, trainings: Sequence[Configured]) -> list[str]:
    """Return the settings that a user means. The end of a nested name is enough, or its start."""
    names = sorted({name for training in trainings for name in training.config}, key=len)
    offered = varying(trainings)
    names.sort(key=lambda name: name not in offered)
    found = []
    for text in [wanted] if wanted in names else filter(None, map(str.strip, wanted.split(","))):
        ways = (str, vocabulary.key, lambda name: vocabulary.key(re.split(r"[./]", name)[-1]))
        fitting = (name for reduce in ways for name in names if reduce(name) == reduce(text))
        section = [name for name in offered or names if name.startswith(f"{text}.")]
        if not (meant := list(itertools.islice(fitting, 1)) or section):
            advice = f"Choose from {listed(offered, 30)}."
            if not offered:
                advice = "None varies here: put each run's config, in JSON or YAML, beside its log."
            raise InputError(f'No run has the hyperparameter "{text}". {advice}', "group_by")
        found += meant
    return found
