"""The verdicts that `check` and `audit` give, and the exit status for a set of them."""

from collections.abc import Iterable

MATCH, DIFFERENT, INCONCLUSIVE, UNUSABLE = "match", "different", "inconclusive", "unusable"
STATUS = {UNUSABLE: 2, DIFFERENT: 1, INCONCLUSIVE: 3}
"""The first of these that occurs decides the exit status."""


def exit_status(verdicts: Iterable[str]) -> int:
    given = set(verdicts)
    return next((status for verdict, status in STATUS.items() if verdict in given), 0)
