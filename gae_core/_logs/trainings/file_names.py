"""What the name of a file, a folder or a key says of the metric in it."""

import itertools
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gae_core import _vocabulary as vocabulary
from gae_core._vocabulary import word_set

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:\.\d+)?|[^\W\d_]+")


_MEASURED = vocabulary.REWARD | word_set(
    "loss losses lengths lens timesteps epsilons times std stds success successes wins win "
    "accuracy durations errors entropies qtable qvalues regret regrets weights trajectory elapsed"
)
# These also name variants, as in dqn_n_steps, so they are metrics only with nothing beside them.
_MEASURED_ALONE = word_set(
    "length len steps step time epsilon eps entropy obs observations states actions q v "
    "table values policy error kl lr fps duration episodes epochs iterations x frames seeds "
    "cost costs violations"
)
_BEFORE = (
    vocabulary.AVERAGED
    | vocabulary.EPISODE
    | vocabulary.EVALUATION
    | word_set("train training total sum cumulative cum rollout charts step")
    | word_set("std max min med median best final")
)
_AFTER = _BEFORE | word_set("rate rates per")
_SPREAD = re.compile(r"(?i)[_ -]?(variance|var|sem|stderr|ci)(?![a-z])")
_OF_A_LOSS = word_set("actor critic policy value q td pi v vf entropy alpha")
_ONLY_A_VARIANT = word_set("no without with huber mse shaping scaling clipping clip")
_MAKE_A_VARIANT = _ONLY_A_VARIANT | word_set(
    "non l sparse dense shaped scaled clipped norm to custom function fn"
)
_GENERIC = word_set(
    "log logs logdir logging result results runs data output outputs progress tensorboard tb "
    "monitor monitors plot plots curve curves csv json npy txt history metrics stats statistics "
    "export experiments mlruns wandb summaries sacred list array all train training info "
    "record records stdout console print printout"
)
_MUTE_ALONE = word_set(
    "per episode episodes step steps epoch epochs iteration iterations updates env models"
)


class Reading(NamedTuple):
    """A name taken apart.

    Attributes:
        rest: What tells the run, in lower case.
        template: The text before and after the metric.
    """

    rest: str
    metric: str = ""
    is_evaluation: bool = False
    template: tuple[str, str] | None = None


def take_apart(name: str, templates: Collection[tuple[str, str]] = ()) -> Reading:
    """Find the metric in a name: by its words, or because it stands where a reward does.

    >>> take_apart("PPO_eval_rewards_3")[:3]
    ('ppo 3', 'eval_rewards', True)
    >>> take_apart("PPO_queue_3", [("PPO_", "_3")])[:2], take_apart("ppo_reward_shaping")[:2]
    (('ppo 3', 'queue'), ('ppo reward shaping', ''))
    """
    if re.fullmatch(r"r|R(-\d+)?", name):  # MushroomRL adds the seed.
        return Reading(name[2:], name[0], template=("", name[1:]))
    found = list(itertools.islice(_WORD.finditer(name), 40))
    words = [word[0].casefold() for word in found]
    is_evaluation = not vocabulary.EVALUATION.isdisjoint(words)
    span = None if "=" in name and _MEASURED.isdisjoint(words) else _phrase(words)
    start, stop = (found[span[0]].start(), found[span[1] - 1].end()) if span else (0, 0)
    if re.match(r"\d*[A-Z](?![A-Za-z])", name[stop:]):  # RewA and Rew2B are variants.
        start = stop
    spread = _SPREAD.match(name, stop) if start < stop else None
    if spread and (name[:start], name[spread.end() :]) in templates:  # beside the reward itself
        stop = spread.end()
    elif templates and not vocabulary.is_reward(name[start:stop]):
        start, stop = _in_template(name, found, templates) or (start, stop)
    if start == stop:
        return Reading(_rest(name), "", is_evaluation)
    before, after = name[:start], name[stop:]
    return Reading(_rest(f"{before} {after}"), name[start:stop], is_evaluation, (before, after))


def telling_words(parts: Iterable[str]) -> frozenset[str]:
    """Return the words in a path that tell its run."""
    return frozenset(word for part in parts for word in take_apart(part).rest.split())


def is_generic(name: str) -> bool:
    """Say whether a folder's name, such as ``logs``, tells nothing of the runs in it."""
    return _GENERIC.issuperset(words := vocabulary.words(name)) and "train" not in " ".join(words)


def _rest(text: str) -> str:
    words = (word.casefold() for word in _WORD.findall(text))
    telling = [w for w in words if w not in _GENERIC and w not in vocabulary.EVALUATION]
    # PER by itself is a method.
    return "" if _MUTE_ALONE.issuperset(telling) and telling != ["per"] else " ".join(telling)


def _phrase(words: list[str]) -> tuple[int, int] | None:
    """Return the first and the past-the-last of the words that name a metric."""
    telling = [i for i, word in enumerate(words) if word not in _GENERIC and not word.isdigit()]
    heads = [i for i in telling if words[i] in _MEASURED]
    if not heads:
        named = {words[i] for i in telling}
        is_alone = named & _MEASURED_ALONE and named <= _MEASURED_ALONE | _BEFORE | _OF_A_LOSS
        is_alone = is_alone and not (named == {"table"} and words[-1].isdigit())  # A file's second.
        is_setting = any(word.isdigit() and len(word) > 2 for word in words)
        return (telling[0], telling[-1] + 1) if is_alone and not is_setting else None
    start, stop = heads[-1], heads[-1] + 1
    before = _BEFORE | _MEASURED | (_OF_A_LOSS if words[start].startswith("loss") else set())
    while start and words[start - 1] in before:
        start -= 1
    while stop < len(words) and words[stop] in _AFTER:
        stop += 1
    stop -= words[stop - 1] == "per"
    beside = {*words[max(start - 1, 0) : start], *words[stop : stop + 1]}
    return None if beside & _MAKE_A_VARIANT else (start, stop)


def _in_template(
    name: str, words: list[re.Match[str]], templates: Collection[tuple[str, str]]
) -> tuple[int, int] | None:
    """Return the shortest stretch that stands where another file has its reward."""
    spans = [
        (first.start(), last.end())
        for first, last in itertools.combinations_with_replacement(words, 2)
        if (name[: first.start()], name[last.end() :]) in templates
    ]
    span = min(spans, key=lambda span: span[1] - span[0], default=None)
    if span is None or vocabulary.names_a_run(name[slice(*span)]):
        return None
    inside = [word for word in words if span[0] <= word.start() < span[1]]
    rewards = [word for word in inside if word[0].lower() in vocabulary.REWARD]
    # In reward_shaping_rewards or rewards_no, the other words tell a variant.
    is_plural = rewards and rewards[-1][0].endswith("s")  # unlike reward_mse
    is_variant = is_plural and not _ONLY_A_VARIANT.isdisjoint(word[0].lower() for word in inside)
    return rewards[-1].span() if is_variant or len(rewards) > 1 else span
