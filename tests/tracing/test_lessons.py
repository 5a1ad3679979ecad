"""`matport lessons`. tests/test_docs.py runs the lessons' code."""

import json
from pathlib import Path

import pytest
from examples import code_blocks, in_the_manual
from support.originals import ROOT

from matport.tracing.lessons.notebooks import LESSONS

each_lesson = pytest.mark.parametrize("name", LESSONS)


@each_lesson
def test_the_manual_and_the_notebook_have_one_source(cli, name):
    page = ROOT / "docs" / f"{name}.md"
    assert page.read_text("utf-8") == in_the_manual(name), "run tools/examples.py"

    assert cli("lessons", "new/folder")[0] == 0
    cells = json.loads(Path(f"new/folder/{name}.ipynb").read_text())["cells"]
    code = [cell["source"] + "\n" for cell in cells if cell["cell_type"] == "code"]
    assert code == [text for language, text in code_blocks(page) if language == "python"]
    assert all("matport.trace(" in exercise for exercise in code[-3:])
    prose = "".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    assert "## Answers" in prose
    assert "```" not in prose and "](" not in prose  # no output, and no link into a clone


@each_lesson
def test_a_notebook_is_valid(cli, name):
    nbformat = pytest.importorskip("nbformat")
    cli("lessons", ".")
    nbformat.validate(json.loads(Path(f"{name}.ipynb").read_text()))


def test_a_students_work_is_kept(cli):
    worked, missing = (Path(f"{name}.ipynb") for name in LESSONS)
    worked.write_text("my answers")
    status, out, _ = cli("lessons", ".")
    assert status == 0 and f"kept {worked}" in out
    assert worked.read_text() == "my answers" and missing.exists()
    assert cli("lessons", worked)[0] == 2
