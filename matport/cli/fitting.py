"""What the commands that fit or predict share."""

import argparse
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from matport.cli.output import prepare_output, prepare_plots
from matport.cli.reading import add_reading_options, read
from matport.files.images import is_image, read_image
from matport.runtime.arguments import size_text
from matport.runtime.errors import MatportError
from matport.runtime.structs import Floats
from matport.workflows.directions.rows import (
    DEPTH_ADVICE,
    NORMAL_MAPS,
    normal_map_white,
    refuse_depth_map,
)
from matport.workflows.observations import Table, table


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, metavar="S", help="default: a new one, which is printed")
    add_plot_option(parser)
    add_file_options(parser, ".mat for the whole fit, .csv for the labels")


def add_file_options(parser: argparse.ArgumentParser, output: str) -> None:
    add = parser.add_argument
    kinds = ".mat, .npy or a text table with a row per observation; directions also as a normal map"
    add("file", metavar="FILE", type=Path, help=kinds)
    add("-o", "--output", type=Path, metavar="OUT", help=output)
    add("--details", action="store_true", help="add each row's memberships, and for smm its U")
    add_reading_options(parser)


def add_plot_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="DIR", help="write PNG pictures to DIR")


def prepare_fit(args: Namespace, other_inputs: list[Path]) -> None:
    if args.details and not args.output:
        raise MatportError("--details adds columns to an output file; name one with -o")
    prepare_output(args.output, [args.file, *other_inputs])
    prepare_plots(args.plot)


def read_table(args: Namespace, fitted: Sequence[str] | None) -> Table:
    """FILE, with its columns in the fitted order."""
    return _in_order(read(args, columns=fitted), args.file, fitted, holes=False)


def read_directions(args: Namespace, fitted: Sequence[str] | None, white: float = 0) -> Table:
    """FILE as N x 3 rows, which may have holes. A picture's values are scaled to run to `white`."""
    if is_image(args.file):
        return table(_read_normal_map(args, white), str(args.file), holes=True)
    found = read(args, width=3, columns=fitted, holes=True)
    values = found.values
    if values.shape[-1] != 3:
        if not found.columns:
            refuse_depth_map(values, str(args.file))
        remedy = "add --transpose" if len(values) == 3 else "choose 3 columns with --columns"
        raise MatportError(
            f"directions must be N x 3, but {args.file} gives {size_text(values.shape)}; {remedy}"
        )
    return _in_order(found, args.file, fitted, holes=True)


def _in_order(found: Table, path: Path, fitted: Sequence[str] | None, holes: bool) -> Table:
    """Columns that --columns chose under other names than the fitted ones go by position."""
    order = fitted if set(found.columns or ()) == set(fitted or ()) else None
    return table(found, str(path), order, holes=holes)


def _read_normal_map(args: Namespace, white: float) -> Floats:
    """H x W x 3, with NaN where the picture is transparent. Floats may be plain directions."""
    if args.var or args.columns or args.transpose:
        raise MatportError(f"--var, --columns and --transpose are not for an image: {args.file}")
    picture = read_image(args.file)
    pixels = np.atleast_3d(picture.pixels)
    print(f"read {args.file}: a {size_text(picture.pixels.shape)} image", flush=True)
    if pixels.shape[2] < 3 or not np.ptp(pixels[:, :, :3], axis=2).any():
        raise MatportError(f"{args.file} is grey, so it is no normal map: {DEPTH_ADVICE}")

    # A depth such as 12 bits has a white that `fit_mbhc` does not know, so it becomes 1.
    scaled_white = white or (picture.white if picture.white in NORMAL_MAPS else 1)
    values = pixels[:, :, :3].astype(float)
    if not (values < 0).any():
        values = values * scaled_white / picture.white
    if pixels.shape[2] == 4:
        values[pixels[:, :, 3] == 0] = np.nan
    if pixels.dtype.kind != "f" and not normal_map_white(values.reshape(-1, 3)):
        raise MatportError(
            f"{args.file} is not a normal map: its colours do not decode to vectors of length 1"
        )
    return values
