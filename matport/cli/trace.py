"""`matport trace` and `matport lessons`."""

from typing import Any


def add_commands(commands: Any) -> None:
    pass
