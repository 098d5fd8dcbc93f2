"""How long work says how far it has come."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[float], None]  # gets the share that is done
_Item = TypeVar("_Item")


def silent(share: float) -> None:
    """For a caller that does not want to know."""


def tracked(items: Sequence[_Item], progress: Progress) -> Iterator[_Item]:
    for done, item in enumerate(items, 1):
        yield item
        progress(done / len(items))


def stage(progress: Progress, number: int, stages: int) -> Progress:
    """The progress of one of several equal stages, which count from 0."""
    return lambda share: progress((number + share) / stages)
