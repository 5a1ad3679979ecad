"""`matport sr train`, `matport sr upscale` and `matport sr test`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from matport import save_mat, superres
from matport.cli.commands import Parser, command, counts
from matport.cli.messages import working
from matport.cli.output import prepare_output, prepare_plots, save_figure
from matport.runtime.errors import MatportError
from matport.superres import images
from matport.superres.evaluation import Comparison
from matport.superres.image_files import write_png

TRAIN = """
  matport sr train photos -o model.mat
  matport sr train photos -o model.mat --scale 3 --patches 1000000 --components 1,32,128"""
UPSCALE = """
  matport sr upscale small.jpg --model model.mat -o large.png"""
TEST = """
  matport sr test Set5 --model model.mat --plot pictures"""


def _add_model_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--model", type=Path, required=True, metavar="MODEL.mat", help="yours or the authors'")
    add("--mix-match", type=counts, metavar="A,B,C", help="components to blend by group (1,3,4)")


def add_commands(commands: Any) -> None:
    examples = "".join("\n" + text.splitlines()[1] for text in (TRAIN, UPSCALE, TEST))
    group = command(commands, "sr", None, "enlarge images with mixture models (MMPM)", examples)
    actions = group.add_subparsers(required=True, metavar="ACTION")

    add = command(actions, "train", train, "learn a model from sharp images", TRAIN).add_argument
    add("folder", type=Path, metavar="DIR", help="a folder of images")
    add("-o", "--output", type=Path, required=True, metavar="MODEL.mat")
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
    parser.add_argument("image", type=Path, metavar="IMAGE")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.png")
    _add_model_options(parser)

    parser = command(actions, "test", test, "score a model beside bicubic enlargement", TEST)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder of sharp images")
    parser.add_argument("--plot", type=Path, metavar="DIR", help="write PNG comparisons to DIR")
    _add_model_options(parser)


def train(args: Namespace) -> int:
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
    prepare_output(args.output, [args.image, args.model], [".png"])
    with working("enlarging", " tiles") as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update()

        large = superres.upscale(args.image, args.model, mix_match=args.mix_match, callback=advance)
    if large.dtype.kind == "f":
        large = images.quantised(large * 65535, "uint16")
    write_png(args.output, large, like=args.image)
    print(f"wrote {args.output}: {large.shape[1]} x {large.shape[0]} pixels")
    return 0


def test(args: Namespace) -> int:
    sources = [Path(name) for name in images.collection(args.folder)]
    if args.plot and args.plot.resolve() == args.folder.resolve():
        raise MatportError("--plot needs another folder, or its pictures would be tested next time")
    prepare_plots(args.plot)
    stems = Counter(source.stem for source in sources)
    pictures = {
        source.name: args.plot / f"{source.stem if stems[source.stem] == 1 else source.name}_sr.png"
        for source in (sources if args.plot else [])
    }
    for picture in pictures.values():
        prepare_output(picture, [*sources, args.model], [".png"])

    def scored(result: Comparison) -> None:
        bar.update()
        if args.plot:
            from matport.plots.images import comparison

            score = result.score
            panels = {
                f"truth: {score.name}": result.truth,
                f"bicubic: {score.bicubic_psnr:.2f} dB": result.bicubic,
                f"MMPM: {score.psnr:.2f} dB": result.result,
            }
            save_figure(pictures[score.name], comparison(panels))

    with working("testing", " images") as bar:
        bar.total = len(sources)
        table = superres.evaluate(
            args.folder, args.model, mix_match=args.mix_match, callback=scored
        )
    print(table, *(f"wrote {picture}" for picture in pictures.values()), sep="\n")
    return 0
