"""Tables for users to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(rows: Iterable[Mapping[str, Any]]) -> str:
    """CSV with every key as a column. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = list(rows)
    columns = list(dict.fromkeys(name for row in table for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    if columns:
        writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in table)
    return text.getvalue()


def _inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return f"'{value}" if value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS) else value
