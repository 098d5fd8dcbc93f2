"""A metadata table: a `file` column and any others."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from brainseek.errors import InputError
from brainseek.metadata.fields import field_name, normalise_fields
from brainseek.metadata.sheets import Row, read_rows

_FILE_COLUMNS = ("file", "filename", "file name", "file_name")
_MOST_WARNINGS = 100
_NUMBER_FROM_NAME = re.compile(r"\d[.,]\d+E\+\d+")  # what a spreadsheet makes of the line 1E05


@dataclass(frozen=True)
class Table:
    rows: dict[str, dict[str, str]]  # by the file column, without empty cells
    warnings: list[str]


def read_table(path: Path) -> Table:
    """Every value is text. Where rows for one file disagree, the field is left out and reported."""
    found = read_rows(path, lambda cells: any(field_name(cell) in _FILE_COLUMNS for cell in cells) and len(cells) > 1)
    if not found:
        message = "The table needs a header row with a `file` column, for the images' names, and at least one more."
        raise InputError(message, cause="bad-table")
    columns = _columns(found[0])
    rows: dict[str, dict[str, str]] = defaultdict(dict)
    disputed: set[tuple[str, str]] = set()
    warnings = []
    for row in found[1:]:
        if row.cells == found[0].cells:  # tables that were joined repeat their header
            continue
        fields = _fields(row, columns)
        if not (file := fields.pop("file", "").replace("\\", "/").removeprefix("./")):
            warnings.append(f"Row {row.number} names no file, and is left out.")
            continue
        known = rows[file]
        for name, value in fields.items():
            if known.setdefault(name, value) != value:
                disputed.add((file, name))
                warnings.append(
                    f"Row {row.number} conflicts with an earlier row for {file!r}: its {name} is {value!r}, "
                    f"not {known[name]!r}. Neither is used."
                )
    for file, name in disputed:
        del rows[file][name]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"There are {len(warnings) - _MOST_WARNINGS:,} more such faults."]
    return Table(dict(rows), warnings)


def _columns(header: Row) -> list[str]:
    names = [field_name(cell) for cell in header.cells]
    names[names.index(next(name for name in _FILE_COLUMNS if name in names))] = "file"
    if repeated := [name for i, name in enumerate(names[:1000]) if name and name in names[:i]]:
        raise InputError(f"The table has two columns named {repeated[0]!r}. Rename one.", cause="bad-table")
    return names


def _fields(row: Row, columns: list[str]) -> dict[str, str]:
    if any(row.cells[len(columns) :]):
        raise InputError(
            f"Row {row.number} of the table has more cells than the header has names. "
            "Name every column, and put quotation marks around a value that holds the separator.",
            cause="bad-table",
        )
    try:
        fields = normalise_fields({name: cell for name, cell in zip(columns, row.cells, strict=False) if name})
    except InputError as error:
        raise type(error)(f"Row {row.number} of the table: {error}", cause=error.cause) from error
    if _NUMBER_FROM_NAME.fullmatch(str(fields.get("line"))):
        raise InputError(
            f"Row {row.number} of the table has the line {fields['line']}, which is a name that a spreadsheet took "
            "for a number. Format the column as text and type the name again.",
            cause="bad-table",
        )
    return {name: str(value) for name, value in fields.items() if value is not None}
