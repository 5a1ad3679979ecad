"""Find the rows of a text table that sum up the others, and so are no observations."""

import re
from collections import Counter

import numpy as np

from matport.files.text.cells import MANY, SAMPLE, split_rows
from matport.files.text.layout import Layout
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats

WORDS = ("total", "sum", "gesamt", "mean", "average", "avg", "median", "std")
LABEL = re.compile(
    r"(?i)(.* )?(sub-?)?total(s|e)?( .*)?:?|(sum|summe|gesamt|mean|average|avg|median|std(ev)?):?"
)
"""A cell that calls its row a summary. Every such cell contains one of WORDS."""
ACCIDENT = 1e-4
"""A row is a total if an observation would come so close to the sums less often than this."""
FOOTER = 5
"""The most rows of totals, means and the like that are looked for under a table."""
MOST_DECIMALS = 12


def summary_lines(
    values: Floats, lines: list[str], layout: Layout, picked: list[int]
) -> dict[int, int]:
    """The position in `values` of each row of totals, with its line number.

    A row is known by a label such as "Total" in a column that was not `picked`, or by its sums.
    """

    def line_of_each_row() -> list[int]:
        return [row.line for row in split_rows(lines, layout.delimiter, layout.start)]

    found = _labelled_summaries(values, _labels(lines, layout, picked))
    rest = np.delete(np.arange(len(values)), found)
    rows = values[rest] if found else values

    if is_total(rows[0], rows[1:]):
        found.append(rest[0])
    elif is_total(rows[-1], rows[:-1]):
        found.append(rest[-1])
    elif footer := _footer_length(rows):
        raise MatportError(
            f"the rows from line {line_of_each_row()[rest[-footer]]} on include the totals of "
            "those above; delete the ones that are not observations"
        )
    numbers = line_of_each_row() if found else []
    return {int(position): numbers[position] for position in sorted(found)}


def _labels(lines: list[str], layout: Layout, picked: list[int]) -> dict[int, str]:
    """The position and label of each row that has one like "Total"."""
    if len(picked) == layout.width:
        return {}
    text = "\n".join(lines[layout.start :]).lower()
    if not any(word in text for word in WORDS):  # much quicker than splitting every row
        return {}
    return {
        position: cell.lower()
        for position, row in enumerate(split_rows(lines, layout.delimiter, layout.start))
        for cell in row.cells
        if LABEL.fullmatch(cell)
    }


def _labelled_summaries(values: Floats, labels: dict[int, str]) -> list[int]:
    """The labelled rows that hold the sums of the rows before them, or that end the table.

    Anywhere else, or in many rows, a word such as "total" may be the name of a group.
    """
    found, group_start = set(), 0
    for position in labels:
        if is_total(values[position], values[group_start:position], labelled=True):
            found.add(position)
        group_start = position + 1

    uses = Counter(labels.values())
    for position in range(len(values) - 1, 0, -1)[:FOOTER]:
        if position not in found and uses[labels.get(position, "")] != 1:
            break
        found.add(position)
    return sorted(found)


def _footer_length(rows: Floats) -> int:
    """How many rows at the end are a block with the totals and others, such as means; or 0."""
    sums = np.nansum(rows, axis=0)
    for length in range(2, min(FOOTER, len(rows) - MANY) + 1):
        data, footer = rows[:-length], rows[-length:]
        data_sums = sums - np.nansum(footer, axis=0)
        if any(is_total(row, data, sums=data_sums) for row in footer):
            return length
    return 0


def is_total(
    row: Floats, others: Floats, *, labelled: bool = False, sums: Floats | None = None
) -> bool:
    """Whether most of the row's values are the column sums of the others, and not by accident."""
    if len(others) < (1 if labelled else MANY) or not np.nan_to_num(row).any():
        return False
    with np.errstate(all="ignore"):
        sample = np.nan_to_num(others[:SAMPLE])
        miss = np.abs(row - (np.nansum(others, axis=0) if sums is None else sums))
        # A spreadsheet adds up more digits than it writes, and may round the total further.
        step = _last_digit(sample)
        rounding = step * np.sqrt(len(others)) + _last_digit(row[None]) / 2 + 1e-9 * np.abs(row)
        agrees = miss <= rounding
        if agrees.mean() < 0.5 or labelled:
            return bool(agrees.mean() >= 0.5)
        # The chance that a value like the others lands so near the sum. A Cauchy distribution
        # stands for them, so that an outlier is not thought too unlikely.
        spread = np.maximum(sample.std(axis=0), step)
        distance = (row - sample.mean(axis=0)) / spread
        chance = np.minimum((miss + step) / (spread * (1 + distance**2)), 1)
        return bool(chance[agrees].prod() < ACCIDENT)


def _last_digit(values: Floats) -> Floats:
    """For each column, the size of the last decimal that its values use, such as 0.01."""
    step = np.full(values.shape[1], 10.0**-MOST_DECIMALS)
    for decimals in range(MOST_DECIMALS, -1, -1):
        step[(values.round(decimals) == values).all(axis=0)] = 10.0**-decimals
    return step
