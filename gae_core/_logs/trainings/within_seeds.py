"""Tables whose columns would be runs, but lie within one seed."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gae_core import _vocabulary as vocabulary
from gae_core._logs.log import Log, Parsed
from gae_core._logs.paths import folder_of, name_of, without_suffix
from gae_core._logs.tables.bare import as_one_run, as_their_mean

_ONE_SEED = re.compile(r"(?i)(?<![a-z])seed[-_= ]?\d+[^/]*(/[^/]*)?$|(^|/)agents?_rew[^/]*$")
_TASK_AND_SEED = re.compile(r"(?<=-v\d)_\d\.npy$")
ONE_RUN = re.compile(r"(?i)(?<![a-z])(run|trial)[-_= ]?\d+[^/]*(/[^/]*)?$")
_EVALUATED = re.compile(r"(?i)(eval|test|valid)[a-z]*_(rew|ret|score)[a-z]*\.")
_FEW_SEEDS = 10


def within_their_seeds(files: Sequence[Parsed]) -> Iterator[Parsed]:
    """The rows of an array named for one seed or for agents are agents or episodes, and no runs."""
    guesses = [(file, log.columns) for file in files for log in file.logs if log.columns]
    if not guesses:
        yield from files
        return
    # A folder such as run_1 may also hold the seeds of a first experiment.
    many = [(name_of(file.path), of) for file, of in guesses if len(of.runs) > _FEW_SEEDS]
    odd = {name for name, of in many if not of.is_sure or _EVALUATED.match(name)}
    curves = (f for f in files if f.logs and vocabulary.best_reward(f.logs[0].series))
    trained = {without_suffix(file.path) for file in curves if not file.logs[0].columns}
    seeds = Counter(_TASK_AND_SEED.sub("", file.path) for file in files)
    seeded = {_run_named(path) for path in trained} - {""}
    own_seeds = _with_own_seeds(files)
    for file in files:
        if _is_of_a_run(file, seeded):
            logs = (dataclasses.replace(log, columns=None) for log in file.logs)
            yield dataclasses.replace(file, logs=tuple(logs))
            continue
        if file.path in own_seeds:
            yield dataclasses.replace(file, logs=tuple(map(_with_one_reward, file.logs)))
            continue
        is_one = any(log.columns for log in file.logs) and (
            _ONE_SEED.search(file.path)
            or seeds[_TASK_AND_SEED.sub("", file.path)] > 1
            or re.sub(r"(eval|test)\.\w+$", "train", file.path) in trained
            or (name_of(file.path) in odd and ONE_RUN.search(file.path))
        )
        yield dataclasses.replace(file, logs=tuple(map(as_one_run, file.logs))) if is_one else file


def _run_named(path: str) -> str:
    """Return a path up to the seed in its file's name."""
    found = re.match(r"(?i).*(?<![a-z])(seed|run|trial)[-_= ]?\d+(?=[^/]*$)", path)
    return found[0] if found else ""


def _is_of_a_run(file: Parsed, seeded: set[str]) -> bool:
    """Tell the other measures in ppo_seed1_power.csv, beside the reward in ppo_seed1.csv."""
    guesses = [log.columns for log in file.logs]
    if not (all(guesses) and _run_named(file.path) in seeded):
        return False
    titles = (title for guess in guesses if guess for title in guess.runs)
    return not any(map(_may_be_run, titles))


def _may_be_run(title: str) -> bool:
    is_bare = re.fullmatch(r"(row|column) \d+", title)
    return bool(is_bare or vocabulary.reward_rank(title) or vocabulary.names_a_run(title))


def _with_own_seeds(files: Sequence[Parsed]) -> set[str]:
    """Return the tables with reward_1, reward_2, …, if each has a config with another seed."""
    seeds = {folder_of(file.path): file.config["seed"] for file in files if "seed" in file.config}
    guesses = ((file, file.logs[0].columns) for file in files if len(file.logs) == 1)
    tables = [
        file.path
        for file, guess in guesses
        if guess and vocabulary.is_reward(guess.reward) and folder_of(file.path) in seeds
        if not any(map(vocabulary.names_a_run, guess.runs))
    ]
    return set(tables) if len({seeds[folder_of(path)] for path in tables}) > 1 else set()


def _with_one_reward(log: Log) -> Log:
    """Its numbered rewards are of agents or test cases, and may have their mean beside them."""
    runs = log.columns.runs if log.columns else ()
    has_mean = vocabulary.best_reward(name for name in log.series if name not in runs)
    return dataclasses.replace(log, columns=None) if has_mean else as_their_mean(log)
