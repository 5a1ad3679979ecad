"""What a fit shows and writes: progress, a summary, a result file and pictures."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from matport.files.atomic import check_writable, replacing
from matport.files.mat import save_mat
from matport.runtime.errors import DeviationWarning, MatportError


def prepare_output(path: Path | None, inputs: Sequence[Path]) -> None:
    """Fail now if the result could not be saved later."""
    if path is None:
        return
    target = check_writable(path)
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise MatportError(f"{path} is an input file and will not be replaced; choose another -o")
    if path.suffix.lower() not in (".mat", ".csv"):
        raise MatportError(f"the output {path} must end in .mat or .csv")


def prepare_plots(folder: Path | None) -> None:
    """Fail now if the pictures could not be drawn later."""
    if folder is None:
        return
    if find_spec("matplotlib") is None:
        raise MatportError(
            "--plot needs matplotlib: add the plot extra (matport[plot]) with "
            'pip install ".[plot]" in a checkout of matport'
        )
    if folder.exists() and not folder.is_dir():
        raise MatportError(f"--plot needs a folder, but {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(folder / "picture.png")


@contextmanager
def progress(total: int, notes: list[str]) -> Iterator[Callable[[Any], None] | None]:
    """A callback that draws a bar, on a terminal only. Deviations are added to `notes`."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DeviationWarning)
        if sys.stderr.isatty():
            from tqdm import tqdm

            with tqdm(total=total, desc="EM", unit="step", leave=False) as bar:

                def advance(step: Any) -> None:
                    if step.iteration <= bar.n:  # another start
                        bar.reset()
                    bar.update(step.iteration - bar.n)

                yield advance
        else:
            yield None
    notes += [str(warning.message).replace("literal=True", "--literal") for warning in caught]


def deliver(fit: Any, notes: Sequence[str], output: Path | None, plots: Path | None) -> None:
    """Save before printing or drawing, so that neither can lose the fit."""
    fit.notes += notes
    if output and output.suffix.lower() == ".mat":
        save_mat(output, fit.variables())
    elif output:
        with replacing(output) as file:
            file.write("\n".join(["label", *map(str, fit.labels.tolist()), ""]).encode())
    print(fit)
    if output:
        print(f"wrote {output}")
    if plots:
        from matport.plots.gallery import pictures

        for name, figure in pictures(fit):
            with replacing(plots / f"{name}.png") as file:
                figure.savefig(file, format="png", dpi=110)
            print(f"wrote {plots / name}.png")
