"""How the smoothing, the band and the range are named in legends and captions."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from gae_core._analyses.curves.groups import Group
from gae_core._analyses.curves.tasks import Task, are_scores
from gae_core._curves.bands import Estimate, median_level
from gae_core._curves.comparison import Difference
from gae_core._curves.series import Span
from gae_core._numbers import counted, listed, position, shown
from gae_core._settings.curves import CurveSettings

AGGREGATES = {"mean": "mean", "median": "median", "iqm": "IQM"}
_MANY_GROUPS = 8
_SHORT_LIST = 60
_INTERVALS = {"mean": "Student's t", "median": "order statistics", "iqm": "Yuen's method"}


def percent(share: float) -> str:
    """Show a level.

    >>> percent(0.95), percent(0.9375)
    ('95%', '93.75%')
    """
    return f"{100 * share:.6g}%"


def between(values: Iterable[float]) -> str:
    """Show one value, or the least and greatest of several.

    >>> between([5, 5]), between([10, 3, 5])
    ('5', '3 to 10')
    """
    values = sorted(set(values))
    return " to ".join(map(position, values[:1] + values[1:][-1:]))


def sorted_into(sentences: Mapping[str, Sequence[str]], groups: int) -> str:
    """Fill each sentence that has any groups. Among many groups, a long list is counted.

    >>> sentences = {"Ahead of {}.": list("abcd"), "Behind {}.": [], "Level with {}.": ["e", "f"]}
    >>> sorted_into(sentences, 7), sorted_into(sentences, 9)
    ('Ahead of a, b, c and d. Level with e and f.', 'Ahead of 4 groups. Level with e and f.')
    """

    def told(names: Sequence[str]) -> str:
        short = len(names) == 1 or (len(names) <= 3 and len("".join(names)) <= _SHORT_LIST)
        return listed(names) if short or groups <= _MANY_GROUPS else counted(len(names), "group")

    return " ".join(text.format(told(names)) for text, names in sentences.items() if names)


def interval(estimate: Estimate | Difference, decimals: int) -> str:
    """Show an interval's ends."""
    return f"{shown(estimate.low, decimals)} to {shown(estimate.high, decimals)}"


def stretch(span: Span, unit: str) -> str:
    """Show a range of x."""
    return f"{unit} {position(span.start)} to {position(span.end)}"


def measure_name(tasks: Sequence[Task]) -> str:
    """Name what the groups are ranked on."""
    noun = "reward" if all(task.meaning.noun == "reward" for task in tasks) else "value"
    names = {"final": f"final {noun}", "area": "mean height of the curve", "slope": "slope"}
    return names[tasks[0].settings.measure]


def digits(settings: CurveSettings, value: float) -> int:
    """Return the decimals for a score. A slope per step is tiny, and needs three digits."""
    # `shown` keeps three digits of what would round to 0.
    return 0 if settings.measure == "slope" and abs(value) < 1 else settings.decimals


def band_name(groups: Sequence[Group]) -> str:
    """Name the band with its n, or return nothing where no group has one."""
    settings = groups[0].settings
    counts = [int(n) for group in groups for n in np.unique(group.curve.n) if n]
    banded = [n for n in counts if n > 1]
    if not banded or settings.band == "none":
        return ""
    level = percent(settings.confidence)
    name = {
        "ci": f"{level} confidence interval",
        "whole_curve": f"{level} whole-curve band",
        "sd": "± 1 standard deviation",
        "se": "± 1 standard error of the mean",
        "range": "lowest to highest run",
    }[groups[0].band_kind]
    if settings.aggregate == "median" and groups[0].band_kind == "ci":
        least = float(median_level(min(banded), 0))
        if least < settings.confidence:
            bound = "" if min(banded) == max(banded) else "at least "
            name = f"{bound}{percent(least)} confidence interval"
    return f"{name}, n = {between(counts)}"


def smoothing_name(groups: Sequence[Group]) -> str:
    """Say how the runs were smoothed."""
    settings = groups[0].settings
    if all(group.window == 1 for group in groups):
        return "not smoothed"
    if settings.smoothing == "ema":
        kind = "a debiased" if settings.debias else "an"
        return f"smoothed by {kind} exponential moving average with alpha {settings.alpha:g}"
    return f"smoothed by a trailing mean of {between(g.window for g in groups)} points"


def caption(groups: Sequence[Group], unit: str) -> str:
    """State the runs, the smoothing, the band and the range."""
    groups = [group for group in groups if len(group.x)]
    if not groups:
        return "No group has a curve in this range."
    settings = groups[0].settings
    runs = between(len(group.runs) for group in groups)
    lines = "One run" if runs == "1" else f"The {AGGREGATES[settings.aggregate]} of {runs} runs"
    are_dots = are_scores(run for group in groups for run in group.runs)
    smoothing = "with one value" + " each" * (runs != "1") if are_dots else smoothing_name(groups)
    each = "each " * (runs != "1" and smoothing.startswith("smoothed"))
    sentences = [f"{lines}{' per group' * (len(groups) > 1)}, {each}{smoothing}."]
    if band := band_name(groups):
        pointwise = groups[0].band_kind == "ci"
        where = "" if are_dots else f", at each {unit}"
        method = f" ({_INTERVALS[settings.aggregate]}{where})" if pointwise else ""
        sentences.append(f"{'Whiskers' if are_dots else 'Band'}: {band}{method}.")
    if any(group.aligned.method == "bins" for group in groups):
        sentences.append("Points are means over equal bins.")
    clips = {"below": settings.clip_low, "above": settings.clip_high}
    if limits := [f"{side} {value:g}" for side, value in clips.items() if value is not None]:
        sentences.append(f"Values are clipped {' and '.join(limits)}.")
    if are_dots:
        return " ".join(sentences)
    span = Span(min(g.span.start for g in groups), max(g.span.end for g in groups))
    rule = "with every point kept" if settings.keep_all else "as far as all of a group's runs reach"
    rule = "" if runs == "1" else f", {rule}"
    return " ".join([*sentences, f"Range: {stretch(span, unit)}{rule}."])
