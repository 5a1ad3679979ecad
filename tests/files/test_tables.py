import numpy as np
import pandas as pd
import pytest

from matport import MatportError
from matport.files.text import numbers
from matport.files.text.table import read_table

CLEAN = [[1.5, -2, 30], [4, 5.25, 6], [7, 8, 0.009]]
BODY = "1.5,-2,30\n4,5.25,6\n7,8,9e-3\n"
SEMICOLONS = BODY.replace(",", ";").replace(".", ",")

SAME = {
    "plain": BODY,
    "BOM and CRLF": "\ufeff" + BODY.replace("\n", "\r\n"),
    "old Mac line ends": BODY.replace("\n", "\r"),
    "header": "x,y,z\n" + BODY,
    "title": "Run 3\n" + BODY,
    "title, blank rows and header": "Survey, 2020,,\n\n,,\nx,y,z\n"
    + BODY.replace("\n", "\n,,\n \n"),
    "comment": "# x y z\n" + BODY.replace(",", " "),
    "title as wide as the rows": "Run 3 results\nx y z\n" + BODY.replace(",", " "),
    "spaces and a trailing tab": BODY.replace(",", " ").replace("\n", "\t\n"),
    "tabs": "x\ty\tz\n" + BODY.replace(",", "\t"),
    "decimal commas": "Messung 1\nx;y;z\n" + SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": '"1,5",-2,30\n4,"5,25",6\n7,8,"0,009"\n',
    "padding and trailing commas": BODY.replace(",", " , ").replace("\n", ",\n"),
    "decimal commas and spaces": "1,5 -2,0 30,0\n4,0 5,25 6,0\n7,0 8,0 0,009\n",
    "commas and tabs": BODY.replace(",", ",\t"),
    "the number of rows": "//X Y Z\n3\n" + BODY.replace(",", " "),
    "comments among the rows": BODY.replace("\n", "\n% checked, 1, 2\n") + "# end\n",
    "export details": "sep=,\nRate,1000\nx,y,z\n" + BODY,
    "sodium": "Na,Mg,K\n" + BODY,
    "units": "x,y,z\n,mm,mm\n" + BODY,
    "a line break in the header": '"x\n(cm)",y,z\n' + BODY,
    "row names": ',x,y,z\n"a, b",1.5,-2,30\nc,4,5.25,6\nd,7,8,9e-3\n',
    "pandas' index and column numbers": pd.DataFrame(CLEAN).to_csv(),
    "Markdown": "| x | y | z |\n|---|---|---|\n" + "".join(f"|{a}|{b}|{c}|\n" for a, b, c in CLEAN),
    "save -ascii": "".join("".join(f"  {x: .7e}" for x in row) + "\n" for row in CLEAN),
    "save -ascii -tabs": "".join("".join(f"{x: .7e}\t" for x in row) + "\n" for row in CLEAN),
}
REFUSED = {
    "1.5,,30\n" + BODY: "line 1, column 2: a value is missing",
    "abc,2,30\n" + BODY: "line 1, column 1: 'abc' is not a finite number",
    "NA,NA,NA\n" + BODY: "line 1, column 1: a value is missing",
    "#N/A,1,2\n" + BODY: "line 1, column 1: a value is missing",
    "1,2\n" + BODY: "line 1, column 3: a value is missing",
    "x,y,z\n" + BODY + "\n1,2,NaN\n": r"line 6, column 3 \(z\): 'NaN' is not a finite",
    "x,y,z,w\n" + BODY: r"line 2, column 4 \(w\): a value is missing",
    BODY + "1,2,3,4\n": "line 4, column 4: more cells",
    BODY + "total,1,2\n": "line 4, column 1: 'total'",
    BODY + "1_0,1,2\n": "line 4, column 1: '1_0'",
    BODY * 100 + "1,x,2\n": "line 301, column 2",
    "a,1\nb,2\nc,3\n": "line 1, column 1: 'a' .* --columns",
    ",x,y\n0.5,1.5,2\n1,2.5,3\n": "column 1 has no name",
    "x,,z\n" + BODY: "column 2 has no name",
    '"x"\t"y"\n"1"\t1.5\t2\n"4"\t3\t4\n': "column 1 has no name",
    "".join(f"{i},1.5,2\n" for i in range(5)): "column 1 counts the rows",
    "x\ty\n1.125\t867\n464\t1.361\n": "line 2: 1.125 may have a decimal mark",
    "1\t2\n" * 500 + "1.125\t3\n": "line 501: 1.125 may have a decimal mark",
    "1.125\t3\n" * 500 + "464\t3\n": "line 1: 1.125 may have a decimal mark",
    "20,3\n20,8\n": "one number or two",
    "T, C\n20,3\n20,8\n": "one number or two",
    "0,1\n101,99\n106,101\n": "--header or --no-header",
    "400,450,500\n" + BODY * 2: "--header or --no-header",
    "2019,2020,2021\n" + "5,9,2\n" * 5: "--header or --no-header",
    "1 2\n" * 3 + "1 2 3\n" * 5: "line 1, column 3: a value is missing.* --skip 1",
    "1.5 2 3\n4 6\n7 8 9\n": "line 2, column 3: a value is missing",
    "1.5,2,\n" * 3 + "1,2,3\n" + "1.5,2,\n" * 300: "line 4, column 3: more cells",
    "0,1,2\n" + BODY: "--header or --no-header",
    SEMICOLONS + "1.000;2;3\n": "line 4, column 1: '1.000' mixes decimal marks",
    "1,250\t3\n2,500\t4\n": "line 1: 1,250 may have a decimal mark",
    "1.250;3\n820;4\n": "line 1: 1.250 may have a decimal mark",
    "#DIV/0!,1,2\n" + BODY: "line 1, column 1: a value is missing",
    "x,y,z\nabc,1\n" + BODY: r"line 2, column 3 \(z\): a value is missing",
    "x,y\n1,\n2,\n": r"line 2, column 2 \(y\): a value is missing",
    "x\n1,5\n2,25\n": "one number or two",
    "# Created by Octave\n# name: X\n# type: matrix\n 1 2\n": "save -v7",
    "1\0,\0002\0": "not UTF-8",
    "19,44\n20,05\n": "one number or two",
    'x\n1.5\n""\n2\n': r"line 3, column 1 \(x\): a value is missing",
    '"x" "y"\n"1" 1.5 2\n"2" 3 4\n"3" 5 6\n': "column 1 has no name",
    "<0.01,<0.01,<0.01\n" + BODY: "line 1, column 1: '<0.01'",
    "x,y\n": "no rows of numbers",
    "": "no rows of numbers",
}


@pytest.fixture
def read(tmp_path):
    def read(text, *args, **options):
        (tmp_path / "t.csv").write_bytes(text.encode())
        return read_table(tmp_path / "t.csv", *args, **options)

    return read


@pytest.mark.parametrize("form", SAME)
def test_a_saved_table_reads_as_the_clean_one(read, form):
    assert read(SAME[form]).values.tolist() == CLEAN


@pytest.mark.parametrize("text", REFUSED, ids=range(len(REFUSED)))
def test_a_damaged_or_ambiguous_table_is_refused_by_line_and_column(read, text):
    with pytest.raises(MatportError, match=REFUSED[text]):
        read(text)


def test_columns_by_name_number_and_range_leave_the_rest_unread(read):
    text = 'id,Height,x,y,note\n"a, b",1,2,3,\nc,4,5,6,\nd,7,8,9,odd\n'
    assert read(text, ["y", "height"]).values.tolist() == [[3, 1], [6, 4], [9, 7]]
    assert read(text, ["2-3", "4"]).columns == ["Height", "x", "y"]
    for column in "0", "6", "z":
        with pytest.raises(MatportError, match="named id, Height, x, y, note and numbered 1 to 5"):
            read(text, [column])


def test_options_settle_what_is_ambiguous(read):
    assert read("0,1,2\n" + BODY, header=True).values.tolist() == CLEAN
    assert len(read("0,1,2\n" + BODY, header=False).values) == 4
    assert read("1,250\t3\n", decimal="comma").values.tolist() == [[1.25, 3]]
    assert read("x\n1,5\n2,25\n", delimiter="semicolon").values.tolist() == [[1.5], [2.25]]
    assert read("1,5\n2,25\n", decimal="comma").values.tolist() == [[1.5], [2.25]]
    assert read("1,5\n2,25\n", delimiter="comma").values.tolist() == [[1, 5], [2, 25]]
    assert read("3,3\n" + BODY, skip=1).values.tolist() == CLEAN
    assert read('"x" "y"\n"1" 1.5 2\n"4" 3 4\n', ["y"]).values.tolist() == [[2], [4]]


def test_three_decimals_between_semicolons_are_decimals(read):
    for text in "1,250;3,500\n", "1.250;3.500\n":
        assert read(text).values.tolist() == [[1.25, 3.5]]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Title\n\nx,y,z\n" + BODY, "skipped lines 1-2"),
        ("x,y,z\n,,\n" + BODY + ",,\n" + BODY + ",,\n", "skipped lines 2, 6, 10"),
        ("x\n1.5\n\n2\n", "skipped line 3"),
        ("Unnamed: 0,x\n0,1.5\n2,3\n", "left out the row names"),
        (SEMICOLONS, "decimal commas"),
    ],
)
def test_whatever_is_passed_over_is_named(read, text, note):
    assert read(text).notes == [note]


def test_the_header_is_found_among_other_headings(read):
    assert read("// wall\n// x y z\n" + BODY.replace(",", " ")).columns == ["x", "y", "z"]
    assert read("A,A,B\nx,y,z\nmm,mm,mm\n" + BODY).columns == ["x", "y", "z"]
    assert read("t,x,m\ns,mm,kg\n" + BODY, ["m"]).values.tolist() == [[30], [6], [0.009]]


def test_the_decimal_mark_may_first_show_far_down(read):
    assert read("1;2\n" * 500 + "3;4,5\n").values[-1].tolist() == [3, 4.5]
    assert read("1.125\t3\n2.500\t4\n").values.tolist() == [[1.125, 3], [2.5, 4]]


def test_a_row_may_be_very_long(read):
    assert read(("1.25," * 40_000 + "2\n") * 2).values.shape == (2, 40_001)


def test_fitted_columns_are_taken_by_name_if_there_are_names(read):
    assert read("y,w,z\n1,2,3\n", fitted=["z", "Y"]).values.tolist() == [[3, 1]]
    assert read(BODY, fitted=["z", "y", "x"]).values.tolist() == CLEAN
    assert read("x,y,z\n" + BODY, ["x"], fitted=["q"]).columns == ["x"]
    with pytest.raises(MatportError, match="no column 'q'"):
        read("x,y,z\n" + BODY, fitted=["x", "q"])


def test_holes_pass_only_on_request_and_only_whole(read):
    text = "id,x,y\na,,\nb,1.5,2\nc,NA,nan\n,,\nd,NaN,3\ne,4,5\n"
    table, nan = read(text, ["x", "y"], holes=True), np.nan
    np.testing.assert_equal(table.values, [[nan, nan], [1.5, 2], [nan, nan], [nan, 3], [4, 5]])
    assert table.notes == ["skipped line 5"]
    for last, holes, cause in ("", False, 2), ("f,,1\n", True, 8), ("f,inf,1\n", True, 8):
        with pytest.raises(MatportError, match=f"line {cause}, column 2"):
            read(text + last, ["x", "y"], holes=holes)


@pytest.mark.parametrize("text", ["x,y,z\n" + BODY + ",,\n" + BODY, SEMICOLONS, SAME["row names"]])
def test_numpy_converts_a_regular_table_by_itself(read, monkeypatch, text):
    monkeypatch.delattr(numbers, "cell_by_cell")
    assert read(text).values[:3].tolist() == CLEAN


@pytest.mark.parametrize("seed", range(8))
def test_no_way_of_saving_from_pandas_is_misread(tmp_path_factory, seed):
    rng, path, read_back = np.random.default_rng(seed), tmp_path_factory.mktemp("t") / "t.csv", 0
    for _ in range(40):
        shape = rng.integers(6, 30), rng.integers(1, 5)
        X = rng.normal(rng.choice([0, 50]), 10 ** rng.uniform(0, 3), shape)
        X = X.round(digits := rng.choice([0, 1, 3, 9])).astype(float if digits else int)
        frame = pd.DataFrame(X, columns=[None, list("wxyz"[: shape[1]])][rng.integers(2)])
        sep = str(rng.choice([*",;\t| "]))
        index, header = map(bool, rng.integers(2, size=2))
        frame.to_csv(path, sep=sep, decimal=str(rng.choice([*".,"])), index=index, header=header)
        try:
            values = read_table(path).values
        except MatportError as error:
            assert " --" in str(error)
        else:
            read_back += 1
            assert values.tolist() == X.tolist(), path.read_text()
    assert read_back >= 10


def test_an_open_quote_does_not_swallow_rows(read):
    assert read('1,2,"two\nlines"\n3,4,b\n', ["1-2"]).values.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(MatportError, match="line 2: a quote is not closed"):
        read('1,2,a\n3,4,"b\n5,6,c\n7,8,d\n', ["1-2"])
