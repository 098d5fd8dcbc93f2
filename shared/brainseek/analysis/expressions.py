"""Expressions about staining, such as `AL > 5% and not (MB > 1% or LH_R >= 2%)`."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NoReturn, TypeAlias

import numpy as np

from brainseek.errors import InputError, TooLargeError
from brainseek.imaging.space import Space

MAX_LENGTH = 4000
MAX_NESTING = 20

_TOKEN = re.compile(r""""[^"]*"|“[^”]*”|[<>=]=?|&&?|\|\|?|[()!%≤≥]|[^\s"“()<>=&|!%≤≥]+|\S""")
_SPELLINGS = {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "≥": ">=", "≤": "<="}
COMPARISONS = {">": np.greater, ">=": np.greater_equal, "<": np.less, "<=": np.less_equal}
_PUNCTUATION = {"and", "or", "not", "(", ")", "%", "=", "==", "", *COMPARISONS}
_EXAMPLE = "AL > 5% and not (MB > 1% or LH_R >= 2%)"


@dataclass(frozen=True)
class Staining:
    """The stained share of some regions, taken together, against a threshold."""

    regions: tuple[int, ...]
    comparison: str  # ">", ">=", "<" or "<="
    share: float  # from 0 to 1
    name: str = field(default="", compare=False)  # of the regions, as typed


@dataclass(frozen=True)
class Not:
    part: "Expression"


@dataclass(frozen=True)
class And:
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Expression", ...]


Expression: TypeAlias = Staining | Not | And | Or


def parse(text: str, space: Space) -> Expression:
    """Read text such as `AL > 5% and not (MB > 1% or LH_R >= 2%)`. NOT binds tightest, then AND, then OR."""
    if len(text) > MAX_LENGTH:
        raise TooLargeError(f"An expression may have up to {MAX_LENGTH} characters.")
    parser = _Parser(text, space)
    expression = parser.alternatives(0)
    parser.expect("", "AND, OR or the end")
    return expression


def terms(expression: Expression, *, negated: bool = False) -> Iterator[tuple[Staining, bool]]:
    """Each comparison, and whether more staining helps the expression to hold."""
    match expression:
        case Staining(comparison=comparison):
            yield expression, comparison.startswith(">") != negated
        case Not(part):
            yield from terms(part, negated=not negated)
        case And(parts) | Or(parts):
            for part in parts:
                yield from terms(part, negated=negated)


class _Parser:
    def __init__(self, text: str, space: Space) -> None:
        self.space = space
        self.tokens = [*_TOKEN.findall(text), ""]
        self.position = 0

    @property
    def next(self) -> str:
        token = self.tokens[self.position].lower()
        return _SPELLINGS.get(token, token)

    def accept(self, token: str) -> bool:
        found = self.next == token
        self.position += found
        return found

    def expect(self, token: str, wanted: str) -> None:
        if not self.accept(token):
            self.fail(wanted)

    def fail(self, wanted: str) -> NoReturn:
        after = f" after {' '.join(self.tokens[: self.position][-4:])!r}" if self.position else ""
        found = repr(self.tokens[self.position]) if self.next else "the end"
        raise InputError(f"Expected {wanted}{after}, but found {found}. An example: {_EXAMPLE}", cause="bad-expression")

    def alternatives(self, depth: int) -> Expression:
        parts = [self.requirements(depth)]
        while self.accept("or"):
            parts.append(self.requirements(depth))
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def requirements(self, depth: int) -> Expression:
        parts = [self.term(depth)]
        while self.accept("and"):
            parts.append(self.term(depth))
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def term(self, depth: int) -> Expression:
        if depth > MAX_NESTING:
            raise TooLargeError(f"Brackets and NOT may be nested up to {MAX_NESTING} deep.")
        if self.accept("not"):
            return Not(self.term(depth + 1))
        if self.accept("("):
            inner = self.alternatives(depth + 1)
            self.expect(")", "a closing bracket")
            return inner
        name = self.name()
        return Staining(self.space.select([name]), self.comparison(), self.share(), name)

    def name(self) -> str:
        start = self.position
        while self.next not in _PUNCTUATION:
            self.position += 1
        if self.position == start:
            self.fail("the name of a neuropil")
        return " ".join(self.tokens[start : self.position]).strip('"“”')

    def comparison(self) -> str:
        return next(filter(self.accept, COMPARISONS), None) or self.fail(">, >=, < or <=")

    def share(self) -> float:
        try:
            percent = float(self.next)
        except ValueError:
            percent = math.nan
        if not 0 <= percent <= 100:
            self.fail("a percentage from 0 to 100, such as 2.5%")
        self.position += 1
        if not self.accept("%") and percent:  # a bare 0.5 could mean a half, or half a percent
            self.fail("a % sign")
        return percent / 100
