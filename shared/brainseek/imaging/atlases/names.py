"""The names of an atlas's labels, from a table, JSON or an ITK-SNAP label file."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brainseek.errors import InputError
from brainseek.imaging.space import Region
from brainseek.metadata.fields import clean_text
from brainseek.metadata.sheets import Row, read_rows, read_text

# Column names without case or punctuation, the likeliest first.
_VALUE_COLUMNS = ("stackid", "labelid", "labelvalue", "value", "index", "idx", "id", "label", "number", "roi")
_SHORT_COLUMNS = ("acronym", "abbreviation", "abbrev", "abbr", "shortname", "short", "symbol")
_LONG_COLUMNS = ("name", "labelname", "regionname", "region", "neuropil", "structure", "label")
_TITLE_COLUMNS = ("fullname", "longname", "title", "description")
_WHOLE_NUMBER = re.compile(r"(-?\d{1,18})(?:[.,]0+)?")
_ITK_SNAP_LINE = re.compile(r'^[ \t]*(\d{1,18})(?:[ \t]+[\d.]+){6}[ \t]+"(.*)"[ \t]*$', re.MULTILINE)


@dataclass(frozen=True)
class Names:
    regions: dict[int, Region]  # by label value
    ancestors: dict[int, Sequence[int]] = field(default_factory=dict)  # the values of the wholes that each is part of


def read_names(path: Path, values: Collection[int]) -> Names:
    """`values` are those in the label volume. They tell which column holds them where its name does not."""
    if path.suffix.lower() != ".xlsx":
        text = read_text(path)
        if text.lstrip().startswith(("{", "[")):
            return _from_json(text, values)
        if labels := _ITK_SNAP_LINE.findall(text):
            return Names(_unique((int(value), Region(clean_text(name))) for value, name in labels))
    rows = read_rows(path, lambda cells: sum(map(bool, cells)) > 1 and any(map(_WHOLE_NUMBER.fullmatch, cells)), lead=1)
    return Names(_from_rows(rows, values))


def _from_json(text: str, values: Collection[int]) -> Names:
    try:
        entries = json.loads(text)
        while isinstance(entries, dict) and len(lists := [e for e in entries.values() if _is_records(e)]) == 1:
            entries = lists[0]
        if isinstance(entries, dict):
            entries = [
                {"value": key} | entry if isinstance(entry, dict) else _pair(key, entry)
                for key, entry in entries.items()
            ]
        columns = list(dict.fromkeys(key for entry in entries for key in entry))
        cells = [["" if entry.get(key) is None else str(entry[key]) for key in columns] for entry in entries]
        paths = {int(e["id"]): [int(i) for i in e["structure_id_path"]] for e in entries if "structure_id_path" in e}
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        message = f'The names must be JSON such as {{"1": "AL_R"}} or [{{"id": 1, "name": "AL_R"}}]: {error}.'
        raise InputError(message, cause="bad-atlas") from error
    rows = [Row(number, [clean_text(cell) for cell in row]) for number, row in enumerate([columns, *cells])]
    return Names(_from_rows(rows, values), dict(paths))


def _is_records(entry: Any) -> bool:
    return isinstance(entry, list) and bool(entry) and isinstance(entry[0], dict)


def _pair(key: str, entry: Any) -> dict[str, Any]:
    return {"value": entry, "name": key} if isinstance(entry, int) else {"value": key, "name": entry}


def _from_rows(rows: list[Row], values: Collection[int]) -> dict[int, Region]:
    header = []
    if rows and not any(map(_WHOLE_NUMBER.fullmatch, rows[0].cells)):
        header = [re.sub(r"[\W_]", "", cell).lower() for cell in rows[0].cells]
        rows = [row for row in rows[1:] if row.cells != rows[0].cells]
    width = max((len(row.cells) for row in rows), default=0)
    columns = [[row.cells[i] if i < len(row.cells) else "" for row in rows] for i in range(width)]
    numeric = [i for i in range(width) if 2 * sum(bool(_WHOLE_NUMBER.fullmatch(c)) for c in columns[i]) > len(rows)]
    textual = [i for i in range(width) if i not in numeric and any(columns[i])]
    if not numeric or not textual:
        raise InputError("The table of names needs a column of label values and one of names.", cause="bad-atlas")

    def named(candidates: list[int], names: Sequence[str]) -> list[int]:
        return [i for name in names for i in candidates if header[i : i + 1] == [name]]

    def hits(i: int) -> int:
        return len({int(match[1]) for cell in columns[i] if (match := _WHOLE_NUMBER.fullmatch(cell))} & set(values))

    value_column = max(named(numeric, _VALUE_COLUMNS) or numeric, key=hits)
    long, titles = named(textual, _LONG_COLUMNS), named(textual, _TITLE_COLUMNS)
    # A first column that has a heading of its own making, and tells all rows apart, holds the short names.
    first = [i for i in textual[:1] if i not in titles and len(set(columns[i])) == len(rows)]
    first = [i for i in first if not any(":" in cell or cell.startswith("#") for cell in columns[i])]
    name_column = (named(textual, _SHORT_COLUMNS) + first + long + textual)[0]
    title_column = next((i for i in titles + long if i != name_column), None)
    regions = []
    for i, row in enumerate(rows):
        if value := _WHOLE_NUMBER.fullmatch(columns[value_column][i]):
            title = "" if title_column is None else columns[title_column][i]
            regions.append((int(value[1]), Region(columns[name_column][i] or title, title)))
        elif columns[value_column][i]:
            message = f"Row {row.number} of the names has {columns[value_column][i]!r} where a label value belongs."
            raise InputError(message, cause="bad-atlas")
    return _unique(regions)


def _unique(regions: Iterable[tuple[int, Region]]) -> dict[int, Region]:
    by_value: dict[int, Region] = {}
    for value, region in regions:
        if region.name and by_value.setdefault(value, region).name != region.name:
            message = f"The label {value} has two names: {by_value[value].name!r} and {region.name!r}."
            raise InputError(message, cause="bad-atlas")
    return by_value
