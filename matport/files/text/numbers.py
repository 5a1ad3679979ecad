"""Turn a text table's cells into numbers, or name the first cell that is none."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from matport.files.text.cells import MISSING, SAMPLE, VALUE, split_rows
from matport.files.text.layout import Layout
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats

SWAP_MARKS = str.maketrans(",.", ".,")
DECIMALS_OR_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
QUOTED_DECIMAL_COMMA = re.compile(r'"[-+]?\d[\d.]*,\d')


def has_decimal_commas(lines: list[str], layout: Layout, picked: list[int]) -> bool:
    """Whether the decimal mark is a comma, by the first number whose mark cannot part thousands."""
    body = lines[layout.start :]
    quoted = (line for line in body if '"' in line)
    if layout.delimiter == "," and not any(map(QUOTED_DECIMAL_COMMA.search, quoted)):
        return False

    doubtful: dict[int, str] = {}  # for each column, its first number such as 1.125
    has_whole_numbers: set[int] = set()
    for seen, row in enumerate(split_rows(lines, layout.delimiter, layout.start)):
        if seen == SAMPLE and len({(x.count("."), x.count(",")) for x in body if x}) == 1:
            break  # every row has as many marks as these, so the rest can tell nothing new
        for i in picked:
            cell = row.cells[i] if i < len(row.cells) else ""
            if DECIMALS_OR_THOUSANDS.fullmatch(cell):
                doubtful.setdefault(i, f"line {row.line}: {cell}")
            elif re.search(r"[,.]\d", cell) and VALUE.fullmatch(cell):
                return cell.count(",") == 1 and "." not in cell
            elif cell.lstrip("+-").isdigit():
                has_whole_numbers.add(i)

    for i, place in doubtful.items():
        if layout.delimiter == ";":  # either mark is a usual decimal one in such a file
            may_be_thousands = bool(has_whole_numbers)
        else:
            may_be_thousands = i in has_whole_numbers or "," in place
        if may_be_thousands:
            raise MatportError(
                f"{place} may have a decimal mark or a thousands separator; say --decimal comma "
                "or --decimal point, or save the numbers without separators"
            )
    return any("," in place for place in doubtful.values())


def all_at_once(lines: list[str], layout: Layout, picked: list[int], comma: bool) -> Floats | None:
    """The values, if each line is a row like the first and numpy can convert them."""
    body, delimiter = lines[layout.start :], layout.delimiter
    if comma:
        body = "\n".join(body).translate(SWAP_MARKS).split("\n")
        delimiter = delimiter.translate(SWAP_MARKS)
    left_out = set(range(len(layout.head[0].cells))) - set(picked)
    whether_filled: Any = dict.fromkeys(left_out, bool)
    try:
        rows = np.loadtxt(
            body,
            comments=None,
            delimiter=None if delimiter == " " else delimiter,
            converters=whether_filled or None,
            quotechar='"',
            ndmin=2,
        )
    except ValueError:
        return None
    a_row_for_each_line = len(rows) == len(body) - body.count("")
    right_width = rows.shape[1] >= layout.width and not rows[:, layout.width :].any()
    return rows.take(picked, axis=1) if a_row_for_each_line and right_width else None


def cell_by_cell(
    lines: list[str],
    layout: Layout,
    names: list[str] | None,
    picked: list[int],
    comma: bool,
    holes: bool,
) -> Iterator[float]:
    """The values of rows that are not all alike, or the first fault."""

    def fault(line: int, i: int, problem: str) -> MatportError:
        place = f"line {line}, column {i + 1}"
        if names and i < len(names) and names[i]:
            place += f" ({names[i]})"
        if not names and line == layout.head[0].line:
            problem += f". If the line is a title, say --skip {line}"
        return MatportError(f"{place}: {problem}")

    # Between spaces, nothing shows which value is missing, so every one is needed.
    needed = layout.width if layout.delimiter == " " else max(picked) + 1
    for line, cells in split_rows(lines, layout.delimiter, layout.start):
        if any(cells[layout.width :]):
            raise fault(line, layout.width, "more cells than in the other rows")
        if len(cells) < needed:
            raise fault(line, len(cells), "a value is missing")
        is_hole = holes and all(_is_missing(cells[i]) for i in picked)
        for i in picked:
            value = math.nan if is_hole else _number(cells[i], comma)
            if value is None or math.isinf(value) or (math.isnan(value) and not holes):
                raise fault(line, i, _problem(cells[i], comma))
            yield value


def _is_missing(cell: str) -> bool:
    return not cell or MISSING.fullmatch(cell) is not None


def _number(cell: str, comma: bool) -> float | None:
    if "_" in cell:  # Python would read 1_0 as ten
        return None
    try:
        return float(cell.translate(SWAP_MARKS) if comma else cell)
    except ValueError:
        return None


def _problem(cell: str, comma: bool) -> str:
    if _is_missing(cell) and cell.lower() != "nan":
        return "a value is missing"
    if VALUE.fullmatch(cell) and ("," in cell or (comma and "." in cell)):
        return f"{cell!r} mixes decimal marks or has a thousands separator"
    return f"{cell[:40]!r} is not a finite number; fix it or use --columns"
