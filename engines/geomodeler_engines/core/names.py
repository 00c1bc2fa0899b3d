"""Names that must differ, and counts in words."""

from collections.abc import Iterable
from itertools import count


def free_name(name: str, taken: Iterable[str], separator: str = " ") -> str:
    """The name, followed by a number from 2 up if it is taken in any letter case."""
    used = {each.casefold() for each in taken}
    candidates = (f"{name}{separator}{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate.casefold() not in used)


def counted(number: int, noun: str) -> str:
    """A count with its noun, such as "1 log" or "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
