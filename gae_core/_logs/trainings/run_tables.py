"""A table with a row for each run, which describes the curves beside it."""

import dataclasses
from collections.abc import Sequence

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import typed
from gae_core._logs.grouping import grouped
from gae_core._logs.tables.columns import label
from gae_core._logs.trainings.training import Training


def apply_run_tables(trainings: Sequence[Training]) -> None:
    """Give each curve what its row in such a table says, by its name or its id."""
    _lend_rows(trainings)
    _join_on_ids(trainings)


def _lend_rows(trainings: Sequence[Training]) -> None:
    """Give the row for run_1 in a table of all runs to the only log of that name."""
    rows = [t.lead.log for t in trainings if _is_row(t)]
    logs = [t for t in trainings if rows and len(t.lead.file.logs) == 1]
    named = grouped(((part, t) for t in logs for part in set(t.parts[-2:])), lambda pair: pair[0])
    for row in rows:
        if len(found := named.get(row.name[-1], [])) == 1:
            cells = {name: typed(label(series.y[0])) for name, series in row.series.items()}
            lead = found[0][1].lead
            lead.log = lead.log.with_fields({**cells, **row.config})


def _join_on_ids(trainings: Sequence[Training]) -> None:
    """Label the only table of curves, which has just run_id, by the one with a row for each."""
    files = [f for f in grouped(trainings, lambda t: t.lead.file.path).values() if len(f) > 2]
    tables = [file for file in files if all(map(_is_one_row, file))] if len(files) == 2 else []
    if len(tables) != 1:
        return
    rows, curves = (
        {(t.lead.log.name or t.seed.split("/"))[-1]: t.lead for t in file}
        for file in sorted(files, key=lambda file: file is not tables[0])
    )
    labels = [{(each.log.group, each.log.task) for each in of.values()} for of in (rows, curves)]
    are_joined = rows.keys() == curves.keys() and len(rows) == len(files[0]) == len(files[1])
    if are_joined and len(labels[0]) > 1 and labels[1] == {("", "")}:
        for name, source in curves.items():
            row = rows[name].log
            log = source.log.with_settings(row.config)
            source.log = dataclasses.replace(log, group=row.group, task=row.task)


def _is_one_row(training: Training) -> bool:
    # Any metric but the reward may have to be read from the disk again.
    series = training.lead.log.series
    name = vocabulary.best_reward(series) or next(filter(vocabulary.is_tuned, series), "")
    return name in series and len(series[name].y) == 1


def _is_row(training: Training) -> bool:
    return bool(training.lead.log.name and training.lead.file.logs[1:]) and _is_one_row(training)
