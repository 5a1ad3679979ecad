"""Tell the row that names the columns from titles, units and data."""

import re
from collections.abc import Sequence

from matport.files.text.cells import MANY, VALUE, Row, most_match
from matport.runtime.errors import MatportError

PREFIXED = r"[pnuµμmcdhkMG]?(m|g|s|[lL]|A|V|W|Wh|J|N|K|T|Hz|Pa|bar|mol|M|eV|cal|rad|ohm|Ω|B|Gy|Sv)"
SPELLED_OUT = (
    r"(?i:(micro|milli|centi|kilo)?(met(er|re)|gram|lit(er|re)|sec|second|volt|watt)s?"
    r"|(min|minute|hr|hour|day|week|month|yr|year|deg|degree|radian|pixel|count|unit|lb|pound"
    r"|ounce|mile|tonne|dollar|euro)s?|inch(es)?|feet|percent|celsius|kelvin|deg ?[CF]"
    r"|ppm|ppb|rpm|bpm|mph|psi|mmHg|atm|usd|eur|gbp|a\.u\.|px|pcs|ft|oz|ha)"
)
ONE_UNIT = rf"({PREFIXED}|{SPELLED_OUT}|in|h|°[CF]?|[%‰$€£])(\^?-?\d|[²³])?"
UNIT = re.compile(rf"[(\[].*[)\]]|(1/)?{ONE_UNIT}([/*·. ]{ONE_UNIT}){{0,3}}")
"""Anything in brackets, a common unit, or a product or ratio such as `m/s^2`."""
NO_UNIT = ("", "-", "1")
"""What a row of units has for a column without one."""


def holds_units(row: Row) -> bool:
    """Whether most cells are units, and none is a measured number."""
    filled = [cell for cell in row.cells if cell not in NO_UNIT]
    if any(re.search(r"\d", cell) and VALUE.fullmatch(cell) for cell in filled):
        return False
    return most_match(UNIT, filled)


def among_headings(
    above: list[Row],
    comments: list[Row],
    lines: list[str],
    delimiter: str,
    width: int,
    wanted: Sequence[str],
) -> Row | None:
    """The header among the rows above the data, or else among the comments there.

    A header has a cell for each column. If several rows do, these rules decide in turn: it has the
    `wanted` names; it stands over a row of units; its names differ from each other.
    """
    # A longer header means that the rows lack their last values. Between spaces, it is a title.
    fitting = [
        row
        for row in above
        if len(row.used) == width or (len(row.used) > width and delimiter != " ")
    ]
    if all(map(holds_units, fitting)):
        fitting = sorted(fitting + comments)
    if not fitting:
        return None

    lowered = {name.lower() for name in wanted}
    fitting = _best(fitting, [len(lowered & _distinct_names(row)) for row in fitting])
    fitting = _best(fitting, [len(row.used) == width for row in fitting])
    for upper, lower in reversed(list(zip(fitting, fitting[1:], strict=False))):
        if holds_units(lower) and not _is_title_over_a_letter(upper, lower):
            return upper
    fitting = _best(fitting, [len(_distinct_names(row)) for row in fitting])
    if len(fitting) > 1 and _could_be_header_and_units(fitting[-2], fitting[-1], lines, delimiter):
        upper, lower = fitting[-2:]
        raise MatportError(
            f"line {upper.line} or line {lower.line} may be the columns' names; say --skip "
            f"{upper.line} for the lower one, or give the names with --columns"
        )
    return fitting[-1]


def _best(rows: list[Row], scores: Sequence[int]) -> list[Row]:
    most = max(scores)
    return [row for row, score in zip(rows, scores, strict=True) if score == most]


def _distinct_names(row: Row) -> set[str]:
    return {cell.lower() for cell in row.cells if cell}


def _is_title_over_a_letter(upper: Row, lower: Row) -> bool:
    """Over a single column, a phrase and then `T` are a title and a name, not a name and teslas."""
    return len(upper.used) == 1 and " " in upper.cells[0] and len(lower.cells[0]) == 1


def _could_be_header_and_units(upper: Row, lower: Row, lines: list[str], delimiter: str) -> bool:
    """Whether the upper row is written like a header, so the lower may hold unknown units.

    A title has as many cells as the table only by chance: between spaces, or as prose with ", ".
    """
    if delimiter == " " or len(upper.used) == 1 or lower.line != upper.line + 1:
        return False
    if upper.cells == lower.cells or holds_units(upper) or not lines[upper.line - 1]:
        return False
    return (", " in lines[upper.line - 1]) == (", " in lines[lower.line - 1])


def is_header(head: list[Row], said: bool | None) -> bool:
    """Whether the first row of numbers is a header, as the user `said` or as pandas writes one.

    Raises if it may be either: rising whole numbers, such as years, unlike the other rows.
    """
    if said is not None:
        return said
    first, *others = [_whole_numbers(row) for row in head]
    if not first or first != sorted(set(first)):
        return False
    whole_others = [numbers for numbers in others if numbers]
    from_zero = first[0] == 0 and _counts_up(first)
    if from_zero and head[0].cells[0] == "":  # `,0,1,2` over pandas' index
        return True
    alone_counts_up = _counts_up(first) and not any(map(_counts_up, whole_others))
    unlike_the_others = len(head) >= MANY and (not whole_others or alone_counts_up)
    if from_zero or unlike_the_others:
        raise MatportError(
            f"line {head[0].line} may be the columns' names; say --header or --no-header"
        )
    return False


def _whole_numbers(row: Row) -> list[int]:
    """The row's numbers if they are all whole, and otherwise none."""
    numbers = [cell for cell in row.cells if VALUE.fullmatch(cell)]
    return list(map(int, numbers)) if all(map(str.isdecimal, numbers)) else []


def _counts_up(numbers: list[int]) -> bool:
    return numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def over_row_names(above: list[Row], head: list[Row], width: int) -> Row | None:
    """R's header, which is one cell short because it has none over the row names."""
    firsts = [row.cells[0] for row in head]
    row_names = {cell for cell in firsts if cell.isdigit() or not VALUE.fullmatch(cell)}
    if above and len(above[-1].cells) == width - 1 and len(row_names) == len(head):
        return above[-1]
    return None


def without_comment_mark(names: list[str]) -> list[str]:
    """`#x` is the column x, but a bare `#` is a name."""
    return [names[0].lstrip("#%/ ") or names[0], *names[1:]]
