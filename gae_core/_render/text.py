"""Users' text, made harmless for each place that would otherwise interpret it."""

import re
import unicodedata

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After the \\ that ends a row, a bare [ or * would be read as its argument.
    **{character: "{" + character + "}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "′": "$'$",
    **{
        letter: "$\\" + unicodedata.name(letter).split()[-1].lower().replace("md", "mbd") + "$"
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    },
    **{
        letter: "$\\" + unicodedata.name(letter).split()[-1].title().replace("md", "mbd") + "$"
        for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"
    },
}


def printable(text: str) -> str:
    """Replace control characters, which steer a terminal and are illegal in XML."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    """Return printable text with no line break."""
    return printable(" ".join(text.split()))


def markdown(text: str) -> str:
    r"""Escape all that Markdown, or GitHub's and Streamlit's additions, would act on.

    >>> print(markdown("![x](y) costs $5 (2.5%)"))
    !\[x\](y) costs \$5 (2.5%)
    """
    escaped = re.sub(r"[\\`*_\[\]<>|~$&#]", r"\\\g<0>", one_line(text))
    escaped = re.sub(r"^(\d*)([-+=.)])(?=\s|$|[-=])", r"\1\\\2", escaped)
    # Links, emoji and icons are found after unescaping, so a word joiner has to break them up.
    return re.sub(r"(?i)(:(?=[\w/+-])|@(?=\w)|www(?=\.))", "\\1\u2060", escaped)


def latex(text: str) -> str:
    r"""Escape text for pdfLaTeX, with no package.

    >>> print(latex("a_b & 50%, λ = -1"))
    a\_b \& 50\%, $\lambda$ = $-$1
    """
    minus = re.sub(r"(?<![^\s(\[])-(?=\d)", "−", one_line(text))
    return "".join(_LATEX.get(character, character) for character in minus)
