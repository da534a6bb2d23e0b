"""Where the table is in a text file: its separator, its header and its first row of data."""

import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass

from gae_core import _vocabulary as vocabulary
from gae_core._decoding import spelling
from gae_core._finding import Finding

SAMPLE_ROWS = 40
_ONE_COLUMN = "\x1f"
_BLANK = re.compile(r"\t|(?<=[^\W\d])\xa0+")  # Between digits, a no-break space marks thousands.
_REMARK = re.compile(r"[\[(][\d.]*[a-df-z]")
_WRAPPED_ARRAY = re.compile(  # as pandas saves one of NumPy's, or a list below its title
    r',"\[[-+\d. e]{40,80}\r?\n|\A[^"\n]{1,999}\n"\[[-+\d., e]{40}'
)
_STATED = re.compile(r".{0,200}\w ?[=:] ?\S+ +\w+ ?[=:]")
_SEED = re.compile(r"(?i)(seed|run|trial)[ _]?\d+")
_MANY_COMMENTS = re.compile(r"(?:#(?!\d)[^\r\n]*+[\r\n]++(?=#)){15,}+")
_COMMENTS = re.compile(r"(?:#[^\r\n]*+[\r\n]++)++")
_SETTINGS = re.compile(r"(?:[\w. /-]++(?:[:=][^\r\n]*+|,[^,\r\n]*+)[\r\n]++(?![-\d])){6,}+")

Row = tuple[int, list[str]]
"""The number of the line on which a row ends, and its cells."""


@dataclass(frozen=True)
class Layout:
    """The shape of a table, judged from its first rows."""

    separator: str
    header: list[str]
    """Empty where the table has none."""
    skipped_lines: int
    """The lines above the data, the header's included."""
    sample: list[list[str]]
    """The first rows of data."""
    findings: list[Finding]
    is_padded: bool
    """Several tabs in a row only align the columns, and stand for no blank cell."""


def find_layout(text: str, name: str) -> Layout:
    """Find the table in the start of a file.

    >>> layout = find_layout("My runs\\n\\nstep;reward\\n1;0,5\\n", "a.csv")
    >>> layout.separator, layout.header, layout.skipped_lines
    (';', ['step', 'reward'], 3)
    """
    text = _without_preamble(text)
    separator, rows, findings = _separator(text, name)
    first = _first_data_row(rows, is_csv=name.lower().endswith(".csv"))
    above, body = rows[:first], [cells for _, cells in rows[first:]]
    width = max(map(_width, body), default=0)
    # In a printout, a remark such as [3s] may follow the numbers, under no title.
    has_remark = separator == " " and width > 2 and all(_REMARK.match(c[-1]) for c in body[:5])
    width -= has_remark
    # Titles, notes and units lie above the data too. The header spans it, and has known names.
    header = max(
        reversed([cells for _, cells in above]),
        key=lambda cells: (
            _width(cells) >= width,
            _known_names(cells),
            min(_filled(cells), width),
            len(set(cells)) > 1,
        ),
        default=[],
    )
    if _is_no_header(header, body, width):
        header = []
    if separator != " " and len(set(header)) < len(header):
        header = _stacked([cells for _, cells in above], width) or header
    if separator != " ":
        header = _above_an_index([cells for _, cells in above], width) or header
    if separator == " " and len(header) > width:
        line = next(number for number, cells in above if cells is header)
        header = (
            _spaced_titles(re.split(r"\r\n?|\n", text, maxsplit=line)[line - 1], width) or header
        )
    if separator == " " and header:
        header = [title.rstrip(",") for title in header]
        # A printed DataFrame has no title above its index.
        is_indexed = [cells[0] for cells in body[:2]] == ["0", "1"] and len(header) == width - 1
        header = ["", *header] if is_indexed else header
        header += ["remark"] * (has_remark and len(header) == width)
    if header == ["0"]:
        message = f"{name}: the first line, 0, was read as the header that pandas writes."
        findings.append(Finding("rows_skipped", "info", message))
    is_padded = separator == "\t" and _is_padded([*filter(None, [header]), *body], above)
    return Layout(separator, header, above[-1][0] if above else 0, body, findings, is_padded)


def _is_no_header(cells: list[str], body: list[list[str]], width: int) -> bool:
    """Say whether the likeliest row above the data is only a title, a rule or some settings."""
    is_indexed = _width(cells) == width and _known_names(cells)  # by levels that have no titles
    is_rule = re.fullmatch(r"[-=_*]{3,}", "".join(cells))
    if is_rule or (2 * _filled(cells) < width and not is_indexed):
        return True
    if width == 2 and _width(cells) == 1 and "." in body[-1][-1]:  # no decimal comma
        return not (_known_names(cells) or vocabulary.is_other_metric(cells[0][:99]))
    # as in numpy.savetxt(..., header="lr=0.1 seed=3")
    return width == 1 and bool(_STATED.match(" ".join(cells))) and not _known_names(cells)


def _without_preamble(text: str) -> str:
    """Blank the comments or settings above a header, where they would fill the sample."""
    ends = (found.end() for lines in (_COMMENTS, _SETTINGS) if (found := lines.match(text)))
    for end in ends:
        if _known_names(re.split(r"[,;\t]", text[end : end + 2000].partition("\n")[0])) > 1:
            break
    else:
        end = found.end() if (found := _MANY_COMMENTS.match(text)) else 0
    return re.sub(r"[^\r\n]", "", text[:end]) + text[end:]


def _stacked(rows: list[list[str]], width: int) -> list[str]:
    """Join rows of titles, as pandas writes the levels of its columns, if that tells them apart.

    >>> _stacked([["", "PPO", "", "SAC", ""], ["step", "a", "b", "a", "b"]], 5)
    ['step', 'PPO_a', 'PPO_b', 'SAC_a', 'SAC_b']
    """
    index = rows[-1][0] if _width(rows[-1]) == 1 else ""
    full = [row[:width] for row in reversed(rows) if _filled(row) > 1]
    levels = list(itertools.takewhile(lambda row: len(row) == width, full))[::-1]
    if len(levels) < 2:
        return []
    filled = zip(*map(_filled_on, levels[:-1]), levels[-1], strict=True)
    titles, upper = [], []
    for *above, last in filled:
        if vocabulary.axis_rank(last) or vocabulary.role(last) or not last:  # The corner.
            named = index or next(filter(vocabulary.axis_rank, [last, *above]), "")
            titles.append(named or ("" if last else above[0]))
        else:
            titles.append("_".join(dict.fromkeys(filter(None, [*above, last]))))
            upper += above
    is_shared = len(set(upper)) < len(upper) or all(map(vocabulary.algorithms, upper))
    # Below seeds, titles that come again are read as they are.
    is_told = not (any(map(spelling.is_number, upper)) or all(map(_SEED.fullmatch, upper)))
    return titles if is_shared and is_told and len(set(titles)) == width else []


def _above_an_index(rows: list[list[str]], width: int) -> list[str]:
    """Join the levels of pandas' columns, where a row of its own names several of the index.

    >>> rows = ["algo,,PPO,", "seed,,0,1", "env,step,,"]
    >>> _above_an_index([row.split(",") for row in rows], 4)
    ['env', 'step', 'PPO_seed0', 'PPO_seed1']
    """
    index = rows[-1][: _width(rows[-1])] if len(rows) > 2 else []
    is_told = all(index) and any(vocabulary.axis_rank(n) or vocabulary.role(n) for n in index)
    if not (is_told and 1 < len(index) < width):
        return []
    levels = [row[:width] for row in rows[:-1] if len(row) >= width and row[len(index)]]
    if len(levels) < 2 or not all(levels[-1][len(index) :]):
        return []
    parts = []
    for level in levels:
        name, cells = "".join(level[: len(index)]), _filled_on(level[len(index) :])
        parts.append([name * spelling.is_number(cell) + cell for cell in cells])
    return [*index, *map("_".join, zip(*parts, strict=True))]


def _filled_on(cells: list[str]) -> list[str]:
    """Repeat each title over the cells that were merged with it."""
    last = ""
    return [last := cell or last for cell in cells]


def _spaced_titles(line: str, width: int) -> list[str]:
    """Split a header whose titles have spaces of their own, as ``Step  Seed 0  Seed 1`` has."""
    readings = (re.split(gap, line.strip("# ")) for gap in (r"\s{2,}|\t", r"\s+(?![\s\d])"))
    return next((titles for titles in readings if len(titles) == width), [])


def _is_padded(rows: list[list[str]], above: list[Row]) -> bool:
    """Say whether all rows fill as many cells, in columns that do not line up."""
    places = {tuple(i for i, cell in enumerate(cells) if cell) for cells in rows}
    counts = set(map(len, places))
    titled = {_filled(cells) for _, cells in above[-1:]}
    return (
        len(places) > 1 and len(counts) == 1 and titled <= counts and all(p[0] == 0 for p in places)
    )


def split_rows(text: str, separator: str) -> list[Row]:
    """Return the first rows that are not blank."""
    lines = (line.lstrip("# ") for line in io.StringIO(text, newline=None))
    if separator == " ":
        lines = (_BLANK.sub(" ", line).strip() for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return list(itertools.islice((row for row in rows if any(row[1])), SAMPLE_ROWS))


def _separator(text: str, name: str) -> tuple[str, list[Row], list[Finding]]:
    for separator in "\t;|":
        if separator in text and _splits(rows := _tried(text, separator)):
            if not _is_within_cells(separator, commas := _tried(text, ",")):
                return separator, rows, []
            return ",", commas, []
    if _WRAPPED_ARRAY.search(text):
        return ",", split_rows(text, ","), []
    lines = _tried(text, _ONE_COLUMN)
    data = [cells[0] for _, cells in lines[_first_data_row(lines) :]]
    # A lone total below a table makes no column.
    is_footer = len(data) == 1 and len(lines) > 2 and _splits(_tried(text, ",")[:-1])
    if (
        data
        and not is_footer
        and all(spelling.is_number(line) or spelling.is_blank(line) for line in data)
    ):
        return _one_column_or_two(text, name, lines, data)
    commas, spaces = _tried(text, ","), _tried(text, " ") if " " in text else []
    last_cells = spaces[-1][1] + spaces[len(spaces) // 2][1] if spaces else []
    if _splits(spaces) and all(map(spelling.is_number, last_cells)):
        return " ", spaces, []
    if _splits(commas):
        return ",", commas, []
    return (
        (" ", spaces, []) if _splits(spaces) else (_ONE_COLUMN, split_rows(text, _ONE_COLUMN), [])
    )


def _is_within_cells(mark: str, by_commas: list[Row]) -> bool:
    """Say whether a header with commas alone fits the rows, whose cells hold lists as in a|b."""
    rows = [cells for _, cells in by_commas]
    titles = next((i for i, cells in enumerate(rows) if _known_names(cells) > 1), len(rows))
    if len({len(cells) for cells in rows[titles:-1]}) != 1 or len(rows[titles]) < 3:
        return False
    return not any(mark in title or spelling.is_number(title) for title in rows[titles])


def _tried(text: str, separator: str) -> list[Row]:
    """Split by a separator that may be the wrong one, making a wide row one overlong cell."""
    try:
        return split_rows(text, separator)
    except csv.Error:
        return []


def _one_column_or_two(
    text: str, name: str, lines: list[Row], data: list[str]
) -> tuple[str, list[Row], list[Finding]]:
    """Tell ``1,5`` as a step and a reward from ``1,5`` as one and a half."""
    heading = [cells[0] for _, cells in lines[: len(lines) - len(data)]][-1:]
    separator = "," if any("," in line for line in data) else " "
    if '"' + data[-1] in text or not any(separator in line for line in data):
        return _ONE_COLUMN, lines, []
    rows = split_rows(text, separator)
    if separator == " " or (heading and "," in heading[0]):
        return separator, rows, []
    starts = [re.match(r"(\d{1,18}),", line) for line in data]
    steps = [int(start[1]) for start in starts if start]
    if heading or len(steps) < len(data) or any(a >= b for a, b in itertools.pairwise(steps)):
        return _ONE_COLUMN, lines, []
    message = (
        f'{name}: "{data[0]}" was read as two numbers. If the comma is a decimal mark, '
        "put a heading such as reward above the column."
    )
    return ",", rows, [Finding("decimal_comma", "warning", message)]


def _splits(rows: list[Row]) -> bool:
    """Say whether most rows that hold a number have several cells."""
    widths = [len(cells) for _, cells in rows if re.search(r"\d", "".join(cells))]
    widths = widths or [len(cells) for _, cells in rows]  # only flags, or only NaN
    numeric = any(len(cells) > 1 and any(map(spelling.is_number, cells)) for _, cells in rows[-5:])
    return numeric and (2 * sum(width > 1 for width in widths) > len(widths) or widths[-1] > 1)


def _first_data_row(rows: list[Row], *, is_csv: bool = False) -> int:
    """Return the first row with no word in any column of numbers."""
    votes: Counter[tuple[int, bool]] = Counter(
        (column, spelling.is_number(cell))
        for _, cells in rows[max(len(rows) // 2, len(rows) - 5) :]
        for column, cell in enumerate(cells)
        if not spelling.is_blank(cell)
    )
    numeric = {column for column, _ in votes if votes[column, True] >= votes[column, False]}
    usual = min((_filled(cells) for _, cells in rows[len(rows) // 2 :]), default=0)
    widest = 0
    if _counts_from_the_top([cells for _, cells in rows[:4]], numeric):
        return 0
    for index, (_, cells) in enumerate(rows):
        judged = [cell for i, cell in enumerate(cells) if i in numeric]
        judged = [cell for cell in judged if not spelling.is_blank(cell)]
        if widest < 2 and _numbered_header(cells, rows[index + 1 :], is_csv=is_csv):
            return index + 1
        numbers = sum(map(spelling.is_number, judged))
        below_header = widest >= max(_width(cells) - 1, usual) and widest > 1 and numbers
        # A running mean is blank in the first rows. A header's blank is in its corner.
        is_full = _filled(cells) >= usual or (_has_gaps(cells, rows[-2:]) and not widest)
        if numbers == len(judged) and numbers and (below_header or is_full):
            return index
        if below_header and 2 * numbers >= len(judged) and not _names_next(rows, index):
            return index
        has_corner = not cells[0] and not numbers  # above pandas' index
        widest = max(widest, _filled(cells) + has_corner)
    return min(1, len(rows))


def _has_gaps(cells: list[str], data: list[Row]) -> bool:
    """Say whether a row starts with two numbers, and has a cell for each column of the data."""
    starts = len(cells) > 2 and all(map(spelling.is_number, cells[:2]))
    return starts and len(cells) == len(data[0][1])


def _counts_from_the_top(rows: list[list[str]], numeric: set[int]) -> bool:
    """Tell a first row from a header: it has only its x, or a bad cell beside a column of words."""
    if len(rows) < 4 or not all(cells[0].isdecimal() and len(cells[0]) < 19 for cells in rows):
        return False
    gaps = {int(later[0]) - int(cells[0]) for cells, later in itertools.pairwise(rows)}
    if min(gaps) <= 0 or len(set(map(len, rows))) > 1:
        return False
    has_only_x = len(rows[0]) > 1 and not any(re.match(r"[^#]", cell) for cell in rows[0][1:])
    has_words = len(numeric) < len(rows[0]) and len(gaps) == 1
    return has_only_x or (has_words and not _known_names(rows[0]))


def _names_next(rows: list[Row], index: int) -> bool:
    """Say whether a header is still to come, as below a note such as ``seeds,5``."""
    return any(not any(map(spelling.is_number, cells)) for _, cells in rows[index : index + 4])


def _numbered_header(cells: list[str], following: list[Row], *, is_csv: bool) -> bool:
    """Recognize the names 0, 1, 2, … that pandas gives to unnamed columns, or seeds from 1."""
    names = cells[cells[0] == "" : _width(cells)]
    first = int(names[0] == "1" and 2 < len(names) <= len(following))
    if not following or names != [str(first + i) for i in range(len(names))]:
        return False
    below = following[0][1]
    if cells[0] == "":
        return below[0] == "0"
    # In a column of fractions, a whole number would have its point too.
    columns = zip(*(row for _, row in following), strict=False)
    has_points = len(following) >= 10 and any(all("." in c for c in cells) for cells in columns)
    if len(names) == 1:
        return has_points and is_csv
    return (has_points and below[0] != "1") or all("." in cell for cell in below if cell)


def _known_names(cells: list[str]) -> int:
    return sum(bool(vocabulary.reward_rank(c[:99]) or vocabulary.axis_rank(c[:99])) for c in cells)


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _width(cells: list[str]) -> int:
    return max((i + 1 for i, cell in enumerate(cells) if cell), default=0)
