"""The package's one error and its one warning."""


class MatportError(ValueError):
    """The input is unusable, or the original would stop, hang or give a meaningless answer."""


class DeviationWarning(UserWarning):
    """The original's arithmetic would have broken down here; the port gave the right value."""
