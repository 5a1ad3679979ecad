import pytest

from matport import MatportError
from matport.files.tables import read_table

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
    "x,y,z,w\n" + BODY: "line 2, column 4: a value is missing",
    BODY + "1,2,3,4\n": "line 4, column 4: more cells",
    BODY + "total,1,2\n": "line 4, column 1: 'total'",
    BODY + "1_0,1,2\n": "line 4, column 1: '1_0'",
    BODY * 100 + "1,x,2\n": "line 301, column 2",
    "a,1\nb,2\nc,3\n": "line 1, column 1: 'a' .* --columns",
    ",x,y\n0,1.5,2\n1,2.5,3\n": "column 1 has no name",
    "0,1,2\n" + BODY: "--header or --no-header",
    SEMICOLONS + "1.000;2;3\n": "line 4, column 1: '1.000' mixes decimal marks",
    "1,250\t3\n2,500\t4\n": "line 1: 1,250 may have a decimal mark",
    "1.250;3\n820;4\n": "line 1: 1.250 may have a decimal mark",
    "#DIV/0!,1,2\n" + BODY: "line 1, column 1: a value is missing",
    "x,y,z\nabc,1\n" + BODY: "line 2, column 3: a value is missing",
    "x,y\n1,\n2,\n": r"line 2, column 2 \(y\): a value is missing",
    "x\n1,5\n2,25\n": "one number or two",
    "# Created by Octave\n# name: X\n# type: matrix\n 1 2\n": "save -v7",
    "1\0,\0002\0": "not UTF-8",
    "19,44\n20,05\n": "one number or two",
    'x\n1.5\n""\n2\n': r"line 3, column 1 \(x\): a value is missing",
    '"x" "y"\n"1" 1.5 2\n"2" 3 4\n"3" 5 6\n': "column 1 has no name",
    ",0,1\n0,1.5,2\n1,2.5,3\n": "column 1 has no name",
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
    assert read(text, ["2-3", "4"]).names == ["Height", "x", "y"]
    for column in "0", "6", "z":
        with pytest.raises(MatportError, match="named id, Height, x, y, note and numbered 1 to 5"):
            read(text, [column])


def test_options_settle_what_is_ambiguous(read):
    assert read("0,1,2\n" + BODY, header=True).values.tolist() == CLEAN
    assert len(read("0,1,2\n" + BODY, header=False).values) == 4
    assert read("1,250\t3\n", decimal="comma").values.tolist() == [[1.25, 3]]
    assert read("x\n1,5\n2,25\n", delimiter="semicolon").values.tolist() == [[1.5], [2.25]]


def test_three_decimals_between_semicolons_are_decimals(read):
    for text in "1,250;3,500\n", "1.250;3.500\n":
        assert read(text).values.tolist() == [[1.25, 3.5]]


def test_skipped_lines_are_reported(read):
    assert read("Title\n\nx,y,z\n" + BODY).notes == [
        "line 1, 3: read as title or header, not as data"
    ]
    assert read(BODY + ",,\n" + BODY).notes == ["skipped 1 row(s) of empty cells, first line 4"]
    assert "say --header" in read("400,450,500\n" + BODY).notes[0]


def test_an_open_quote_does_not_swallow_rows(read):
    assert read('1,2,"two\nlines"\n3,4,b\n', ["1-2"]).values.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(MatportError, match="line 2: a quote is not closed"):
        read('1,2,a\n3,4,"b\n5,6,c\n7,8,d\n', ["1-2"])
