"""A table with a row for each run, which describes the curves beside it."""

from collections.abc import Iterator, Sequence

from gae_core import _vocabulary as vocabulary
from gae_core._decoding.configs import typed
from gae_core._logs.grouping import grouped
from gae_core._logs.log import Log
from gae_core._logs.tables.columns import label
from gae_core._logs.trainings.training import Training
from gae_core._run import Config


def apply_run_tables(trainings: Sequence[Training]) -> None:
    """Give the row for run_1 to the only curve of that name or id."""
    files = grouped(trainings, lambda training: training.lead.file.path)
    rows = [(path, *row) for path, held in files.items() for row in _rows(held)]
    tables = {path for path, _, _ in rows}
    curves = (t for t in trainings if rows and t.lead.file.path not in tables)
    named = grouped(((name, t) for t in curves for name in _names(t)), lambda pair: pair[0])
    used = set()
    for path, name, row in rows:
        if len(found := named.get(name, [])) == 1:
            _lend(row, found[0][1])
            used.add(path)
    for training in trainings if used else ():
        training.is_in_run_table = training.lead.file.path in used
        if training.is_in_run_table and training.lead.reward is None:
            training.metrics.clear()


def _rows(held: list[Training]) -> Iterator[tuple[str, Config]]:
    """Yield a file's rows, or its named records. A run of one point among curves is none."""
    logs, in_file = [training.lead.log for training in held], held[0].lead.file.logs
    for log in logs:
        yield from log.rows.items()
    if in_file[1:] and not in_file[0].rows and max(map(_points, logs)) == 1:
        for log in (log for log in logs if log.name and _points(log)):
            cells = {name: typed(label(series.y[0])) for name, series in log.series.items()}
            yield log.name[-1], {**cells, **log.config}


def _points(log: Log) -> int:
    # Any metric but the reward may have to be read from the disk again.
    name = vocabulary.best_reward(log.series) or next(filter(vocabulary.is_tuned, log.series), "")
    return len(log.series[name].y) if name else 0


def _names(curve: Training) -> set[str]:
    """A number in a column is an id only where no other column labels the curves."""
    is_labelled = curve.group or curve.task or len(curve.lead.file.logs) == 1
    ids = [n for n in curve.seed.split("/") if not (is_labelled and n.isdecimal())]
    return {*curve.parts[-2:], *ids} - {""}


def _lend(row: Config, curve: Training) -> None:
    fields = {vocabulary.unqualified(name): value for name, value in row.items()}
    stated = {vocabulary.unqualified(n): v for n, v in row.items() if vocabulary.is_in_config(n)}
    curve.lead.log = curve.lead.log.with_fields(fields).with_settings(stated)
