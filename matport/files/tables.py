"""Read a text table of numbers as people, spreadsheets and MATLAB save it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from matport.files.mat import OCTAVE_ADVICE
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
"""In the order in which they are tried: a comma may be a decimal mark, and a space padding."""
MISSING = re.compile(r"na|#?n/a|null|none|[-?.]|#[a-z/0]+[!?]")
"""Words for a missing value, and a spreadsheet's errors."""
SAMPLE = 200
"""The number of lines that decide the layout, and that are converted at a time."""

Row = tuple[int, list[str]]
"""A line number and its cells."""


class Table(NamedTuple):
    values: Floats
    names: list[str] | None
    notes: list[str]


def read_table(
    path: Path,
    columns: Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Table:
    """The chosen columns (all by default). The other arguments settle what is left ambiguous."""
    text = path.read_text("utf-8-sig", errors="replace")
    if "\0" in text:
        raise MatportError(f"{path} is not UTF-8 text; save it as CSV UTF-8, .mat or .npy")
    if re.search(r"^# name: .*\n# type: ", text[:1000], re.MULTILINE):
        raise MatportError(f"{path} is in Octave's text format; {OCTAVE_ADVICE}")
    lines = text.replace("\N{MINUS SIGN}", "-").split("\n")
    del text
    try:
        return _parse(lines, columns, delimiter, decimal, header)
    except (MatportError, csv.Error) as error:
        raise MatportError(f"{path}: {error}") from None


def pick_columns(columns: Sequence[str], names: Sequence[str] | None, width: int) -> list[int]:
    """The positions meant by names (in any letter case), 1-based numbers or ranges such as 2-5."""
    picked: list[int] = []
    for column in map(str.strip, columns):
        named = [i for i, name in enumerate(names or []) if name == column]
        named = named or [i for i, name in enumerate(names or []) if name.lower() == column.lower()]
        span = re.fullmatch(r"(\d+)(?:[-:](\d+))?", column)
        if len(named) > 1:
            raise MatportError(f"several columns are named {column!r}; choose by number")
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= width:
            picked += range(int(span[1]) - 1, int(span[2] or span[1]))
        elif named:
            picked += named
        else:
            known = f"named {', '.join(names)} and " if names else ""
            raise MatportError(f"no column {column!r}; they are {known}numbered 1 to {width}")
    if len(set(picked)) < len(picked):
        raise MatportError("--columns takes a column twice")
    return picked


def _parse(
    lines: list[str],
    columns: Sequence[str] | None,
    delimiter: str | None,
    decimal: str | None,
    header: bool | None,
) -> Table:
    mark = DELIMITERS[delimiter] if delimiter else _find_delimiter(lines)
    rows = _rows(lines, mark)
    sample = list(islice(rows, SAMPLE))
    start, width = _find_start(sample, header)
    names = _names(sample[:start], width, or_wider=mark != " ")
    width = len(names) if names else width
    if mark == "," and not (delimiter or names) and width == 2 and start:
        _refuse_one_column_of_decimal_commas(sample[start:])
    if columns is None and names and not all(names):
        raise MatportError(
            f"column {names.index('') + 1} has no name and may be row numbers; use --columns"
        )
    picked = list(range(width)) if columns is None else pick_columns(columns, names, width)
    comma = (
        decimal == "comma"
        if decimal
        else _has_decimal_commas(lines, mark, sample[start][0], picked)
    )

    parts, body = [], chain(sample[start:], rows)
    while batch := list(islice(body, SAMPLE)):
        for number, cells in batch:
            if len(cells) > width and any(map(str.strip, cells[width:])):
                raise MatportError(f"line {number}, column {width + 1}: more cells than expected")
            if len(cells) < width and (mark == " " or len(cells) <= max(picked)):
                raise MatportError(f"line {number}, column {len(cells) + 1}: a value is missing")
        try:
            parts.append(_floats([cells[i] for _, cells in batch for i in picked], comma))
        except ValueError:
            raise next(_bad_cells(batch, picked, names, comma)) from None

    skipped = [str(number) for number, _ in sample[:start]]
    notes = [f"lines {', '.join(skipped)} were read as title and header"] * (len(skipped) > 1)
    if len(skipped) == 1 and not names:
        notes = [f"line {skipped[0]} was read as a title"]
    table = np.concatenate(parts).reshape(-1, len(picked))
    return Table(table, [names[i] for i in picked] if names else None, notes)


def _find_delimiter(lines: list[str]) -> str:
    """The first mark that most of the last lines have, outside quotes."""
    last = [
        re.sub('"[^"]*"', "x", line).strip(" ")
        for line in islice(filter(str.strip, reversed(lines)), SAMPLE)
    ]
    for mark in DELIMITERS.values():
        if 2 * sum(mark in line for line in last) > len(last):
            return mark
    return ";"  # one column, in which a title may have spaces and commas


def _rows(lines: list[str], mark: str) -> Iterator[Row]:
    if mark == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)):
            yield reader.line_num, cells


def _is_value(cell: str) -> bool:
    """Whether a cell is a number in any notation, or a word for a missing one."""
    cell = cell.strip().lower()
    return bool(
        MISSING.fullmatch(cell) or re.fullmatch(r"[-+]?([.,]?\d[\d.,]*(e[-+]?\d+)?|nan|inf)", cell)
    )


def _used_width(cells: list[str]) -> int:
    return max(i for i, cell in enumerate(cells, 1) if cell.strip())


def _find_start(sample: list[Row], header: bool | None) -> tuple[int, int]:
    """The position of the first row of data, and the number of columns in a typical row."""
    shapes = [tuple(map(_is_value, cells[: _used_width(cells)])) for _, cells in sample]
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

    number, first = sample[start]
    if header and len(sample) > start + 1 and not _names(sample[:start], width):
        return start + 1, width
    # pandas names unnamed columns 0, 1, 2, ...
    numbered = not start and width > 1 and first == [str(i) for i in range(width)]
    if header is None and numbered and not all("".join(cells).isdigit() for _, cells in sample):
        raise MatportError(f"line {number} may be column numbers; say --header or --no-header")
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


def _refuse_one_column_of_decimal_commas(rows: list[Row]) -> None:
    if all(re.fullmatch(r"[-+]?\d+(,\d+)?", ",".join(cells)) for _, cells in rows):
        number, cells = rows[0]
        raise MatportError(
            f"line {number}: {','.join(cells)} may be one number or two; say --delimiter comma "
            "for two, or --delimiter semicolon for one"
        )


def _has_decimal_commas(lines: list[str], mark: str, first: int, picked: list[int]) -> bool:
    """Whether the decimal mark is a comma. No mark is ever taken for a thousands separator."""
    # Where semicolons part the cells, a point may part thousands.
    suspect = re.compile("[,.]" if mark == ";" else ",")
    if not any(suspect.search(line) for line in lines[first - 1 :] if mark != "," or '"' in line):
        return False
    doubtful, whole_numbers = "", False
    for number, cells in _rows(lines, mark):
        for cell in (cells[i].strip() for i in picked if i < len(cells) and number >= first):
            if re.fullmatch(r"[-+]?[1-9]\d{0,2}[,.]\d{3}", cell) and suspect.search(cell):
                doubtful = doubtful or f"line {number}: {cell}"
            elif suspect.search(cell) and _is_value(cell):
                return cell.count(",") == 1 and "." not in cell
            else:
                whole_numbers = True
    if doubtful and (whole_numbers or mark != ";"):
        raise MatportError(
            f"{doubtful} may have a decimal mark or a thousands separator; say --decimal comma or "
            "--decimal point, or save the numbers without separators"
        )
    return "," in doubtful


def _floats(cells: list[str], comma: bool) -> Floats:
    joined = "".join(cells)
    if "_" in joined or (comma and "." in joined):  # float reads 1_0, and 1.000 may be a thousand
        raise ValueError
    values = np.array([cell.replace(",", ".") for cell in cells] if comma else cells, dtype=float)
    if not np.isfinite(values).all():
        raise ValueError
    return values


def _bad_cells(
    rows: list[Row], picked: list[int], names: list[str] | None, comma: bool
) -> Iterator[MatportError]:
    for (number, cells), i in product(rows, picked):
        cell = cells[i].strip()
        try:
            _floats([cell], comma)
        except ValueError:
            if not cell or MISSING.fullmatch(cell.lower()):
                problem = "a value is missing"
            elif _is_value(cell) and ("," in cell or comma):
                problem = f"{cell!r} mixes decimal marks or has a thousands separator"
            else:
                problem = f"{cell[:40]!r} is not a finite number; fix it or use --columns"
            name = f" ({names[i]})" if names else ""
            yield MatportError(f"line {number}, column {i + 1}{name}: {problem}")
