"""The check with which each port opens, so that the port itself holds only its original's lines.

A `check_*` function takes the port's arguments and returns them in the same order, as float64
arrays and plain numbers, or raises `MatportError`. One marked `@outermost` is skipped when another
port is the caller. A `require_*` function only raises. docs/fidelity.md lists what is refused.
"""
