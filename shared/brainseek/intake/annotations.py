"""Metadata for many files at once."""

import itertools
from collections.abc import Mapping
from typing import Any

from sqlalchemy import select, union

from brainseek.api.files import TableReport
from brainseek.backend import Backend
from brainseek.catalog.collections import find_collection, lock_collection
from brainseek.catalog.tables import File, Image
from brainseek.intake import files
from brainseek.intake.names import is_valid_id
from brainseek.intake.tables import match_rows
from brainseek.metadata import normalise_fields

_ROWS_PER_TRANSACTION = 1000


def apply_rows(backend: Backend, collection_name: str, rows: Mapping[str, Mapping[str, Any]]) -> TableReport:
    """A row that matches no file is kept under the id that it gives, for when that arrives."""
    fields = {row: normalise_fields(given) for row, given in rows.items()}
    with backend.catalog.read() as session:
        collection = find_collection(session, collection_name)
        names = (select(table.name).where(table.collection_id == collection.id) for table in (File, Image))
        matches, warnings = match_rows(fields, session.scalars(union(*names)))
    by_id = iter({matches.get(row, row): fields[row] for row in fields if row in matches or is_valid_id(row)}.items())
    while batch := dict(itertools.islice(by_id, _ROWS_PER_TRANSACTION)):
        with backend.transaction() as session:
            files.annotate(session, lock_collection(session, collection.id), batch)
    return TableReport(rows=len(rows), unmatched=[row for row in rows if row not in matches], warnings=warnings)
