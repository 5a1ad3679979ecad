"""Make a Jupyter notebook of each lesson."""

import json
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from matport.files.atomic import replacing
from matport.runtime.errors import MatportError

LESSONS = ("lesson-student-t", "lesson-directions")
CODE = re.compile(r"^```python\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
SHOWN_OUTPUT = re.compile(r"^```text\n.*?^```\n|^!\[[^\n]*\n", re.MULTILINE | re.DOTALL)
"""What the code prints or draws. The manual shows it, and a notebook computes it."""
HEADING = re.compile(r"^(?=##+ )", re.MULTILINE)


def lesson(name: str) -> str:
    """A lesson's text, in Markdown."""
    return files(__package__).joinpath(f"{name}.md").read_text("utf-8")


def notebook(text: str) -> dict[str, Any]:
    """A notebook in format 4.5, with a cell for each block of Python and each section of prose."""
    cells: list[dict[str, Any]] = []
    for position, part in enumerate(CODE.split(SHOWN_OUTPUT.sub("", text))):
        if position % 2:  # the split leaves prose and code in turn
            cells.append(
                {"cell_type": "code", "source": part, "outputs": [], "execution_count": None}
            )
        else:
            sections = filter(None, map(str.strip, HEADING.split(part)))
            cells += [{"cell_type": "markdown", "source": section} for section in sections]
    return {
        "cells": [cell | {"id": f"cell-{i}", "metadata": {}} for i, cell in enumerate(cells, 1)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def write_notebooks(folder: Path) -> Iterator[tuple[Path, bool]]:
    """Yield each notebook's path, and whether it was written. One that exists is left alone."""
    if folder.exists() and not folder.is_dir():
        raise MatportError(f"the lessons need a folder, but {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    for name in LESSONS:
        path = folder / f"{name}.ipynb"
        missing = not path.exists()  # one that is there may hold a student's work
        if missing:
            with replacing(path) as file:
                file.write(json.dumps(notebook(lesson(name)), indent=1).encode() + b"\n")
        yield path, missing
