"""The roles that a user gives to a table's columns of labels, or to hyperparameters."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._errors import InputError
from gae_core._logs.doubts import Doubts
from gae_core._logs.grouping import grouped
from gae_core._logs.labels import hyperparameters
from gae_core._logs.labels.labelling import is_stated
from gae_core._logs.labels.logged_settings import all_settings
from gae_core._logs.labels.name_parts import take_seed
from gae_core._logs.log import UNNAMED, Label, Log, Parsed, Series
from gae_core._logs.tables.columns import label, titled
from gae_core._logs.trainings.joining import end_to_end, on_rows
from gae_core._logs.trainings.training import Training
from gae_core._metric_names import match_name
from gae_core._numbers import listed
from gae_core._settings.reading import ReadSettings, Role

_AGENT = re.compile(r"(?i)(agent|player)([_ ]?(id|idx|index))?")
_NUMBERED = re.compile(r"(?i).*=\d+|(agent|player)[_ ]?\d+")


def with_rows_joined(
    files: Sequence[Parsed], settings: ReadSettings, doubts: Doubts
) -> list[Parsed]:
    """Make one log of those that only an ignored column, or one of metrics, tells apart."""
    titles = dict.fromkeys(title for file in files for log in file.logs for title in log.labels)
    stated = {title: role for name, role in settings.roles if (title := match_name(name, titles))}
    roles = {title: role for title, role in stated.items() if role in ("ignore", "metric")}
    unstated = [] if is_stated(settings) else [title for title in titles if title not in stated]
    for title in filter(_AGENT.fullmatch, unstated):
        if _numbers_a_team(title, files):
            roles[title] = "ignore"
            doubts.on_parts["team"] = (
                f'The agents in the column "{title}" were taken for those of one training, and '
                "averaged. If each was trained by itself, give it the role method or seed."
            )
    if not roles:
        return list(files)
    return [dataclasses.replace(file, logs=tuple(_joined(file.logs, roles))) for file in files]


def _numbers_a_team(title: str, files: Sequence[Parsed]) -> bool:
    """Say whether each seed has numbered agents, and their rows take turns."""
    found = [(file, log) for file in files for log in file.logs if title in log.labels]
    texts = {log.labels[title].text for _, log in found}
    if len(texts) < 2 or not all(map(_NUMBERED.fullmatch, texts)):
        return False
    has_seeds = all(log.seed or take_seed(file.path)[1] for file, log in found)
    return has_seeds and all(log.takes_turns for _, log in found)


def _joined(logs: Sequence[Log], roles: Mapping[str, Role]) -> Iterator[Log]:
    def run_of(log: Log) -> tuple[object, ...]:
        rest = _without(log, roles)
        return rest.name, rest.group, rest.task, rest.seed, *rest.labels.items()

    if not any(roles.keys() & log.labels.keys() for log in logs):
        yield from logs
        return
    for same in grouped(logs, run_of).values():
        held = defaultdict(list)
        for log in same:
            told = [log.labels[t].text for t in log.labels if roles.get(t) == "metric"]
            for name, series in log.series.items():
                is_named = not told or not (name == UNNAMED or vocabulary.is_placeholder(name))
                held["/".join(told + [name] * is_named)].append(series)
        rest = _without(same[0], roles)
        # The column stays known, so that its role can be changed again.
        taken = {title: Label("", "") for title in roles}
        yield dataclasses.replace(
            rest,
            series={name: _along_x(parts) for name, parts in held.items()},
            labels={**rest.labels, **taken},
            config={n: value for n, value in rest.config.items() if _is_shared(n, same)},
            stacked=False,
        )


def _is_shared(name: str, logs: Sequence[Log]) -> bool:
    return len({log.config.get(name) for log in logs}) == 1


def _along_x(parts: list[Series]) -> Series:
    """Sort the points of several series by x. Those at one x are averaged later, as any are."""
    if len(parts) == 1:
        return parts[0]
    whole = end_to_end([on_rows(part, part.rows()) for part in parts])
    x = next((axis.values for axis in whole.axes.values()), None)
    return whole if x is None else on_rows(whole, np.argsort(x, kind="stable"))


def _without(log: Log, titles: Collection[str]) -> Log:
    """Take back what some columns said of a log. What stands around a table in JSON stays."""
    kept = {title: each for title, each in log.labels.items() if title not in titles}
    if len(kept) == len(log.labels):
        return log

    def texts(labels: Mapping[str, Label], place: str) -> tuple[str, ...]:
        return tuple(each.text for each in labels.values() if each.place == place)

    def joined(place: str, otherwise: str) -> str:
        is_told = texts(log.labels, place)
        return "/".join(dict.fromkeys(texts(kept, place))) if is_told else otherwise

    own, name = texts(log.labels, "name"), log.name
    start = max((at for at in range(len(name)) if name[at : at + len(own)] == own), default=0)
    return dataclasses.replace(
        log,
        labels=kept,
        name=(*name[:start], *texts(kept, "name"), *name[start + len(own) :]),
        group=joined("group", log.group),
        task=joined("task", log.task),
        seed=joined("seed", log.seed),
    )


def varying_columns(trainings: Iterable[Training]) -> list[str]:
    """Return the columns of labels that tell any runs apart."""
    found = [training.lead.log.labels for training in trainings if training.lead.log.labels]
    titles = dict.fromkeys(title for labels in found for title in labels)
    return [title for title in titles if len({labels.get(title) for labels in found}) > 1]


def offered(trainings: Sequence[Training]) -> list[str]:
    """Return the columns and then the hyperparameters to which a role may be given."""
    settings = hyperparameters.varying(all_settings(trainings))
    return list(dict.fromkeys(varying_columns(trainings) + settings))


def apply_roles(trainings: Sequence[Training], settings: ReadSettings) -> None:
    """Relabel trainings that have their names already, so that an edit stays on its run."""
    if not settings.roles:
        return
    told = [
        {name: label(value) for name, value in config.items()}
        | {title: each.text for source in t.sources for title, each in source.log.labels.items()}
        for t, (config,) in zip(trainings, all_settings(trainings), strict=True)
    ]
    titles = dict.fromkeys(title for cells in told for title in cells)
    columns = {title for t in trainings for source in t.sources for title in source.log.labels}
    roles: dict[str, Role] = {}
    for name, role in settings.roles:
        title = match_name(name, titles)
        if title is None or (role == "metric" and title not in columns):
            raise _unknown(name, role, trainings)
        # A hyperparameter that is ignored leaves seeds.
        roles[title] = "seed" if role == "ignore" and title not in columns else role
    for number, (training, cells) in enumerate(zip(trainings, told, strict=True)):
        own = {title: role for title, role in roles.items() if cells.get(title)}
        _relabel(training, own, cells, number)


def _relabel(
    training: Training, roles: Mapping[str, Role], cells: Mapping[str, str], number: int
) -> None:
    def added(old: str, role: Role) -> str:
        texts = (titled(title, cells[title]) for title in roles if roles[title] == role)
        return "/".join(filter(None, [old, *texts]))

    for source in training.sources:
        log = _without(source.log, roles)
        source.parts = (*source.parts[: len(source.parts) - len(source.log.name)], *log.name)
        source.log = dataclasses.replace(
            log,
            labels=source.log.labels,
            group=added(log.group, "method"),
            task=added(log.task, "task"),
            # The cell's own text could be taken for the name of a variant.
            seed=str(number) if "seed" in roles.values() else log.seed,
        )
    # A config would part the seeds again, or tell the task.
    gone = {title for title, role in roles.items() if role == "seed"}
    gone |= {t for t, role in roles.items() if role == "method" and hyperparameters.is_task_key(t)}
    training.config = {name: value for name, value in training.config.items() if name not in gone}


def _unknown(name: str, role: Role, trainings: Sequence[Training]) -> InputError:
    is_metric = role == "metric"
    choices = varying_columns(trainings) if is_metric else offered(trainings)
    what = "column of labels" if is_metric else "column of labels or hyperparameter"
    advice = f"Choose from {listed(choices, 30)}." if choices else "None tells these runs apart."
    return InputError(f'No {what} is called "{name}". {advice}', "roles")
