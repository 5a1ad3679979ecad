"""Work out a text table's layout: its delimiter, its headings and its decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from matport.runtime.errors import MatportError

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
"""In the order in which they are tried: a comma may be a decimal mark, and a space padding."""
MISSING = re.compile(r"na|#?n/a|null|none|[-?.]|#[a-z/0]+[!?]")
"""Words for a missing value, and a spreadsheet's errors."""
SAMPLE = 200
"""The number of lines that decide the layout, and that are converted at a time."""

Row = tuple[int, list[str]]
"""A line number and its cells."""


def find_delimiter(lines: list[str]) -> str:
    """The first mark that most of the last lines have, outside quotes."""
    last = [
        re.sub('"[^"]*"', "x", line).strip()
        for line in islice(filter(str.strip, reversed(lines)), SAMPLE)
    ]
    for mark in DELIMITERS.values():
        if 2 * sum(mark in line for line in last) > len(last):
            return mark
    return ";"  # one column, in which a title may have spaces and commas


def split_rows(lines: list[str], mark: str) -> Iterator[Row]:
    if mark == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    done = 0
    for cells in reader:
        # A quoted cell may run over several lines, but not over lines that are rows themselves.
        inside = lines[done + 1 : reader.line_num]
        if inside and any(line.count(mark) >= lines[done].count(mark) > 0 for line in inside):
            raise MatportError(f"line {done + 1}: a quote is not closed, and hides the next rows")
        done = reader.line_num
        if any(map(str.strip, cells)):
            yield reader.line_num, cells
        elif lines[reader.line_num - 1] == '""':  # how pandas writes NaN in a single column
            yield reader.line_num, ["NA"]


def is_value(cell: str) -> bool:
    """Whether a cell is a number in any notation, or a word for a missing one."""
    cell = cell.strip().lower()
    return bool(
        MISSING.fullmatch(cell)
        or re.fullmatch(r"[<>]?[-+]?([.,]?\d[\d.,]*([de][-+]?\d+)?|nan|inf)", cell)
    )


def _used_width(cells: list[str]) -> int:
    return max(i for i, cell in enumerate(cells, 1) if cell.strip())


def find_heading(
    sample: list[Row], header: bool | None, spaced: bool
) -> tuple[int, int, list[str] | None, list[str]]:
    """The position of the first row of data, the number of columns, their names, and notes."""
    start, width = _find_start(sample)
    (number, first), notes = sample[start], []
    names = _names(sample[:start], width, or_wider=not spaced)
    if not names and header is not False and len(sample) > start + 1:
        counting = [str(i) for i in range(width)]
        whole = [
            all(c.strip().isdigit() for c in cells if is_value(c)) for _, cells in sample[start:]
        ]
        if header or first == ["", *counting[:-1]]:  # pandas' header over an index
            start += 1
            names = _names(sample[:start], width)
        elif first == counting and not all(whole) and (width > 1 or not any(whole[1:])):
            raise MatportError(f"line {number} may be column numbers; say --header or --no-header")
        elif whole[0] and not any(whole[1:]):
            notes.append(f"line {number} was read as data; if it is a header, say --header")
    row_numbers = [cells[0] for _, cells in sample[start : start + 3]] == ["1", "2", "3"]
    if not names and row_numbers and (short := _names(sample[:start], width - 1)):
        names = ["", *short]  # R leaves its row numbers out of the header
    if start:
        lines = ", ".join(str(number) for number, _ in sample[:start])
        notes.append(f"line {lines}: read as title or header, not as data")
    return start, len(names) if names else width, names, notes


def _find_start(sample: list[Row]) -> tuple[int, int]:
    """The position of the first row of data, and the number of columns in a typical row."""
    shapes = [tuple(map(is_value, cells[: _used_width(cells)])) for _, cells in sample]
    common = Counter(shape for shape in reversed(shapes) if any(shape)).most_common()
    if not common:
        raise MatportError("there are no rows of numbers")
    typical = max(common, key=lambda entry: (entry[1], len(entry[0]), sum(entry[0])))[0]
    start, width = shapes.index(typical), len(typical)
    # A row just above with a number in it is damaged data, unless it is a title such as "Run 3".
    while start and any(shapes[start - 1]):
        cells = sample[start - 1][1]
        title = not shapes[start - 1][0] and len(cells) < width or re.match(r"[#%]( |$)", cells[0])
        if title and not _names(sample[: start - 1], width):
            break
        start -= 1
    return start, width


def _names(headings: list[Row], width: int, or_wider: bool = False) -> list[str] | None:
    """The lowest heading that has a cell for each column, without its comment mark."""
    wider = None
    for _, cells in reversed(headings):
        names = [cell.strip() for cell in cells[: _used_width(cells)]]
        if names[0] in ("#", "%") and len(names) == width + 1:
            del names[0]
        if len(names) == width:
            return [names[0].lstrip("#% ") or names[0], *names[1:]]
        if or_wider and len(names) > width:
            wider = wider or names
    return wider


def refuse_one_column_of_decimal_commas(sample: list[Row], start: int) -> None:
    """Pairs of whole numbers are doubtful under a one-cell heading, or with a leading zero."""
    rows = [",".join(cells) for _, cells in sample[start:]]
    doubtful = start or any(re.search(r",0\d", row) for row in rows)
    if doubtful and all(re.fullmatch(r"[-+]?\d+(,\d+)?", row) for row in rows):
        number, cells = sample[start]
        raise MatportError(
            f"line {number}: {','.join(cells)} may be one number or two; say --delimiter comma "
            "for two, or --delimiter semicolon for one"
        )


def has_decimal_commas(lines: list[str], mark: str, first: int, picked: list[int]) -> bool:
    """Whether the decimal mark is a comma. No mark is ever taken for a thousands separator."""
    # Where semicolons part the cells, a point may part thousands.
    suspect = re.compile("[,.]" if mark == ";" else ",")
    if not any(suspect.search(line) for line in lines[first - 1 :] if mark != "," or '"' in line):
        return False
    doubtful, whole_numbers = "", False
    for number, cells in split_rows(lines, mark):
        for cell in (cells[i].strip() for i in picked if i < len(cells) and number >= first):
            if re.fullmatch(r"[-+]?[1-9]\d{0,2}[,.]\d{3}", cell) and suspect.search(cell):
                doubtful = doubtful or f"line {number}: {cell}"
            elif suspect.search(cell) and is_value(cell):
                return cell.count(",") == 1 and "." not in cell
            else:
                whole_numbers = True
    if doubtful and (whole_numbers or mark != ";"):
        raise MatportError(
            f"{doubtful} may have a decimal mark or a thousands separator; say --decimal comma or "
            "--decimal point, or save the numbers without separators"
        )
    return "," in doubtful
