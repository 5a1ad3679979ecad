"""`matport sr train`, `matport sr upscale` and `matport sr test`.

Each command imports `matport.superres` itself, so that the other commands start without it.
"""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from matport import save_mat
from matport.cli.commands import Parser, command, counts
from matport.cli.messages import working
from matport.cli.output import prepare_output, prepare_plots, save_figure
from matport.runtime.errors import MatportError

if TYPE_CHECKING:
    from matport.superres.evaluation import Comparison

TRAIN = """
  matport sr train photos -o model.mat
  matport sr train photos -o model.mat --scale 3 --patches 1000000 --components 1,32,128"""
UPSCALE = """
  matport sr upscale small.jpg --model model.mat -o large.png"""
TEST = """
  matport sr test Set5 --model model.mat --plot pictures"""


def _add_model_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--model", type=Path, required=True, metavar="MODEL.mat", help="a trained model")
    add("--mix-match", type=counts, metavar="A,B,C", help="components to blend by group (1,3,4)")


def add_commands(commands: Any) -> None:
    """Add `sr` and its three commands to the parser."""
    examples = TRAIN + UPSCALE + TEST
    group = command(commands, "sr", None, "enlarge images with mixture models (MMPM)", examples)
    actions = group.add_subparsers(required=True, metavar="ACTION")

    add = command(actions, "train", train, "learn a model from sharp images", TRAIN).add_argument
    add("folder", type=Path, metavar="DIR", help="a folder of images")
    add("-o", "--output", type=Path, required=True, metavar="MODEL.mat", help="the new model")
    add("--scale", type=int, default=2, metavar="N", help="the factor to enlarge by (2)")
    add("--patches", type=int, default=500_000, metavar="N", help="how many to draw (500000)")
    by_group = "for the smooth, middle and detailed patches (1,20,64)"
    add("--components", type=counts, default=[1, 20, 64], metavar="A,B,C", help=by_group)
    add("--gaussian", action="store_true", help="Gaussian mixtures instead of Student-t ones")
    starts = "Shapes (default), or the authors' Random or KMeans"
    add("--init", default="Shapes", metavar="START", help=starts)
    add("--iter-em", type=int, metavar="N", help="the iteration limit (30; the authors' is 100)")
    add("--seed", type=int, metavar="S", help="default: a new one, which is printed")

    parser = command(actions, "upscale", upscale, "enlarge an image", UPSCALE)
    add = parser.add_argument
    add("image", type=Path, metavar="IMAGE", help="the file to enlarge")
    add("-o", "--output", type=Path, required=True, metavar="OUT.png", help="a .png or .tif file")
    _add_model_options(parser)

    parser = command(actions, "test", test, "score a model beside bicubic enlargement", TEST)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder of sharp images")
    parser.add_argument("--plot", type=Path, metavar="DIR", help="write PNG comparisons to DIR")
    _add_model_options(parser)


def train(args: Namespace) -> int:
    """Run `matport sr train`."""
    from matport import superres

    prepare_output(args.output, [args.folder], [".mat"])
    with working():
        conf = superres.train(
            args.folder,
            scale=args.scale,
            patches=args.patches,
            components=args.components,
            gaussian=args.gaussian,
            init=args.init,
            iter_em=args.iter_em,
            seed=args.seed,
        )
    save_mat(args.output, conf=conf)
    print(f"wrote {args.output}: a model for scale {conf.scale}, from seed {conf.seed}")
    return 0


def upscale(args: Namespace) -> int:
    """Run `matport sr upscale`."""
    from matport import superres
    from matport.files.images import read_image
    from matport.superres import images, saving

    prepare_output(args.output, [args.image, args.model], saving.SUFFIXES)
    source = read_image(args.image)
    small = images.pixels_of(source, str(args.image))
    saving.check_format(args.output, source)
    with working("enlarging", " tiles") as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update()

        large = superres.upscale(small, args.model, mix_match=args.mix_match, callback=advance)
    saving.save(args.output, large, source)
    print(f"wrote {args.output}: {large.shape[1]} x {large.shape[0]} pixels")
    return 0


def test(args: Namespace) -> int:
    """Run `matport sr test`."""
    from matport import superres
    from matport.superres.images import collection

    sources = [Path(name) for name in collection(args.folder)]
    pictures = _prepare_pictures(args, sources) if args.plot else {}

    def scored(result: "Comparison") -> None:
        bar.update()
        if args.plot:
            _draw(result, pictures[result.score.name])

    with working("testing", " images") as bar:
        bar.total = len(sources)
        table = superres.evaluate(
            args.folder, args.model, mix_match=args.mix_match, callback=scored
        )
    print(table)
    for picture in pictures.values():
        print(f"wrote {picture}")
    return 0


def _prepare_pictures(args: Namespace, sources: list[Path]) -> dict[str, Path]:
    """Where each image's picture goes, by the image's file name."""
    if args.plot.resolve() == args.folder.resolve():
        raise MatportError("--plot needs another folder, or its pictures would be tested next time")
    prepare_plots(args.plot)
    stems, pictures = Counter(source.stem for source in sources), {}
    for source in sources:
        # a.png and a.jpg keep their suffixes, so that each has a picture of its own.
        name = source.stem if stems[source.stem] == 1 else source.name
        pictures[source.name] = args.plot / f"{name}_sr.png"
        prepare_output(pictures[source.name], [*sources, args.model], [".png"])
    return pictures


def _draw(result: "Comparison", path: Path) -> None:
    from matport.plots.images import comparison

    score = result.score
    panels = {
        f"truth: {score.name}": result.truth,
        f"bicubic: {score.bicubic_psnr:.2f} dB": result.bicubic,
        f"MMPM: {score.psnr:.2f} dB": result.result,
    }
    save_figure(path, comparison(panels))
