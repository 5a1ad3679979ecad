"""A row of units or of totals is never taken for names or data."""

import numpy as np
import pandas as pd
import pytest

from matport import MatportError
from matport.files.text.table import read_table

NAMES = ["length", "wait", "mass"]
EXACT = np.random.default_rng(0).normal([20, 60, 0], [3, 9, 5], (30, 3))
X = EXACT.round(2)


def text(rows, first=""):
    return "".join(first + ",".join(map(str, row)) + "\n" for row in np.atleast_2d(rows))


HEADER, BODY, TOTALS = "length,wait,mass\n", text(X), text(X.sum(axis=0).round(2))


@pytest.fixture
def read(tmp_path):
    def read(content, *args, **options):
        (tmp_path / "t.csv").write_text(content, "utf-8")
        return read_table(tmp_path / "t.csv", *args, **options)

    return read


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize(
    "top",
    [
        HEADER + "mm,min,kg\n",
        HEADER + "(rods),(ticks),(stone)\n",
        HEADER + "m/s^2,°C,%\n",
        HEADER + "mm,-,kg\n",
        HEADER + "1,minutes,Kilograms\n",
        HEADER + "mm,min,stone\nAvg,Max,Smp\n",
        "mm,min,kg\n" + HEADER,
        "Survey,of,geysers\n" + HEADER + "\nmm,min,kg\n",
        "# " + HEADER + "# mm,min,kg\n",
        "# " + HEADER + "mm,min,kg\n",
    ],
)
def test_units_are_neither_names_nor_data(read, top, delimiter):
    table = read((top + BODY).replace(",", delimiter))
    assert table.columns == NAMES and np.array_equal(table.values, X)


def test_unknown_units_cannot_be_told_from_names_under_a_title(read):
    content = HEADER + "rods,ticks,stone\n" + BODY
    with pytest.raises(MatportError, match="line 1 or line 2 .* --skip 1"):
        read(content)
    assert read(content, NAMES).columns == read(content, fitted=NAMES).columns == NAMES
    assert read(content, skip=1).columns == ["rods", "ticks", "stone"]
    assert read("Geysers, Wyoming, spring\n" + HEADER + BODY).columns == NAMES


def test_a_lone_header_may_look_like_units(read):
    assert read("h,m,s\n" + BODY).columns == ["h", "m", "s"]
    assert read("Old Faithful\nT\n" + text(X[:, :1])).columns == ["T"]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (HEADER + BODY + TOTALS, 32),
        (HEADER + BODY + ",,\n" + TOTALS, 33),
        (HEADER + TOTALS + BODY, 2),
        (BODY + text(EXACT.sum(axis=0).round(2)), 31),
        (BODY + text(X.sum(axis=0).round()), 31),
        (BODY + text([*X.sum(axis=0)[:2], X[:, 2].mean()]), 31),
    ],
)
def test_totals_are_known_by_their_sums(read, content, line):
    table = read(content)
    assert np.array_equal(table.values, X)
    assert table.notes[-1] == f"left out the totals in line {line}"


def test_totals_and_means_are_known_by_their_labels(read):
    halves = [text(X[:15], "a,"), text(X[:15].sum(axis=0), "a Total,")]
    halves += [text(X[15:], "b,"), text(X[15:].sum(axis=0), "b Total,")]
    footer = text(X.sum(axis=0), "Grand total,") + text(X.mean(axis=0), "Mean,")
    table = read("site," + HEADER + "".join(halves) + footer, NAMES)
    assert np.array_equal(table.values, X)
    assert table.notes == ["left out the totals in lines 17, 33-35"]


def test_the_margin_of_a_pivot_table_is_left_out(read):
    frame = pd.DataFrame(X, columns=NAMES)
    frame.loc["All"] = frame.sum()
    assert np.array_equal(read(frame.to_csv()).values, X)


def test_totals_among_other_unlabelled_rows_are_refused(read):
    for footer in TOTALS + text(X.mean(axis=0)), text(X.mean(axis=0)) + TOTALS:
        with pytest.raises(MatportError, match="from line 32 on include the totals"):
            read(HEADER + BODY + footer)


def test_a_group_may_be_called_total(read):
    content = "kind," + HEADER + text(X[:15], "partial,") + text(X[15:], "total,")
    assert np.array_equal(read(content, NAMES).values, X)


def test_no_observation_is_taken_for_a_total_by_accident(read):
    rng = np.random.default_rng(1)
    tables = [rng.integers(-2, 3, (rng.integers(6, 30), rng.integers(1, 3))) for _ in range(150)]
    tables += [np.r_[X, -X, [[0, 0, 0]]], np.r_[X, [[9999] * 3]], np.r_[X, [X.mean(axis=0)]]]
    for values in tables:
        names = NAMES[: values.shape[1]]
        assert len(read(text(names) + text(values), names).values) == len(values)
