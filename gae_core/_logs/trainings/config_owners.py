"""Which trainings a config file describes."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import unfolded
from gae_core._logs.grouping import grouped
from gae_core._logs.labels.hyperparameters import is_task_key
from gae_core._logs.log import Parsed
from gae_core._logs.paths import folder_of, stem_of
from gae_core._logs.trainings.file_names import take_apart
from gae_core._logs.trainings.run_tables import apply_run_tables
from gae_core._logs.trainings.training import Parts, Source, Training
from gae_core._run import Config

_FARTHEST = 2
_OF_A_SUMMARY = re.compile(r"(?i)(^|[_ .-])(summary|metadata|manifest)$")


def apply_configs(trainings: Sequence[Training], files: Sequence[Parsed]) -> dict[str, Config]:
    """Give each training its config, in which the nearest file wins.

    Returns:
        By folder, the configs that lie beside trainings' folders and have no log of their own.
    """
    configs: defaultdict[Parts, dict[str, bool | int | float | str]] = defaultdict(dict)
    folders = {}
    found = [file for file in files if file.config]
    found = [file for file in found if not file.is_last_resort] or found
    # Of two files in one folder, the first by name wins: Hydra's config before its overrides.
    for file in sorted(found, key=lambda f: f.path, reverse=True):
        configs[key := _key(file)] |= file.config
        folders[key] = folder_of(file.path) if file.folder is None else file.folder
    below, places = defaultdict(list), {}
    for training in trainings if configs else ():
        places[training] = dict.fromkeys(_words(source.place) for source in training.sources[::-1])
        for key in {place[:n] for place in places[training] for n in range(len(place) + 1)}:
            below[key].append(training)
    inner, unlogged = defaultdict[Training, dict[Parts, Config]](dict), dict[str, Config]()
    elsewhere = []

    @functools.cache
    def runs(key: Parts) -> list[Training]:
        return [each for each in below[key] if each.lead.reward is not None] or below[key]

    for key, config in configs.items():
        if key in below:
            continue
        # As in run/params/agent.yaml, a config may lie in a folder of the run's.
        owners = next((runs(key[:-n]) for n in range(1, _FARTHEST + 1) if key[:-n] in below), [])
        if len(owners) == 1 and not _is_sibling(key, config, places[owners[0]], configs):
            inner[owners[0]][key] = config
        elif any(_is_sibling(key, config, places[owner], configs) for owner in owners[:20]):
            unlogged[folders[key]] = config
        else:
            elsewhere.append(key)
    for key, training in _namesakes(elsewhere, places):
        inner[training][key] = configs[key]
    apply_run_tables(trainings)
    # A printout tells more than a file that several runs share, if none of them lacks one.
    defaults = {
        key for key in configs if len(below.get(key, ())) > 1 and all(map(_prints, below[key]))
    }
    for training in trainings:
        keys = (place[:n] for place in places.get(training, ()) for n in range(len(place) + 1))
        outer = {
            key: configs[key] for key in sorted(dict.fromkeys(keys), key=len) if key in configs
        }
        shared = [config for key, config in outer.items() if key in defaults]
        own = [config for key, config in outer.items() if key not in defaults]
        training.config = _layered(shared, [*own, _side_by_side(inner[training])], training.sources)
    return unlogged


def _namesakes(
    keys: list[Parts], places: Mapping[Training, Iterable[Parts]]
) -> Iterator[tuple[Parts, Training]]:
    """Pair checkpoints/run_1/args.json with logs/ppo_run_1, by the words in which each varies."""
    if len(keys) < 2 or len(places) < 2:
        return
    paths = {training: " ".join(list(own)[-1]).split() for training, own in places.items()}
    named = {key: " ".join(key).split() for key in keys}
    everywhere = [set.intersection(*map(set, each.values())) for each in (paths, named)]
    common = set.union(*everywhere)
    runs = grouped(paths, lambda t: tuple(word for word in paths[t] if word not in common))
    for key, words in named.items():
        owners = runs.get(tuple(word for word in words if word not in common), [])
        # A count alone is no name: tasks/1.yaml is not that of seed_1.
        shared = set(key[-1].split()).intersection(*(paths[owner] for owner in owners))
        if len(owners) == 1 and any(len(word) > 5 or not word.isdecimal() for word in shared):
            yield key, owners[0]


def _side_by_side(configs: Mapping[Parts, Config]) -> Config:
    """Name the lr of actor.yaml and of critic.yaml by their files. Two tasks tell none."""
    last = {name: value for config in configs.values() for name, value in config.items()}
    entries = [(key[-1], *pair) for key, config in configs.items() for pair in config.items()]
    disputed = {name for _, name, value in entries if value != last[name]}
    return {
        f"{file}.{name}" if name in disputed else name: value
        for file, name, value in entries
        if not (name in disputed and is_task_key(name))
    }


def _prints(training: Training) -> bool:
    printed = (source.log.config for source in training.sources if source.file.is_rounded)
    return any(vocabulary.is_tuned(name) for config in printed for name in config)


def _layered(defaults: Sequence[Config], files: list[Config], sources: Sequence[Source]) -> Config:
    """Let logs win over files. A printout only repeats the hyperparameters that another has."""
    exact = [*files, *(each.log.config for each in sources if not each.file.is_rounded)]
    is_known = any(vocabulary.is_tuned(name) for layer in exact for name in layer)
    config = {name: value for layer in [*defaults, *files] for name, value in layer.items()}
    for source in reversed(sources):
        is_echo, own = is_known and source.file.is_rounded, source.log.config.items()
        config |= {n: value for n, value in own if not (is_echo and vocabulary.is_tuned(n))}
    return unfolded(config)


def _key(file: Parsed) -> Parts:
    if file.folder is not None:
        return _words(file.folder.split("/"))
    return _words([*folder_of(file.path).split("/"), _OF_A_SUMMARY.sub("", stem_of(file.path))])


def _words(parts: Sequence[str]) -> Parts:
    """Keep the words that tell a run, so that ppo_config describes ppo_rewards."""
    rests = (take_apart(part).rest.split() for part in parts)
    kept = (" ".join(w for w in rest if w not in vocabulary.CONFIG_WORDS) for rest in rests)
    return tuple(filter(None, kept))


def _is_sibling(
    key: Parts, config: Config, places: dict[Parts, None], configs: Mapping[Parts, Config]
) -> bool:
    """Say whether a config is like the one that a training has of its own, at the same depth."""
    others = (configs.get(place[: len(key)], {}) for place in places if len(place) >= len(key))
    return any(2 * len(config.keys() & other.keys()) > len(config) for other in others)
