"""Find a text table's delimiter and its first row, or say which option settles them.

Titles and headers vary, but the last rows of a file are nearly always data. So those rows show
what a row looks like, and the table starts at the first line that looks the same.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from matport.files.text import headers
from matport.files.text.cells import SAMPLE, Row, most_match, shape, shapes, split_rows
from matport.runtime.errors import MatportError

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
"""In the order in which they are tried: a later one can also occur inside a cell."""
COMMENT = re.compile(r"\s*(#+|%+|//)(\s|$)")
DECIMAL_COMMA = r"(?i)[-+]?\d+,\d+(e[-+]?\d+)?"
ENOUGH_OF_A_LINE = 1000
"""So many characters show the delimiter, however long the line is."""


class Layout(NamedTuple):
    delimiter: str
    head: list[Row]
    """The first rows of data."""
    names: list[str]
    """The header's cells, if any. They are one short if R wrote row names."""
    width: int
    skipped: list[int]
    """The lines that are neither data nor the header."""

    @property
    def start(self) -> int:
        """The position of the first row among the lines."""
        return self.head[0].line - 1


def find_layout(
    lines: list[str],
    wanted: Sequence[str],
    delimiter: str | None,
    decimal: str | None,
    header: bool | None,
) -> Layout:
    """The layout of the table. Comments and empty rows in `lines` become empty lines.

    `wanted` are names that the header should have. The other arguments are the user's options.
    """
    with_digits = (x for x in reversed(lines) if re.search(r"\d", x) and not COMMENT.match(x))
    last = list(islice(with_digits, SAMPLE))
    if delimiter:
        mark, may_be_decimal = DELIMITERS[delimiter], False
    else:
        mark, may_be_decimal = _delimiter([line[:ENOUGH_OF_A_LINE] for line in last], decimal)

    cleared = _clear_comments_and_empty_rows(lines, mark)
    above, head, width = _first_rows(lines, last, mark)
    comments_above = {n: text for n, text in cleared.items() if n < head[0].line}
    comments = _commented_rows(comments_above, mark, width)

    names = headers.among_headings(above, comments, lines, mark, width, wanted)
    if not names and len(head) > 1 and headers.is_header(head, header):
        names = head.pop(0)
    # A header such as `x,y` shows that the comma parts two columns; a title with ", " does not.
    if may_be_decimal and (not names or ", " in lines[names.line - 1]):
        first = head[0].line
        raise MatportError(
            f"line {first}: {lines[first - 1][:40].strip()} may be one number or two; "
            "say --decimal comma for one, or --delimiter comma for two"
        )
    names = names or headers.over_row_names(above, head, width)

    skipped = {*range(1, head[0].line), *(n for n in cleared if not lines[n - 1])}
    if not names:
        return Layout(mark, head, [], width, sorted(skipped))
    cells = headers.without_comment_mark(names.used or names.cells[:1])
    return Layout(mark, head, cells, max(width, len(cells)), sorted(skipped - {names.line}))


def _delimiter(last: list[str], decimal: str | None) -> tuple[str, bool]:
    """The first mark that parts a number from most lines, and whether it may be a decimal comma."""
    tight = [re.sub(r"([,;])\s+", r"\1", line).strip() for line in last]
    a_number_and_another_cell = ".*(n.|.n).*"
    for mark in DELIMITERS.values():
        if most_match(a_number_and_another_cell, shapes(tight, mark)):
            break
    else:
        return ";", False  # there is one column, and no number has a semicolon

    words_with_commas = [word for line in last for word in line.split() if "," in word]
    if mark != "," or not most_match(DECIMAL_COMMA, words_with_commas):
        return mark, False
    if decimal == "comma" or most_match("nn+", shapes(last, " ")):  # such as `1,5 2,25`
        return " ", False
    return mark, decimal is None


def _clear_comments_and_empty_rows(lines: list[str], mark: str) -> dict[int, str]:
    """Empty those lines, and return what each held, by its number."""
    padding = mark + ' \t"'
    cleared = {}
    for i, line in enumerate(lines):
        if line.lstrip(padding)[:1] not in ("", "#", "%", "/"):
            continue
        ends_a_quoted_cell = line.count('"') % 2 == 1
        if line == '""':  # pandas writes this for NaN in a table of one column
            lines[i] = "NA"
        elif COMMENT.match(line) or not (line.strip(padding) or ends_a_quoted_cell):
            cleared[i + 1], lines[i] = line, ""
    return cleared


def _commented_rows(comments: dict[int, str], mark: str, width: int) -> list[Row]:
    """The comments that have a cell for each column. The `#` itself may be the first one's name."""
    found: dict[int, Row] = {}
    for number, comment in comments.items():
        for text in COMMENT.sub("", comment), comment:
            for row in split_rows([text], mark):
                if len(row.used) == width:
                    found.setdefault(number, Row(number, row.cells))
    return list(found.values())


def _first_rows(lines: list[str], last: list[str], mark: str) -> tuple[list[Row], list[Row], int]:
    """The rows above the data, the first rows of data, and the number of columns."""
    counts = Counter(found for found in shapes(last, mark) if "n" in found)
    usual = max(counts, key=counts.__getitem__, default="n")
    width = max((len(found.rstrip("-")) for found in counts if len(found) == len(usual)), default=0)
    numbers_as_usual = re.sub("[^n]", ".", usual)
    only_numbers = "nn+-*"

    above, rows = [], split_rows(lines, mark)
    for row in rows:
        if re.fullmatch(f"{numbers_as_usual}|{only_numbers}", shape(row.cells)):
            break
        above.append(row)
    else:
        raise MatportError("there are no rows of numbers")
    head = [row, *islice(rows, SAMPLE)]

    # A damaged first row must be reported, not skipped as a title. A title such as "Run 3", or a
    # line with the number of rows, is not one.
    starts_with_a_number, lacks_its_numbers = "n.+", numbers_as_usual.replace("n", "-")
    damaged = f"{starts_with_a_number}|{lacks_its_numbers}"
    if any(len(row.used) == width for row in above):
        damaged += "|..*n.*"  # a number in any later cell
    while above and re.fullmatch(damaged, shape(above[-1].cells)):
        if len(above) > 1 and headers.holds_units(above[-1]):
            break
        head.insert(0, above.pop())
    return above, head, width
