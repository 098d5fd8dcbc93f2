"""The cells of a table as people save it: CSV with any separator, TSV or xlsx."""

import csv
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from brainseek.errors import InputError, TooLargeError
from brainseek.metadata.fields import MAX_FIELDS, clean_text

MAX_TABLE_BYTES = 256 * 2**20
MAX_ROWS = 2**20
_MOST_TITLE_ROWS = 50
_SEPARATORS = "\t,;|"


class Row(NamedTuple):
    number: int  # from 1, as an editor shows it
    cells: list[str]


def read_rows(path: Path, is_start: Callable[[list[str]], bool], *, lead: int = 0) -> list[Row]:
    """The rows that are not empty, from `lead` rows above the first that `is_start` accepts. Titles are so left out."""
    for rows in _sheets(path) if zipfile.is_zipfile(path) else _separated(read_text(path)):
        top = list(itertools.islice(rows, _MOST_TITLE_ROWS))
        for i, row in enumerate(top):
            if is_start(row.cells):
                return [*top[max(0, i - lead) :], *rows]
    return []


def read_text(path: Path) -> str:
    _check_size(path.stat().st_size)
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        message = f"Line {line} of the table is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx."
        raise InputError(message, cause="bad-table") from error


def _check_size(size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise TooLargeError(f"The table is larger than {MAX_TABLE_BYTES // 2**20} MiB.")


def _separated(text: str) -> Iterator[Iterator[Row]]:
    """The text as each separator would cut it. One that does not occur near the top comes last."""
    for separator in sorted(_SEPARATORS, key=lambda mark: mark not in text[:10_000]):
        yield _filled(_cut(text, separator))


def _cut(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            # A quote that is never closed would swallow the rows below it.
            if reader.line_num > number and _has_open_quote(cells, text, separator):
                raise csv.Error("a quotation mark is never closed")
            yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Row {number} of the table cannot be read: {error}.", cause="bad-table") from error


def _has_open_quote(cells: list[str], text: str, separator: str) -> bool:
    return "\n" in cells[-1] and text.endswith(cells[-1]) and separator in cells[-1]


def _sheets(path: Path) -> Iterator[Iterator[Row]]:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some writers state the wrong ones
                cells = ([_shown(cell) for cell in row[: MAX_FIELDS + 2]] for row in sheet.iter_rows())
                yield iter(list(_filled(itertools.starmap(Row, enumerate(cells, 1)))))
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"The table is not a readable xlsx workbook: {error}.", cause="bad-table") from error


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it, as far as that matters for a name."""
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "E+" in cell.number_format:
            return f"{value:.2E}" if float(f"{value:.2E}") == value else repr(value)
        if value == int(value):
            return str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0)
    return "" if value is None else str(value)


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    for number, cells in rows:
        if number > MAX_ROWS:
            raise TooLargeError(f"The table has more than {MAX_ROWS:,} rows.")
        if any(cleaned := [clean_text(cell) for cell in cells]):
            yield Row(number, cleaned)
