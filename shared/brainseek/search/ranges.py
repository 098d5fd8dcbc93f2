"""Putting a field's values in order, however their numbers and dates are spelt."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from brainseek.api.images import Range
from brainseek.arrays import Array
from brainseek.errors import InputError

Meaning: TypeAlias = float | str  # a date is ISO text
# By the two customs, or None where one does not fit: a decimal point or comma; the month or the day first.
Readings: TypeAlias = tuple[Meaning | None, Meaning | None]

_WITH_POINT = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_WITH_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+")
_DATE = re.compile(r"(\d{1,4}|[a-z]{3,9})([-/., ]+)(\d\d?|[a-z]{3,9})[-/., ]+(\d{1,4})([ t]\d\d?:.*)?")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_EITHER_CUSTOM = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MONTH_FIRST, _DAY_FIRST = ("%m %d %Y", "%m %d %y"), ("%d %m %Y", "%d %m %y")


class Ordering:
    """A custom that one of the values rules out is not used for the others."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values, readings = values, list(map(_readings, values))
        self._ruled_out = {(type(pair[1 - at]), at) for pair in readings for at in (0, 1) if pair[at] is None}
        self._meanings = np.array(list(map(self._likely, readings)), object).reshape(-1, 2).T
        self._is_text = np.array([isinstance(meaning, str) for meaning in self._meanings[0]], bool)
        self._texts = np.where(self._is_text, self._meanings, "").astype("T")
        self.numbers = np.where(self._is_text, np.nan, self._meanings).astype(float)  # (2, values), by each custom

    def within(self, wanted: Range) -> Array:
        """A bool per value. A number and a text are in no order. A spelling that leaves the answer open is refused."""
        chosen = np.ones(len(self._values), bool)
        for bound, compare in (wanted.min, np.greater_equal), (wanted.max, np.less_equal):
            if bound is None:
                continue
            meanings = self._likely(_readings(bound))
            verdicts = np.array([self._compared(compare, meaning) for meaning in meanings])
            if len(unsure := np.flatnonzero(verdicts[0, 0] != verdicts[0, 1])):
                raise _ambiguous(self._values[unsure[0]], self._meanings[:, unsure[0]])
            if (verdicts[0] != verdicts[1]).any():
                raise _ambiguous(bound, meanings)
            chosen &= verdicts[0, 0]
        return chosen

    def _compared(self, compare: np.ufunc, bound: Meaning) -> Array:
        if isinstance(bound, float):
            return compare(self.numbers, bound)
        whole_day = compare is np.less_equal and _ISO_DAY.fullmatch(bound)
        return compare(self._texts, f"{bound} 24" if whole_day else bound) & self._is_text

    def _likely(self, pair: Readings) -> tuple[Meaning, Meaning]:
        """The same twice, unless it is ambiguous."""
        possible = {at: meaning for at, meaning in enumerate(pair) if meaning is not None}
        kept = [meaning for at, meaning in possible.items() if (type(meaning), at) not in self._ruled_out]
        kept = kept or list(possible.values())
        return kept[0], kept[-1]


def _ambiguous(text: Any, meanings: Iterable[Meaning]) -> InputError:
    message = f"{text!r} may mean {' or '.join(map(str, meanings))}. Write dates as 2024-01-31, and numbers as 1234.5."
    return InputError(message, cause="ambiguous")


def _readings(value: Any) -> Readings:
    text = str(value).casefold()
    with suppress(ValueError):
        return float(text), None if "." in text and isinstance(value, str) else float(text)
    point = float(text.replace(",", "")) if _WITH_POINT.fullmatch(text) else None
    comma = float(text.replace(".", "").replace(",", ".")) if _WITH_COMMA.fullmatch(text) else None
    pair = _dates(text) if point is None and comma is None else (point, comma)
    return (text, text) if pair == (None, None) else pair


def _dates(text: str) -> Readings:
    if not (parts := _DATE.fullmatch(text)):
        return None, None
    first, separator, second, third, time = parts.groups("")
    time = time and " " + time[1:].zfill(len(time) - time.index(":") + 2)  # with two digits for the hour
    customs = () if separator == "." else _MONTH_FIRST, _DAY_FIRST
    month_first, day_first = (_iso_day(f"{first} {second} {third}", layouts) for layouts in customs)
    return month_first and month_first + time, day_first and day_first + time


@lru_cache(maxsize=2**14)
def _iso_day(text: str, layouts: tuple[str, ...]) -> str | None:
    for layout in (*_EITHER_CUSTOM, *layouts):
        with suppress(ValueError):
            return str(datetime.strptime(text, layout).date())
    return None
