"""Dictionaries as Python's ``str()`` writes them, respelled as JSON. Nothing is evaluated."""

import json
import re

_OF_A_DEFAULT = r"<class '\w+'>, "
_STARTS = re.compile(rf"[\s\[]*(defaultdict\({_OF_A_DEFAULT})?\{{\s*'")
_TOKEN = re.compile(
    r"""'(?P<text>[^'\n]*+)'|(?P<kept>"[^"\n]*+")|(?<=[{ ])(?P<key>-?[\d.]++)(?=:)"""
    r"|, dtype=[\w.]++|(?<![\w.])(?:(?P<name>\w++)=|[A-Za-z][\w.]*+\(?)|(?<=\d)\.(?!\d)|,?\)|\("
)
_KEYWORD = re.compile(r"\w++=")
_WORDS = {"True": "true", "False": "false", "None": "null", "nan": "NaN", "inf": "Infinity"}


def is_printed_dictionary(text: str) -> bool:
    """Say whether a text starts as one does, or as a list of them, and as no JSON can."""
    return bool(_STARTS.match(text))


def as_json(text: str) -> bytes:
    """Respell its quotes, words, tuples and NumPy's wrappers.

    >>> as_json("{'r': [np.float64(1.5), nan], 0.9: (None,), 'a': array([2.], dtype=float32)}")
    b'{"r": [1.5, NaN], "0.9": [null], "a": [2.0]}'
    """
    closers: list[str] = []
    text = re.sub(_OF_A_DEFAULT, "", text)

    def respelled(token: re.Match[str]) -> str:
        word = token[0]
        if token.lastgroup:
            return token["kept"] or json.dumps(token[token.lastgroup]) + ":" * bool(token["name"])
        if word.endswith("("):  # Namespace(a=1) is an object, and array(...) is what it holds.
            pair = "{}" if _KEYWORD.match(text, token.end()) else "[]" * (word == "(")
            closers.append(pair[1:])
            return pair[:1]
        if word.endswith(")"):
            return closers.pop() if closers else word
        return "" if word.startswith(",") else ".0" if word == "." else _WORDS.get(word, word)

    return _TOKEN.sub(respelled, text).encode()
