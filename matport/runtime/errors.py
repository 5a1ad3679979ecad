"""The package's errors and its one warning."""


class MatportError(ValueError):
    """The input is unusable, or the original would stop, hang or give a meaningless answer."""


class MalformedArgument(MatportError):
    """An argument has the wrong type, shape or fields, whatever its values."""


class DeviationWarning(UserWarning):
    """The original's arithmetic would have broken down here; the port gave the right value."""
