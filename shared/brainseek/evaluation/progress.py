"""How long work says how far it has come."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

Progress: TypeAlias = Callable[[float], None]  # gets the share that is done
_Item = TypeVar("_Item")


def silent(share: float) -> None:
    """For a caller that does not want to know."""


def tracked(items: Sequence[_Item], progress: Progress) -> Iterator[_Item]:
    for done, item in enumerate(items, 1):
        yield item
        progress(done / len(items))


def stages(progress: Progress, count: int) -> Iterator[Progress]:
    """The progress of each of several stages that take about equally long."""

    def within(stage: int, share: float) -> None:
        progress((stage + share) / count)

    return (partial(within, stage) for stage in range(count))
