"""How people spell one number: decimal commas, thousands marks and words for a missing value."""

import math
import re
from collections.abc import Collection

from gae_core._finding import Finding

_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.I | re.A)
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+(e[-+]?\d+)?", re.I | re.A)
_GROUPED_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", re.A)
_GROUPED_BY_DOTS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+", re.A)
_GROUPED_BY_SPACES = re.compile(r"[-+]?\d{1,3}([ \u00a0\u202f'’_]\d{3})+([.,]\d+)?")
_IN_BRACKETS = re.compile(r"^\((\d[\d.,]*)(?<=\d)\)$")  # a spreadsheet's negative number
_WRAPPED = re.compile(
    r"(?:np\.\w{1,9}\(|tensor\(|array\(|tf\.Tensor\(|(?=\[))\[* *([^\s,()\[\]]{1,40}) *\]*"
    r"(?:, ?[a-z_]+=.{1,80})?\)?|(\S{1,40}) ?(?:%|(?:±|\+/?-) ?[\d.]+)"
)
_COUNT = re.compile(r"(\d+) ?/ ?\d+|\d+ ?[-–] ?(\d+)|(\d+(?:\.\d+)?) ?([kKM])", re.A)
SCALES = {"k": 1e3, "K": 1e3, "M": 1e6}
_WORDS = {"true": 1.0, "false": 0.0, "np.true_": 1.0, "np.false_": 0.0}

_TO_ASCII = str.maketrans("−–—‐‑－＋．０１２３４５６７８９", "------+.0123456789")
BLANKS = frozenset({"", "-", "--", "na", "n/a", "#n/a", "<na>", "none", "null"})


def number(word: str, decimal_comma: bool = False) -> float | None:
    """Return the number that a word spells, or None.

    >>> number("−1.5e2"), number("1,234.5"), number("1.234,5", True), number("1.2.3")
    (-150.0, 1234.5, 1234.5, None)
    """
    if not decimal_comma and _PLAIN.fullmatch(word):
        return float(word)
    word = _IN_BRACKETS.sub(r"-\1", word.strip().translate(_TO_ASCII))
    if _GROUPED_BY_SPACES.fullmatch(word):
        word = re.sub(r"[^-+.,\d]", "", word)
    if decimal_comma and (_DECIMAL_COMMA.fullmatch(word) or _GROUPED_BY_DOTS.fullmatch(word)):
        word = word.replace(".", "").replace(",", ".")
    elif _GROUPED_BY_COMMAS.fullmatch(word):
        word = word.replace(",", "")
    return float(word) if _PLAIN.fullmatch(word) else _WORDS.get(word.lower())


def unwrapped(word: str) -> float | None:
    """Return the number in a printed tensor or array of one value, or before % or a spread.

    >>> unwrapped("tensor([1.5], device='cuda:0')"), unwrapped("[-2.]"), unwrapped("[1, 2]")
    (1.5, -2.0, None)
    """
    found = _WRAPPED.fullmatch(word)
    return number(found[1] or found[2]) if found else None


def count(word: str) -> float | None:
    """Return the count that is reached, however a loop wrote it.

    >>> count("10/600"), count("1.5k"), count("101-200"), count("2024-03-01")
    (10.0, 1500.0, 200.0, None)
    """
    found = _COUNT.fullmatch(word)
    return float(found[1] or found[2] or found[3]) * SCALES.get(found[4], 1) if found else None


def is_number(word: str) -> bool:
    """Say whether a word is a number with either decimal mark."""
    return number(word) is not None or ("," in word and number(word, True) is not None)


def is_blank(word: str) -> bool:
    """Say whether a word stands for no value."""
    return word.strip().translate(_TO_ASCII).lower() in BLANKS


def is_filled(word: str) -> bool:
    """Say whether a word stands for something."""
    return not is_blank(word)


def comma_meaning(
    words: Collection[str], source: str, *, prefer_decimal: bool
) -> tuple[bool, list[Finding]]:
    """Decide whether the commas inside these numbers are decimal marks, and say so.

    >>> comma_meaning(["1,500", "2,25"], "a.csv", prefer_decimal=False)[0]
    True
    >>> comma_meaning(["1,500", "2.25"], "a.csv", prefer_decimal=True)[0]
    False
    """
    with_comma = [word.strip() for word in words if "," in word and is_number(word)]
    if not with_comma:
        return False, []
    only_decimal = next((word for word in with_comma if number(word) is None), None)
    if only_decimal is not None:
        message = f'{source}: commas were read as decimal marks, so "{only_decimal}" is one number.'
        return True, [Finding("decimal_comma", "info", message)]
    if any(number(word, True) is None for word in with_comma) or any(
        "." in word and number(word) is not None for word in words
    ):
        return False, []
    word = with_comma[0]
    taken, other = (number(word, mark) or math.nan for mark in (prefer_decimal, not prefer_decimal))
    message = (
        f'{source}: "{word}" was read as {taken:g}, but could mean {other:g}. '
        "Write decimal points and no thousands marks to be sure."
    )
    return prefer_decimal, [Finding("decimal_comma", "warning", message)]
