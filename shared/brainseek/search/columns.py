"""One property of every image, as a number per image, so that filtering and grouping are array work."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from operator import contains
from typing import Any, Self

import numpy as np

from brainseek.api.images import Condition, Not, Range
from brainseek.arrays import Array
from brainseek.search.ranges import Ordering

ABSENT = -1


def spelling(value: Any) -> str:
    """Equal for values that a user means to be equal: 5, 5.0 and "5"; "Male" and "male"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).casefold()


@dataclass(frozen=True, eq=False)
class Column:
    codes: Array  # per image: its value's place in `values`, or ABSENT
    values: list[Any]  # each distinct one, as first seen
    code_of: dict[str, int]

    @classmethod
    def of(cls, values: Sequence[Any]) -> Self:
        return cls(np.empty(0, np.int32), [], {}).changed(len(values), range(len(values)), values)

    def changed(self, size: int, slots: Sequence[int], values: Iterable[Any]) -> Self:
        """The distinct values only ever grow, so they are shared with the earlier column."""
        codes = np.full(size, ABSENT, np.int32)
        codes[: len(self.codes)] = self.codes
        codes[slots] = [self._code(value) for value in values]
        return type(self)(codes, self.values, self.code_of)

    def _code(self, value: Any) -> int:
        if value is None:
            return ABSENT
        spelt = spelling(value)
        if spelt not in self.code_of:
            self.values.append(value)
            self.code_of[spelt] = len(self.values) - 1
        return self.code_of[spelt]

    def where(self, test: Callable[[Any], bool]) -> Array:
        return np.array([*map(test, self.values), False])[self.codes]

    def containing(self, text: str) -> Array:
        spelt = list(self.code_of)  # a later column may add to it meanwhile
        return np.append(np.fromiter(map(contains, spelt, repeat(spelling(text))), bool), False)[self.codes]

    def among(self, values: Iterable[Any]) -> Array:
        wanted = [self.code_of[spelt] for spelt in map(spelling, values) if spelt in self.code_of]
        return self.codes == wanted[0] if len(wanted) == 1 else np.isin(self.codes, wanted)

    def meeting(self, condition: Condition) -> Array:
        if isinstance(condition, Not):
            return ~self.meeting(condition.not_)
        if isinstance(condition, Range):
            return np.isin(self.codes, self._used[self._ordering.within(condition)])
        return self.among(condition if isinstance(condition, list) else [condition])

    def counts(self, chosen: Array) -> Array:
        """How many of the chosen images have each value."""
        return np.bincount(self.codes[chosen] + 1, minlength=len(self.values) + 1)[1:]

    @cached_property
    def numbers(self) -> Array:
        """Per image, its value as a number, or NaN."""
        numbers = np.full(len(self.values) + 1, np.nan)
        numbers[self._used] = self._ordering.numbers[0]
        return numbers[self.codes]

    @cached_property
    def _used(self) -> Array:
        """The codes that some image has. A value that was corrected has no say in the order."""
        return np.unique(self.codes[self.codes != ABSENT])

    @cached_property
    def _ordering(self) -> Ordering:
        return Ordering([self.values[code] for code in self._used])
