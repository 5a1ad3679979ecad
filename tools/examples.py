"""Run the lessons, redraw their pictures in docs/images, and copy them from the package to docs."""

import argparse
import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from support.originals import ROOT

from matport.tracing.lessons.notebooks import LESSONS, lesson

NOTICE = "<!-- Edit matport/tracing/lessons/{}.md, and tools/examples.py copies it here. -->\n\n"


def code_blocks(page: Path) -> list[tuple[str, str]]:
    """The language and text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def run_python(page: Path) -> Iterator[tuple[str, str]]:
    """Run a page's Python in order. Yields what each block prints, and what the page shows."""
    names: dict[str, Any] = {}
    blocks = code_blocks(page)
    for (language, code), after in zip(blocks, [*blocks[1:], ("", "")], strict=False):
        if language == "python":
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(code, page.name, "exec"), names)
            yield printed.getvalue(), after[1] if after[0] == "text" else ""


def in_the_manual(name: str) -> str:
    """The text of a lesson's page in docs."""
    return NOTICE.format(name) + lesson(name)


def main() -> int:
    from matplotlib import pyplot

    argparse.ArgumentParser(description=__doc__).parse_args()
    pyplot.switch_backend("agg")  # so that the lessons' plt.show() leaves their figures open
    for name in LESSONS:
        page = ROOT / "docs" / f"{name}.md"
        page.write_text(in_the_manual(name), "utf-8")
        for printed, shown in run_python(page):
            if printed != shown:
                print(f"{name}.md should show:\n{printed}")
        # A lesson shows each figure that it draws, in order.
        pictures = re.findall(r"\]\((images/.*?)\)", lesson(name))
        for picture, figure in zip(pictures, pyplot.get_fignums(), strict=True):
            pyplot.figure(figure).savefig(ROOT / "docs" / picture)
        pyplot.close("all")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
