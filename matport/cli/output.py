"""What a command writes: a result file and pictures."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from matport.files.atomic import check_writable, replacing
from matport.files.mat import save_mat
from matport.runtime.errors import MatportError

ROWS_AT_ONCE = 50_000


def prepare_output(
    path: Path | None, inputs: Sequence[Path], suffixes: Sequence[str] = (".mat", ".csv")
) -> None:
    """Fail now if the result could not be saved later."""
    if path is None:
        return
    target = check_writable(path)
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise MatportError(f"{path} is an input file and will not be replaced; choose another name")
    if path.suffix.lower() not in suffixes:
        raise MatportError(f"the output {path} must end in {' or '.join(suffixes)}")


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


def csv_text(results: Mapping[str, Any]) -> Iterator[str]:
    """A table of `labels` and, where given, `memberships` and `U`, in pieces."""
    columns = {"label": results["labels"]}
    if "memberships" in results:
        for k, memberships in enumerate(results["memberships"].T, 1):
            columns[f"membership_{k}"] = memberships
    if "U" in results:
        columns["U"] = results["U"]
    yield ",".join(columns) + "\n"
    row = "%d" + ",%.10g" * (len(columns) - 1) + "\n"
    for start in range(0, len(results["labels"]), ROWS_AT_ONCE):
        parts = (column[start : start + ROWS_AT_ONCE].tolist() for column in columns.values())
        yield "".join(row % values for values in zip(*parts, strict=True))


def write(path: Path, results: Mapping[str, Any], variables: Mapping[str, Any]) -> None:
    """A .csv file gets the results for each row. A .mat file gets them and the variables."""
    if path.suffix.lower() == ".mat":
        columns = {name: values.reshape(len(values), -1) for name, values in results.items()}
        save_mat(path, {**columns, **variables})
    else:
        with replacing(path) as file:
            file.writelines(text.encode() for text in csv_text(results))


def save_figure(path: Path, figure: Any) -> None:
    with replacing(path) as file:
        figure.savefig(file, format="png", dpi=110)


def deliver(fit: Any, output: Path | None, details: Sequence[str], plots: Path | None) -> None:
    """Save before printing or drawing, so that neither can lose the fit."""
    if output:
        results = {name: getattr(fit, name) for name in ["labels", *details]}
        write(output, results, fit.variables())
    print(fit)
    if output:
        print(f"wrote {output}")
    if plots:
        from matport.plots.gallery import pictures

        for name, figure in pictures(fit):
            save_figure(plots / f"{name}.png", figure)
            print(f"wrote {plots / name}.png")
