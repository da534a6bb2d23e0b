"""Which bare numbers in the names of runs count seeds, and which are settings."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gae_core import _vocabulary as vocabulary
from gae_core._logs.labels.name_parts import SETTING, take_task
from gae_core._logs.paths import BREAK
from gae_core._logs.trainings.file_names import take_apart

_NO_COUNT = re.compile(r"(?<=[A-Za-z])(?:[_= ]-\d|[_= -]?\d+\.\d+(?![\d.]))")
_IN_A_QUANTITY = re.compile(  # before the 3 of 1e-3, 1e_3, lr_10-3, 0,3 or n_critics_3
    r"(?i)(\de[-_]|(lr|alpha|eps)\w{0,6}[_= ]10-|(?<!\d)0,|(?<![a-z])(n|nb|num)_[a-z]{2,}s[_ -])$"
)
_VARIANT = re.compile(  # In no_clip_2, high_lr_2 and 8envs_2, the setting already has its value.
    r"(?i)(?<![a-z])(no|without|high(er)?|low(er)?|small(er)?|large(r)?|big|auto|adaptive)[_-]"
    r"[a-z]+[_-]$|(?<![\d.])\d+([km]_)?(steps?|envs|layers|agents)[_-]$"
)
PICKED_SEEDS = {42, 123, 1234, 1337}  # The ones that people pick.
FEATURES = vocabulary.word_set("gae entropy noise clip lambda epsilon alpha kl buffer dropout")
"""These end the name of a method as often as they start a setting."""
_COUNTED = {
    *("agents", "players", "envs", "workers", "layers", "units", "neurons", "heads", "bins"),
    *("steps", "timesteps", "episodes", "eps", "epochs", "frames", "actions", "obstacles"),
    *("distractors", "enemies", "robots", "uavs", "users", "cars", "goals", "targets", "nodes"),
    *("million", "percent"),
}
_COUNTING = "run|trial|rep|repeat|replicate|version|fold|r|job|take|lauf|versuch|essai"
_LOGGED = "rewards?|returns?|scores?|logs?|results?|outputs?|data|progress|monitor|curve|arr|train"
_NUMBER = re.compile(
    rf"(?<![A-Za-z0-9])(?P<counter>{_COUNTING}|(?:run|trial)_?(?:id|idx))[-_=: ]?"
    r"(?P<counted>\d+)(?![A-Za-z0-9]|\.\d)"
    r"|(?P<word>(?<![A-Za-z])[A-Za-z]*)(?P<gap>(?<=[A-Za-z])\.|[-_=: (]{0,2}(?<![\d.]))"
    r"(?P<number>\d+)(?![A-Za-z0-9]|\.\d)\)?",
    re.IGNORECASE,
)
_ORDINAL = re.compile(r"(?i)(?<![a-z\d.])(\d\d?)(?:st|nd|rd|th)[-_ ]?(?:try|run|trial)(?![a-z\d])")
_PROCESS = re.compile(r"(?<![A-Za-z])pid[-_]?(?=\d{4})")  # PID is a controller too.
_BETWEEN_STOPS = re.compile(r"(?<=[A-Za-z])\.(\d+)\.(?=[A-Za-z])")
_LAST_NUMBER = re.compile(r"(?<![A-Za-z])([A-Za-z]+)[-_ ]?(\d{1,18})(?![A-Za-z\d])\D*$")


class _Number(NamedTuple):
    start: int
    stop: int
    digits: str
    is_counter: bool


def with_plain_counts(text: str) -> str:
    """Respell the counts of runs that are ordinals, a process's id, or between full stops.

    >>> [with_plain_counts(name) for name in ("ppo/2nd_try", "ppo_pid4023", "Pong.0.reward")]
    ['ppo/run2', 'ppo_job4023', 'Pong_0_reward']
    """
    return _BETWEEN_STOPS.sub(r"_\1_", _PROCESS.sub("job", _ORDINAL.sub(r"run\1", text)))


def take_numbered_seeds(
    texts: Sequence[str],
    tasks: Sequence[str],
    seeds: Sequence[str],
    stated: frozenset[int] = frozenset(),
) -> tuple[list[str], list[str]]:
    """Take the numbers that only count runs out of names, and return the names and the seeds.

    Names are compared with those that differ from them only in such numbers.

    Args:
        stated: The places of the runs whose files state their seeds and more.

    Example:
        >>> take_numbered_seeds(["ppo_64_1", "ppo_64_2", "ppo_32_1"], [""] * 3, [""] * 3)
        (['ppo_64_/', 'ppo_64_/', 'ppo_32_/'], ['1', '2', '1'])
    """
    texts, seeds = list(texts), list(seeds)
    # What is followed by a fraction or a negative number in one name is a setting in all.
    claims = {text[: found.start()] for text in texts for found in _NO_COUNT.finditer(text)}
    numbers = [
        [n for n in _numbers(text) if text[: n.start].rstrip("_-= ") not in claims]
        for text in texts
    ]
    alike = defaultdict(list)
    for i, text in enumerate(texts):
        alike[_without(text, numbers[i], "\0"), len(numbers[i]), tasks[i], bool(seeds[i])].append(i)
    for (_, count, _, has_seeds), runs in alike.items():
        columns = [[numbers[i][place] for i in runs] for place in range(count)]
        if _are_pairs_of_settings(columns):
            continue
        seed_place = None if has_seeds else _seed_place(columns)
        if seed_place is not None:
            for i in runs:
                seeds[i] = numbers[i][seed_place].digits
        # A number that never repeats is a job's id, beside seeds that never do, or that the files
        # state while their settings may tell the rest.
        kinds = len({seeds[i] for i in runs})
        is_told = kinds == len(runs) or (kinds > 1 and stated.issuperset(runs))
        ids = [
            place
            for place, column in enumerate(columns)
            if is_told
            and len({n.digits for n in column}) == len(runs)
            and (len(runs) > 1 or column[0].digits == seeds[runs[0]])
            and (len(column[0].digits) > 4 or not _are_sizes({int(n.digits[:18]) for n in column}))
        ]
        for i in runs:
            taken = [n for place, n in enumerate(numbers[i]) if place == seed_place or place in ids]
            texts[i] = _without(texts[i], taken, BREAK)
    return texts, seeds


def take_repeated_counts(
    texts: Sequence[str], tasks: Sequence[str], seeds: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Take for seeds the numbers, such as those of random0 to random9, that other names share.

    >>> take_repeated_counts(["a1", "a2", "a3", "b1", "b2", "b3"], [""] * 6, [""] * 6)[0][2:4]
    ['a/', 'b/']
    """
    texts, seeds = list(texts), list(seeds)
    families: defaultdict[tuple[str, str, str], dict[int, str]] = defaultdict(dict)
    for i, text in enumerate(texts):
        if seeds[i]:
            families[tasks[i], "", text][i] = seeds[i]
        elif (found := _LAST_NUMBER.search(text)) and not _has_unit(text[found.end(2) :]):
            rest = text[: found.start(2)] + BREAK + text[found.end(2) :]
            families[tasks[i], found[1].lower(), rest][i] = found[2]
    words = defaultdict(set)
    for (_, word, _), numbers in families.items():
        words[frozenset(numbers.values())].add(word)
    for (_, word, rest), numbers in families.items():
        shared = frozenset(numbers.values())
        if not word or len(shared) < 3 or len(words[shared]) < 2:
            continue
        values = {int(number) for number in shared}
        is_claimed = word in vocabulary.HYPERPARAMETERS and max(values) < 1000
        is_claimed &= not re.search(r"\dk/", rest)  # as in 10k3
        is_claimed &= not (word in FEATURES and "" in words[shared])
        if look_like_seeds(values) and not _are_sizes(values) and not is_claimed:
            for i, number in numbers.items():
                texts[i], seeds[i] = rest, number
    return texts, seeds


def doubt_number(name: str, seed: str) -> str:
    """Say what in a name suggests that the number which was taken for its seed is none.

    >>> doubt_number("dqn_3_ghosts", "3"), doubt_number("dqn_3_rewards", "3")
    ('the word after their numbers suggests a setting', '')
    """
    if any(found[3] == seed for found in SETTING.finditer(name)):
        return "the word before their numbers suggests a setting"
    fraction = re.search(rf"([a-z]+)_?0_{re.escape(seed)}(/|$)", name)
    if fraction and fraction[1] in vocabulary.HYPERPARAMETERS and seed != "0":
        return "their numbers may be fractions, such as 0.1"
    found = re.search(rf"([A-Za-z]*)_{re.escape(seed)}(?:_([^_/]+))?$", name)
    if not found or re.fullmatch(_COUNTING, before := found[1].lower()):
        return ""
    if before in FEATURES and len(seed) < 4 and not _VARIANT.search(name[: found.end(1) + 1]):
        return "the word before their numbers suggests a setting"
    is_plural = re.fullmatch(r"[a-z]{3,}[^isu]s", after := found[2] or "") and seed != "0"
    if is_plural and take_apart(after).rest and not take_task(after)[1]:
        return "the word after their numbers suggests a setting"
    return "another number follows theirs" * bool(before and re.fullmatch(r"\d{2,3}", after))


def _numbers(text: str) -> list[_Number]:
    """Find the whole numbers that no word before them claims, as ``batch`` or ``td`` would."""
    found = []
    for match in _NUMBER.finditer(text):
        if match["counter"]:
            found.append(_Number(*match.span(), match["counted"], True))
            continue
        word, gap, start = match["word"].lower(), match["gap"], match.start("number")
        if word and gap in ("", "."):
            is_whole_name = vocabulary.ALGORITHM.fullmatch(match[0])
            counts = re.fullmatch("ours|baseline" if gap else _LOGGED, word)
            counts = counts or vocabulary.ALGORITHM.fullmatch(word)
            is_free = bool(counts) and not is_whole_name
        else:
            before = text[max(0, start - 40) : start]
            is_claimed = word in vocabulary.HYPERPARAMETERS and not _VARIANT.search(before)
            is_claimed &= not (gap == "__" and text.startswith("__/", match.end()))  # CleanRL's
            is_free = not (is_claimed or "=" in gap or _IN_A_QUANTITY.search(before))
            is_free &= gap != "(" or not word or 0 < int(match["number"][:9]) < 20  # TD(0)
            is_free &= not (
                _is_fraction(text[:start], match["number"]) or _has_unit(text[match.end() :])
            )
        if is_free:
            found.append(_Number(start - gap.endswith("("), match.end(), match["number"], False))
    return found


def _is_fraction(before: str, digits: str) -> bool:
    """Say whether digits are the 99 of gamma_0_99, and not the seed of lambda_0_1."""
    named = re.search(r"([a-z]+)[_=-]?0_$", before[-40:].lower())
    return bool(named and named[1] in vocabulary.HYPERPARAMETERS) and (
        len(digits) > 1 or digits > "4"
    )


def _has_unit(after: str) -> bool:
    """Say whether a number counts what follows it, as in 3_agents."""
    unit = re.match(r"[_ -]([a-z]+)(?![a-z]|[_= -]?\d+\.)", after[:40].lower())
    is_last = unit and not re.search(r"\d", after[unit.end() : unit.end() + 2])
    is_unit = unit and (unit[1] in _COUNTED or (is_last and unit[1] in ("step", "layer", "hidden")))
    return bool(is_unit or after.startswith("%"))


def _are_pairs_of_settings(columns: list[list[_Number]]) -> bool:
    """Say whether the numbers are all round, as in ac_1_100 and ac_10_10, and none counts on."""
    if len(columns) < 2 or any(column[0].is_counter for column in columns):
        return False
    values = [sorted({int(number.digits[:18]) for number in column}) for column in columns]
    is_round = all(value == 1 or value % 10 == 0 for column in values for value in column)
    varying = sum(len(column) > 1 for column in values)
    return is_round and values[-1][-1] >= 10 and varying != 1 and not _counts_evenly(values[-1])


def _counts_evenly(ordered: Sequence[int]) -> bool:
    return len(ordered) > 2 and len({b - a for a, b in itertools.pairwise(ordered)}) == 1


def _seed_place(columns: list[list[_Number]]) -> int | None:
    """Choose the last number that varies and looks like no setting; ``run 2`` goes first."""
    places = sorted(range(len(columns)), key=lambda i: (columns[i][0].is_counter, i), reverse=True)
    values = {i: {int(number.digits[:18]) for number in columns[i]} for i in places}
    possible = [i for i in places if columns[i][0].is_counter or not _are_sizes(values[i])]
    varying = [i for i in possible if len(values[i]) > 1]
    counts = [i for i in varying if len(values[i]) > 2 and look_like_seeds(values[i])]
    if counts and not columns[varying[0]][0].is_counter and _are_uneven(values[varying[0]]):
        return counts[0]
    return next(iter(varying or possible), None)


def _are_uneven(values: set[int]) -> bool:
    """Tell 1, 4 and 8 from seeds that count in tens or thousands."""
    return len(values) > 2 and not _counts_evenly(sorted(values)) and max(values) < 100


def _are_sizes(values: set[int]) -> bool:
    powers_of_two = all(value.bit_count() == 1 for value in values) and max(values) >= 16
    ordered = sorted(values)
    is_uneven = len(ordered) > 2 and not _counts_evenly(ordered)
    if is_uneven and ordered[0] and all(value % 50 == 0 for value in values):
        return True
    return powers_of_two or (all(value % 1000 == 0 for value in values) and max(values) > 10_000)


def look_like_settings(numbers: Sequence[int]) -> bool:
    """Tell round numbers such as 1, 10 and 100 from seeds that count in tens."""
    is_round = all(n < 2 or n % 2 == 0 or n % 5 == 0 for n in numbers)
    return is_round and not _counts_evenly(sorted(numbers)) and not look_like_seeds(set(numbers))


def may_count_runs(numbers: set[int]) -> bool:
    """Say whether numbers count with few gaps, or one of them is a seed that people pick."""
    return max(numbers) - min(numbers) < 2 * len(numbers) - 2 or bool(numbers & PICKED_SEEDS)


def look_like_seeds(numbers: set[int]) -> bool:
    """Say whether numbers count up, or were picked at random, unlike round settings.

    >>> [look_like_seeds(n) for n in ({1, 2, 4}, {42, 123}, {871, 93}, {5, 10, 20}, {3, 7})]
    [True, True, True, False, False]
    """
    ordered = sorted(numbers)
    low, high = ordered[0], ordered[-1]
    if numbers <= {80, 85, 90, 95, 97, 98, 99, 995, 999}:  # A gamma or lambda without its point.
        return False
    is_count = high - low < len(numbers) or (low <= 1 and high < 2 * len(numbers))
    is_swept = len(numbers) > 3 and _counts_evenly(ordered) and ordered[1] - low < 10
    is_drawn = any((n > 1e8 and n % 100) or (n > 20 and n % 5 and n % 16) for n in numbers)
    return is_count or (is_drawn and not is_swept)


def _without(text: str, numbers: Sequence[_Number], mark: str) -> str:
    for number in reversed(numbers):
        text = text[: number.start] + mark + text[number.stop :]
    return text
