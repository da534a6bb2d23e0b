"""Numbers as people paste them: lists, spreadsheet cells, and printed arrays and tensors."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gae_core import _limits
from gae_core._decoding import spelling
from gae_core._errors import InputError
from gae_core._finding import Finding

Token = float | str
"""A number, or one of the marks ``[``, ``]`` and a line break."""

LONG_LIST = re.compile(r"\[\s*[^\s,\[]+(?:(?:[\s,]+[^\s,]+){9}|(?:\s+\S+){2}\s+\.\.\.\s)")
"""The start of a printed list of ten or more."""

_PRINTED = re.compile(
    r"""<tf\.Tensor:|\bnumpy=|(?<=\))>
    |(?:,\s{0,99})?\b(?:dtype|device|grad_fn|requires_grad|shape|size|weak_type|maxlen)\ ?=\ ?
        (?:<[^<>\n]{0,99}>|\([\d, ]{0,99}\)|'[^'\n]{0,99}'|[\w.:]+)
    |\A\s*[A-Za-z_][\w.]*[ ]*=
    |\#(?!N/A|[A-Z/0]+[!?])[^\n]*
    |["'“”\ufeff\u200b]""",
    re.VERBOSE,
)
_PARENTHESIS = re.compile(r"(?<![\w.])[A-Za-z_][\w.]*\(|[()]")
_SERIES_FOOTER = re.compile(r"^(Name: .*)?dtype: \w+\s*\Z", re.MULTILINE)
_SERIES_INDEX = re.compile(r"^\d+(?= )", re.MULTILINE)
_WORD = re.compile(r"[^\s;|\[\]]+")
_TOKEN = re.compile(r"[\[\]\n\t;|,]|[^\s;|,\[\]]+")
_TOKEN_WITH_COMMAS = re.compile(r"[\[\]\n\t;|]|[^\s;|\[\]]+")
_MOST_AXES = 8


def parse_sequence(text: str, label: str) -> tuple[NDArray[np.float64], list[Finding]]:
    """Read one box of numbers. Gaps are NaN; nested lists and spreadsheet blocks are 2-D.

    >>> parse_sequence("tensor([1.5, -2.0], device='cuda:0')", "Rewards")[0].tolist()
    [1.5, -2.0]
    """
    start = len(heading(text))
    found, findings = tokenize(re.sub(r"[^\r\n]", " ", text[:start]) + text[start:], label)
    if not any(isinstance(token, float) for token in found):
        raise InputError(f"{label} is empty. Enter one number per step, like this: 1.5, -2, 3e2")
    if "[" in found:
        return _nested(found, label), findings
    lines = [values for _, values in rows(found)]
    widths = {len(values) for values in lines}
    if len(lines) > 1 and max(widths) > 1:
        if len(widths) == 1 and "\t" in text:
            return np.array(lines), findings
        message = f"{label}: the {len(lines)} lines were read one after another, as one sequence."
        findings.append(Finding("lines_joined", "info", message))
    return np.concatenate(lines), findings


def tokenize(text: str, source: str, *, column: bool = True) -> tuple[list[Token], list[Finding]]:
    """Split text into numbers, brackets and line breaks.

    Args:
        text: What was pasted.
        source: What messages call the text.
        column: Whether the lines may be the cells of one column, where ``1,5`` is one number.
    """
    check_length(text, source)
    text = _numbers_only(text)
    commas_inside, decimal_comma, findings = _commas(text, source, column)
    separators = ";|" if commas_inside else ";|,"
    if not any(mark in text for mark in separators + "["):
        separators += "\t"
    found: list[Token] = []
    gaps, cell_filled = 0, False
    for match in (_TOKEN_WITH_COMMAS if commas_inside else _TOKEN).finditer(text):
        word = match[0]
        if word in separators:
            gaps, cell_filled = gaps + (not cell_filled), False
        elif word in ("[", "]", "\n"):
            found.append(word)
            # A wrapped list may carry its separator over to the next line.
            gaps, cell_filled = (
                0,
                word == "]" or (word == "\n" and cell_filled and "[" in found[:1]),
            )
        elif word != "\t":
            value = spelling.number(word, decimal_comma)
            if value is None and (word == "-" or not spelling.is_blank(word)):
                raise _not_a_number(text, match, source)
            found += [math.nan] * gaps + [math.nan if value is None else value]
            gaps, cell_filled = 0, True
    return found, findings


def rows(found: list[Token]) -> list[tuple[int, list[float]]]:
    """Return each line or innermost list, with the number of the line on which it starts."""
    result: list[tuple[int, list[float]]] = []
    line, depth, is_open = 1, 0, False
    for token in found:
        if isinstance(token, float):
            if not is_open:
                result.append((line, []))
            result[-1][1].append(token)
            is_open = True
        elif token == "\n":
            line, is_open = line + 1, is_open and depth > 0
        else:
            depth, is_open = max(0, depth + (1 if token == "[" else -1)), False
    return result


def check_length(text: str, source: str) -> None:
    """Refuse text past the limit."""
    if len(text) > _limits.PASTED_CHARACTERS:
        raise InputError(
            f"{source} has {len(text):,} characters, and the limit is "
            f"{_limits.PASTED_CHARACTERS:,}. Load the numbers from a .csv or .npy file instead."
        )


def blank(match: re.Match[str]) -> str:
    """Replace a match by spaces, so that what follows keeps its line and column."""
    return re.sub(r"[^\n]", " ", match[0])


def heading(text: str) -> str:
    """Return the words above or before a box's numbers, which ``parse_sequence`` passes over."""
    match = re.match(r'[\s\ufeff]*"?[^\W\d][\w ]{0,60}"?(:|[,;\t]?[\r\n])', text)
    if not match or not text[match.end() :].strip():
        return ""
    words = re.findall(r"\w+", match[0])
    return "" if any(spelling.is_number(w) or spelling.is_blank(w) for w in words) else match[0]


def _numbers_only(text: str) -> str:
    """Blank out what NumPy, torch, TensorFlow, JAX and pandas print around their numbers."""
    text = re.sub(r"\r\n?", "\n", text)
    if _SERIES_FOOTER.search(text):
        text = _SERIES_INDEX.sub(blank, _SERIES_FOOTER.sub(blank, text))
    closers: list[str] = []

    def bracket(match: re.Match[str]) -> str:
        if match[0] == ")":
            return closers.pop() if closers else "]"
        closers.append("]" if match[0] == "(" else " ")
        return "[" if match[0] == "(" else blank(match)

    text = _PARENTHESIS.sub(bracket, _PRINTED.sub(blank, text))
    return text.translate(str.maketrans("{}，", "[],"))


def _commas(text: str, source: str, column: bool) -> tuple[bool, bool, list[Finding]]:
    """Decide whether commas lie inside numbers, and if so whether they are decimal marks."""
    if not re.search(r"\d,\d", text):
        return False, False, []
    words = _WORD.findall(text)
    side_by_side = re.search(r"[^\s\[\]][^\S\n]*[;|]|\d[^\S\n]+[^\s\]]", text)
    several = len(words) > 1 and (side_by_side or (column and "[" not in text))
    if several and all(spelling.is_number(word) for word in words if "," in word):
        decimal, findings = spelling.comma_meaning(words, source, prefer_decimal=True)
        if not decimal or not any("." in word and "," not in word for word in words):
            return True, decimal, findings
    words = [word.rstrip(",") for word in words if "," in word.rstrip(",")]
    if "[" in text or not all(spelling.is_number(word) for word in words):
        return False, False, []
    message = (
        f'{source}: the comma in "{words[0][:40]}" was read as separating numbers. '
        "If that is one number, write a decimal point and no thousands marks."
    )
    return False, False, [Finding("decimal_comma", "warning", message)]


def shortened(place: str) -> InputError:
    """Return the error for an array of which NumPy or torch printed only the ends."""
    return InputError(
        f'{place}: this printout was shortened with "...", so numbers are missing. '
        "Print all of them with print(values.tolist()), and paste that."
    )


def _not_a_number(text: str, match: re.Match[str], source: str) -> InputError:
    line = text.count("\n", 0, match.start()) + 1
    column = match.start() - text.rfind("\n", 0, match.start())
    place = f"{source}, line {line}, column {column}"
    if "..." in match[0] or "…" in match[0] or match[0] == "..":
        return shortened(place)
    return InputError(
        f'{place}: expected a number, found "{match[0][:40]}". '
        "Write numbers like this: 1.5, -2, 3e2"
    )


def _nested(found: list[Token], label: str) -> NDArray[np.float64]:
    stack: list[list[Any]] = [[]]
    for token in found:
        if token == "[":
            stack.append([])
            if len(stack) > _MOST_AXES:
                break
        elif token == "]" and len(stack) > 1:
            closed = stack.pop()
            stack[-1].append(closed)
        elif isinstance(token, float):
            stack[-1].append(token)
    if len(stack) > 1:
        raise InputError(f"{label}: a bracket is never closed. Paste the whole list.")
    try:
        values = np.atleast_1d(np.array(stack[0], dtype=np.float64).squeeze())
    except ValueError:
        raise InputError(
            f"{label}: the inner lists differ in length. Give one row per step, "
            "with one number for each environment."
        ) from None
    if values.ndim > 2:
        raise InputError(
            f"{label} has shape {values.shape}. Give one list, or one row per step "
            "with one number for each environment."
        )
    return values
