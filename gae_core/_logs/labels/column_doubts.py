"""Doubts on a table's columns whose values are compared as methods."""

from collections.abc import Mapping

from gae_core import _vocabulary as vocabulary
from gae_core._logs.doubts import Doubts
from gae_core._logs.grouping import grouped
from gae_core._logs.labels.guessing import Labels
from gae_core._logs.labels.numbering import PICKED_SEEDS, may_count_runs
from gae_core._logs.trainings.roles import varying_columns
from gae_core._logs.trainings.training import Training
from gae_core._metric_names import match_name
from gae_core._numbers import listed
from gae_core._settings.reading import ReadSettings

_OF_A_TASK = vocabulary.word_set("level dataset data difficulty instance network topology")
_OF_A_COUNT = vocabulary.word_set("agent experiment exp id index idx rng state run trial")


def doubt_columns(
    labels: Mapping[Training, Labels], settings: ReadSettings, doubts: Doubts
) -> None:
    """Doubt those that may tell the task or count runs, unless the user has said what they are."""
    stated, varying = dict(settings.roles), varying_columns(labels)
    unstated = [title for title in varying if not match_name(title, stated)]
    if varying and not unstated:
        is_one_table = len({training.lead.file.path for training in labels}) == 1
        for kind in doubts.on_parts.keys() - {"team"} if is_one_table else ["crossed", "counted"]:
            doubts.on_parts.pop(kind, None)
    for title in unstated:
        cells = {t: t.lead.log.labels[title].text for t in labels if title in t.lead.log.labels}
        values = grouped(cells, lambda training: labels[training].group)
        if any(len({cells[t] for t in runs}) > 1 for runs in values.values()):
            continue
        texts = list(dict.fromkeys(cells.values()))
        if len(texts) < 2 or not all(text in labels[t].group for t, text in cells.items()):
            continue
        texts = [text.removeprefix(f"{title}=") for text in texts]
        opening = f'The values {listed(texts, 3)} of the column "{title}" are compared as methods.'
        has_seeds = any(training.seed for training in cells)
        if _may_count(title, texts, has_seeds=has_seeds):
            doubts.on_parts["counted"] = (
                f"{opening} If they are seeds, give it the role seed, and if they are the agents "
                "or episodes of one training, ignore it."
            )
        elif len(values) > len(texts) and _may_be_task(title):
            doubts.on_parts["crossed"] = f"{opening} If they are tasks, give it the role task."


def _may_count(title: str, texts: list[str], *, has_seeds: bool) -> bool:
    """Few settings are tried at 0, 1 and 2, and beside seeds such numbers are hardly more seeds."""
    if vocabulary.is_tuned(title) or not all(t.isdecimal() and len(t) < 5 for t in texts):
        return False
    numbers, words = set(map(int, texts)), vocabulary.words(title)
    is_from_zero = numbers == set(range(max(len(numbers), 2 if "agent" in words else 3)))
    if words[-1:] and words[-1] in _OF_A_COUNT:
        return is_from_zero or may_count_runs(numbers)
    if has_seeds:
        return is_from_zero and len(numbers) > 4
    return is_from_zero or len(numbers & PICKED_SEEDS) > 1


def _may_be_task(title: str) -> bool:
    """A noise_level is a setting."""
    words = set(vocabulary.words(title)) - {"id", "name", "type", "game", "env", "set"}
    return bool(words) and words <= _OF_A_TASK
