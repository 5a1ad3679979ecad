"""Around a library call: messages name the command's flags, and a terminal shows progress."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matport.runtime.wording import spelling

FLAGS = {
    "components": "--components",
    "criterion": "--criterion",
    "init": "--init",
    "iter_em": "--iter-em",
    "k": "-k",
    "k_max": "--kmax",
    "literal=True": "--literal",
    "mix_match": "--mix-match",
    "n_clusters": "--clusters",
    "normalize=True": "--normalize",
    "patches": "--patches",
    "restarts": "--restarts",
    "scale": "--scale",
    "seed": "--seed",
    "tol": "--tol",
    "transposing": "--transpose",
    "vectors": "the data",
}
"""What the command calls each of the library's arguments."""


class _Progress(logging.Handler):
    """The ports log each EM step at DEBUG level, and the workflows each stage at INFO level."""

    def __init__(self, bar: Any) -> None:
        super().__init__()
        self.bar = bar

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno > logging.DEBUG:
            self.bar.write(record.getMessage(), file=sys.stderr)
        else:
            self.bar.update()


@contextmanager
def working(name: str = "EM", unit: str = " steps") -> Iterator[Any]:
    """Around a library call. It yields the progress bar, which only a terminal shows."""
    from tqdm import tqdm

    logger = logging.getLogger("matport")
    with tqdm(desc=name, unit=unit, leave=False, disable=not sys.stderr.isatty()) as bar:
        handler, level = _Progress(bar), logger.level
        logger.addHandler(handler)
        logger.setLevel(logging.INFO if bar.disable else logging.DEBUG)
        try:
            with spelling(FLAGS):
                yield bar
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
