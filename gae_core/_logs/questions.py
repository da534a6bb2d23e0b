"""A reading's doubts as questions: what each part of the paths is, and what each column is."""

import dataclasses
import glob
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import get_args

import numpy as np

from gae_core import _vocabulary as vocabulary
from gae_core._errors import InputError
from gae_core._logs.doubts import Doubts
from gae_core._logs.labels.guessing import Labels
from gae_core._logs.log import UNNAMED, Label
from gae_core._logs.trainings.roles import varying_columns
from gae_core._logs.trainings.training import Training
from gae_core._metric_names import match_name
from gae_core._numbers import Floats, listed
from gae_core._question import Answer, Item, Question
from gae_core._run import Run, Runs
from gae_core._settings.reading import ReadSettings, Role

_FIELDS = {"method": "{group}", "task": "{task}", "seed": "{seed}", "metric": "{metric}"}
_CONFIRM = "That is right"
_PASSES = {
    "seeds": "Each pass is a seed",
    "last": "Only the last pass counts",
    "joined": "The passes are one training",
}
_MOST_CONFIRMED = 2000
_MOST_METRICS = 3
_MOST_ITEMS = 10
_MOST_SUSPECTS = 100
_SKETCH_POINTS = 40


def questions(
    labels: Mapping[Training, Labels],
    run: Run,
    axis: str,
    settings: ReadSettings,
    doubts: Doubts,
    root: str,
) -> tuple[Question, ...]:
    """Ask on each topic that is in doubt, or that an answer may have settled."""
    asked = []
    if doubts.on_parts or settings.pattern or settings.roles:
        asked.append(_with_label_columns(_on_parts(labels, doubts), labels, settings))
    if doubts.on_columns or doubts.table or settings.metric or settings.columns_are:
        asked.append(_on_columns(run, axis, doubts))
    if doubts.on_files:
        asked.append(_on_files(labels, settings, doubts, root))
    return tuple(asked)


def read_for_asking(read: Callable[[ReadSettings], Runs], settings: ReadSettings) -> Runs:
    """Read runs, and offer to confirm the reading only with settings that give the same runs."""
    runs = read(settings)

    def confirms(answer: Answer, topic: str) -> bool:
        answered = dataclasses.replace(settings, **answer)  # type: ignore[arg-type]
        try:
            again = read(answered)
        except InputError:
            return False
        is_settled = not any(q.doubts for q in again._questions if q.topic == topic)
        return is_settled and _cells(again) == _cells(runs)

    def checked(question: Question) -> Question:
        replies = dict(question.replies)
        is_asked = question.doubts and len(runs) <= _MOST_CONFIRMED
        if _CONFIRM in replies and not (is_asked and confirms(replies[_CONFIRM], question.topic)):
            del replies[_CONFIRM]
        return question._replace(replies=replies)

    runs._questions = tuple(map(checked, runs._questions))
    return runs


def _cells(runs: Runs) -> list[tuple[int, int, int]]:
    """Tell each run by its values, and its group and task by the first run that has them."""
    groups: dict[str, int] = {}
    tasks: dict[str, int] = {}
    return [
        (hash(run.y.tobytes()), groups.setdefault(run.group, i), tasks.setdefault(run.task, i))
        for i, run in enumerate(runs)
    ]


def _on_files(
    labels: Mapping[Training, Labels], settings: ReadSettings, doubts: Doubts, root: str
) -> Question:
    replies: dict[str, Answer] = {}
    # A file that also holds a run which is not in doubt stays.
    others = {s.file.path for t in labels.keys() - set(doubts.suspects) for s in t.sources}
    files = ([source.file.path for source in training.sources] for training in doubts.suspects)
    whole = [path for own in files if others.isdisjoint(own) for path in own]
    paths = [path.removeprefix(f"{root}/") for path in dict.fromkeys(whole)]
    if 0 < len(paths) <= _MOST_SUSPECTS and others:
        # A stray monitor.csv at the top must not take every run's with it.
        tops = ("/" * any(other.endswith(f"/{path}") for other in others) + path for path in paths)
        globs = (*settings.exclude, *map(glob.escape, tops))
        replies[f"Leave out {listed(paths, 2)}"] = {"exclude": globs}
    for metric in list(dict.fromkeys(doubts.metrics))[:_MOST_METRICS]:
        replies[f'Read only "{metric}"'] = {"metric": metric}
    if doubts.on_files.keys() & {"restarted", "long_false_starts", "written_over", "launches"}:
        replies |= {words: {"restarts": value} for value, words in _PASSES.items()}
    if "scores" in doubts.on_files:
        replies["Each list is a curve"] = {"columns_are": "runs"}
    if "monitors_in_sequence" in doubts.on_files:
        replies["Each monitor file is a seed"] = {"monitors": "seeds"}
    return Question("files", tuple(doubts.on_files.values()), (), replies)


def _on_parts(labels: Mapping[Training, Labels], doubts: Doubts) -> Question:
    depths = Counter(len(training.parts) for training in labels)
    trainings = [t for t in labels if len(t.parts) == depths.most_common(1)[0][0]]
    is_named = not any(UNNAMED in source.log.series for t in trainings for source in t.sources)
    # The pattern is these pieces: fixed text, or the values of a part that varies.
    pieces: list[str | tuple[str, ...]] = []
    for level in zip(*(training.parts for training in trainings), strict=True):
        pieces += ["/", *_pieces(level, is_literal=len(depths) > 1)]
    while len(depths) == 1 and pieces[:2] == ["/", "*"] and pieces[2:3] == ["/"]:
        del pieces[:2]
    roles = {
        at: _role(piece, [labels[training] for training in trainings], trainings)
        for at, piece in enumerate(pieces)
        if isinstance(piece, tuple)
    }

    groups = {labels[t].group for t in trainings if not t.group and not t.config}
    if len(groups) > 1 and "method" not in roles.values():  # One part holds a method and more.
        roles |= dict.fromkeys([at for at in roles if roles[at] != "task"][:1], "method")

    def answer(changes: Mapping[int, str]) -> Answer:
        chosen = {**roles, **changes}
        if "method" not in chosen.values() and "task" in changes.values():  # The two swap.
            chosen |= {at: "method" for at in roles if roles[at] == "task" and at not in changes}
        # What is ignored is pooled, as a seed is.
        ignored = "*" if "seed" in chosen.values() and "task" not in roles.values() else "{seed}"
        texts = (
            _FIELDS.get(chosen[at], ignored) if at in roles else p for at, p in enumerate(pieces)
        )
        levels = "".join(map(str, texts)).strip("/").split("/")
        # A pattern has two seeds to a level at most.
        kept = (level.replace("{seed}", "*", max(level.count("{seed}") - 2, 0)) for level in levels)
        return {"pattern": "/".join(kept)}

    offered = [role for role in [*_FIELDS, "ignore"] if role != "metric" or not is_named]
    items = [
        Item(
            f"Part {number}",
            tuple(dict.fromkeys(pieces[at])),
            (),
            role,
            {other: answer({at: other}) for other in offered},
        )
        for number, (at, role) in enumerate(roles.items(), start=1)
    ]
    can_confirm = bool(roles) and len(depths) == 1 and not any(t.config for t in trainings)
    replies = {_CONFIRM: answer({})} if can_confirm else {}
    if doubts.group_by:
        replies[f"Group by {doubts.group_by}"] = {"group_by": doubts.group_by}
    return Question("parts", tuple(doubts.on_parts.values()), tuple(items), replies)


def _with_label_columns(
    question: Question, labels: Mapping[Training, Labels], settings: ReadSettings
) -> Question:
    """Ask about a table's columns of labels too. A part that only repeats one gives way to it."""
    trainings = list(labels)
    places = {title: cell.place for t in trainings for title, cell in t.lead.log.labels.items()}
    stated: dict[str, str] = {title: "ignore" for title in places if not places[title]}
    stated |= {match_name(name, places) or name: role for name, role in settings.roles}
    # One that went into the names is a part of the paths that a pattern fits.
    varying = {t for t in varying_columns(trainings) if places[t] != "name" or not settings.pattern}
    items = []
    for title in [title for title in places if title in stated or title in varying][:_MOST_ITEMS]:
        texts = [t.lead.log.labels.get(title, Label("", "")).text for t in trainings]
        # Unlike a part of a name, a column that is ignored joins its runs.
        guess = _role(texts, list(labels.values()), trainings).replace("ignore", "seed")
        role = stated.get(title) or {"group": "method", "task": "task"}.get(places[title], guess)
        answers = {to: {"roles": tuple({**stated, title: to}.items())} for to in get_args(Role)}
        examples = tuple(filter(None, dict.fromkeys(texts)))
        items.append(Item(title, examples, (), role, answers, is_column=True))
    # A pattern or a grouping would undo a role that was only guessed.
    kept = {"roles": tuple(stated.items())} if stated else {}
    told = [{piece for e in item.examples for piece in [e, *re.split("[_-]", e)]} for item in items]
    parts = [
        part._replace(answers={role: {**answer, **kept} for role, answer in part.answers.items()})
        for part in question.items
        if not any(texts.issuperset(part.examples) for texts in told)
    ]
    replies: dict[str, Answer] = {words: {**a, **kept} for words, a in question.replies.items()}
    if items and not settings.pattern and (not parts or "method" in (i.role for i in items)):
        replies[_CONFIRM] = {"roles": tuple(({i.title: i.role for i in items} | stated).items())}
    return question._replace(items=(*parts, *items), replies=replies)


def _pieces(values: Sequence[str], *, is_literal: bool) -> list[str | tuple[str, ...]]:
    """Split a level of the paths where several things vary in it, as in ppo_hopper_1."""
    if len(set(values)) == 1:
        return [values[0] if is_literal and not re.search(r"[{}*\\]", values[0]) else "*"]
    for separator in ("__", "_", "-"):
        rows = [value.split(separator) for value in values]
        if len(set(map(len, rows))) == 1 and len(rows[0]) <= 6 and all(map(all, rows)):
            columns = list(zip(*rows, strict=True))
            if sum(len(set(column)) > 1 for column in columns) > 1:
                parts = (column if len(set(column)) > 1 else "*" for column in columns)
                return [piece for part in parts for piece in (separator, part)][1:]
    return [tuple(values)]


def _role(values: Sequence[str], labels: Sequence[Labels], trainings: Sequence[Training]) -> str:
    """Tell what a part was taken for, by the labels that follow it."""
    if all(
        value in (t.lead.matched or {}).get("metric", "")
        for value, t in zip(values, trainings, strict=True)
    ):
        return "metric"
    for role, at in ("task", 1), ("method", 0):
        pairs = list(zip(values, (label[at] for label in labels), strict=True))
        decides = len(set(pairs)) == len({label for _, label in pairs})
        if decides and all(label and (value in label or label in value) for value, label in pairs):
            return role
    cells = [label[:2] for label in labels]
    if len(set(zip(values, cells, strict=True))) == len(set(cells)):
        return "method"
    return "seed" if any(label.seed for label in labels) else "ignore"


def _on_columns(run: Run, axis: str, doubts: Doubts) -> Question:
    table = doubts.table
    if table and table.columns:
        columns = {title: series.y for title, series in table.series.items()}
        are_runs = table.columns.are == "runs"
        metric = run.metric if run.metric in columns else table.columns.reward
    else:
        names = sorted(run._history.metrics, key=lambda n: vocabulary.reward_rank(n) or (9,))
        traces = run._history.traces(dict.fromkeys([run.metric, *names][:_MOST_ITEMS]))
        columns = {name: trace.y for name, trace in traces.items()}
        are_runs, metric = False, run.metric
    items = []
    for title, y in list(columns.items())[:_MOST_ITEMS]:
        answers: dict[str, Answer] = {"metric": {"metric": title, "columns_are": None}}
        answers["x"] = {"x": title}
        if table:
            answers["seed"] = {"columns_are": "runs", "metric": None}
        role = "seed" if are_runs else "metric" if title == metric else "ignore"
        role = "x" if title == axis else role
        items.append(Item(title, (), _sketch(y), role, {**answers, role: answers.get(role, {})}))
    replies: dict[str, Answer] = {
        _CONFIRM: {"columns_are": "runs"} if are_runs else {"metric": metric}
    }
    return Question("columns", tuple(doubts.on_columns.values()), tuple(items), replies)


def _sketch(y: Floats) -> tuple[float, ...]:
    y = y[np.isfinite(y)]
    return tuple(y[:: len(y) // _SKETCH_POINTS + 1].tolist())
