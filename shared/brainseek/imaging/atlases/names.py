"""The names of an atlas's labels, from a table, JSON or an ITK-SNAP label file."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from brainseek.errors import InputError
from brainseek.imaging.atlases.columns import WHOLE_NUMBER, choose_columns
from brainseek.imaging.space import Region
from brainseek.metadata.fields import clean_text
from brainseek.metadata.sheets import Row, read_rows, read_text

_ITK_SNAP_LINE = re.compile(r'^[ \t]*(\d{1,18})(?:[ \t]+[\d.]+){6}[ \t]+"(.*)"[ \t]*$', re.MULTILINE)


@dataclass(frozen=True)
class Names:
    regions: dict[int, Region]  # by label value
    ancestors: dict[int, Sequence[int]] = field(default_factory=dict)  # the values of the wholes that each is part of


def read_names(path: Path, values: Collection[int]) -> Names:
    """`values` are those in the label volume. They tell which column holds them where its name does not."""
    if path.suffix.lower() != ".xlsx":
        text = read_text(path)
        if path.suffix.lower() == ".json" or text.lstrip().startswith(("{", "[")):
            return _from_json(text, values)
        if labels := _ITK_SNAP_LINE.findall(text):
            return Names(_unique((int(value), Region(clean_text(name))) for value, name in labels))
    rows = read_rows(path, lambda cells: sum(map(bool, cells)) > 1 and any(map(WHOLE_NUMBER.fullmatch, cells)), lead=1)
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
    if rows and not any(map(WHOLE_NUMBER.fullmatch, rows[0].cells)):
        header = rows[0].cells
        rows = [row for row in rows[1:] if row.cells != header]
    columns = choose_columns(header, [row.cells for row in rows], values)
    regions = []
    for row, cell, name, title, side in zip(rows, *columns, strict=True):
        if value := WHOLE_NUMBER.fullmatch(cell):
            region = Region(name or title, title)
            if region.name and not region.side and side.upper() in ("L", "R", "LEFT", "RIGHT"):
                region = Region(f"{region.name}_{side[0].upper()}", title)
            regions.append((int(value[1]), region))
        elif cell:
            raise InputError(
                f"Row {row.number} of the names has {cell!r} where a label value belongs.", cause="bad-atlas"
            )
    return _unique(regions)


def _unique(regions: Iterable[tuple[int, Region]]) -> dict[int, Region]:
    by_value: dict[int, Region] = {}
    for value, region in regions:
        if region.name and by_value.setdefault(value, region).name != region.name:
            message = f"The label {value} has two names: {by_value[value].name!r} and {region.name!r}."
            raise InputError(message, cause="bad-atlas")
    return by_value
