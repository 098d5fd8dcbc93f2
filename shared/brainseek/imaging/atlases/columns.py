"""Which column of a table of names is which. Every atlas has headings of its own, or none."""

import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from brainseek.errors import InputError
from brainseek.imaging.atlases.known import folded

# Column names without case or punctuation, the likeliest first.
_VALUE_COLUMNS = ("stackid", "labelid", "labelvalue", "value", "index", "idx", "id", "label", "number", "roi")
_SHORT_COLUMNS = ("acronym", "abbreviation", "abbrev", "abbr", "shortname", "short", "symbol")
_LONG_COLUMNS = ("name", "labelname", "regionname", "region", "neuropil", "structure", "label")
_TITLE_COLUMNS = ("fullname", "longname", "title", "description")
_SIDE_COLUMNS = ("side", "hemisphere")
WHOLE_NUMBER = re.compile(r"(-?\d{1,18})(?:[.,]0+)?")
_CODE = re.compile(r"[^\s:#]+")  # not a phrase, an ontology term or a colour


class Columns(NamedTuple):
    values: Sequence[str]
    names: Sequence[str]
    titles: Sequence[str]
    sides: Sequence[str]


def choose_columns(header: list[str], rows: list[list[str]], values: Collection[int]) -> Columns:
    """`values` are those in the label volume. A column that the table lacks is given as empty cells."""
    headings = [folded(cell) for cell in header]
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    numbers = [[int(match[1]) for cell in column if (match := WHOLE_NUMBER.fullmatch(cell))] for column in columns]
    numeric = [i for i, found in enumerate(numbers) if 2 * len(found) > len(rows)]
    textual = [i for i, column in enumerate(columns) if i not in numeric and any(column)]
    if not numeric or not textual:
        raise InputError("The table of names needs a column of label values and one of names.", cause="bad-atlas")

    def named(candidates: list[int], names: Sequence[str]) -> list[int]:
        return [i for name in names for i in candidates if headings[i : i + 1] == [name]]

    value_column = max(named(numeric, _VALUE_COLUMNS) or numeric, key=lambda i: len(set(numbers[i]) & set(values)))
    long, titles, sides = (named(textual, names) for names in (_LONG_COLUMNS, _TITLE_COLUMNS, _SIDE_COLUMNS))
    # Short names are single words that tell all rows apart, under whatever heading.
    codes = [
        i
        for i in dict.fromkeys(long + textual)
        if i not in titles + sides + named(textual, ("color", "colour", "hex", "rgb", "notes", "comment"))
        and len(set(columns[i])) == len(rows)
        and all(map(_CODE.fullmatch, columns[i]))
    ]
    name_column = (named(textual, _SHORT_COLUMNS) + codes + long + textual)[0]

    def first(candidates: list[int]) -> Sequence[str]:
        return next((columns[i] for i in candidates if i != name_column), [""] * len(rows))

    return Columns(columns[value_column], columns[name_column], first(titles + long), first(sides))
