"""Backups. One is laid out like a data folder: an SQLite catalog of one moment, and the objects that it refers to."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sqlalchemy import Connection, delete, func, select

from brainseek.backend import CATALOG_FILE, OBJECTS_FOLDER, Backend, sqlite_url
from brainseek.catalog.database import Catalog
from brainseek.catalog.migrations import migrate
from brainseek.catalog.tables import Fact, Job, JobState, Table
from brainseek.errors import ConflictError, InputError, NotFoundError
from brainseek.jobs import ledger
from brainseek.operations import facts
from brainseek.operations.installation import catalog_id, check_paired, has_collections, mark_store, store_id
from brainseek.operations.usage import holding_objects, stored_units, used_units
from brainseek.storage.folder import FolderStore
from brainseek.storage.objects import ObjectStore

Progress: TypeAlias = Callable[[float, float], object]  # takes the work done and the total


class Copied(NamedTuple):
    objects: int
    bytes: int
    lacking: list[str]  # what the catalog refers to, and the source did not have

    def raise_if_incomplete(self) -> None:
        if self.lacking:
            count, first = len(self.lacking), self.lacking[0]
            raise NotFoundError(f"Objects are missing ({count:,}), such as {first}. Run `brainseek check --repair`.")


def back_up(backend: Backend, folder: Path, progress: Progress) -> Copied:
    """An earlier backup in `folder` is brought up to date. It stays whole until the new one is."""
    check_paired(backend.catalog, backend.objects)
    copy = _claim(folder, backend)
    draft, started = folder / f"{CATALOG_FILE}.draft", time.time()
    for stale in folder.glob(f"{draft.name}*"):
        stale.unlink()
    with holding_objects(backend.catalog) as keep_holding:
        with _opened(draft) as snapshot:
            _copy_rows(backend.catalog, snapshot)
            used = _used_by(snapshot)

        def advance(done: float, total: float) -> None:
            keep_holding()
            progress(done, total)

        copied = _copy_objects(backend, backend.objects, copy, used, advance)
    draft.replace(folder / CATALOG_FILE)
    os.sync()
    for unit, entries in stored_units(copy).items():
        for entry in entries if unit not in used else ():
            copy.delete(entry.key)
    if not copied.lacking:
        with backend.catalog.write() as session:
            facts.note(session, facts.LAST_BACKUP, {"at": started})
    return copied


def restore(backend: Backend, folder: Path, progress: Progress) -> Copied:
    """Into an installation without collections. The rows come last, so one that was interrupted can be repeated."""
    source = objects_of(folder)
    migrate(backend.catalog)
    if has_collections(backend.catalog):
        raise ConflictError("This installation has collections. Restore into an empty data folder or database.")
    backend.objects.create()
    if store_id(backend.objects) not in (None, store_id(source), catalog_id(backend.catalog)):
        raise ConflictError("The object store belongs to another installation. Choose an empty one.")
    # An older backup is migrated as a copy, since the backup itself is never written to.
    with backend.scratch() as scratch, _opened(shutil.copyfile(folder / CATALOG_FILE, scratch / "copy")) as snapshot:
        copied = _copy_objects(backend, source, backend.objects, _used_by(snapshot), progress)
        mark_store(backend.objects, catalog_id(snapshot))
        _copy_rows(snapshot, backend.catalog)
    return copied


def objects_of(folder: Path) -> FolderStore:
    """Of a complete backup."""
    objects = FolderStore(folder / OBJECTS_FOLDER)
    if not (folder / CATALOG_FILE).is_file() or store_id(objects) is None:
        raise InputError(f"{folder} is not a finished backup. Give the folder that `brainseek backup` wrote.")
    return objects


def copy_object(backend: Backend, source: ObjectStore, target: ObjectStore, key: str) -> None:
    with backend.scratch() as scratch:
        target.put(key, source.fetch(key, scratch) / key)


def _claim(folder: Path, backend: Backend) -> FolderStore:
    objects, installation = FolderStore(folder / OBJECTS_FOLDER), catalog_id(backend.catalog)
    if folder.resolve().is_relative_to(backend.settings.home.resolve()) or (folder / "scratch").exists():
        raise InputError(f"{folder} lies in a data folder. Choose another, best on another disk.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    owner = store_id(objects) if objects.root.is_dir() else None
    if owner != installation and (owner or any(FolderStore(folder).list())):
        raise ConflictError(f"{folder} holds something other than a backup of this installation. Choose a new folder.")
    objects.create()
    mark_store(objects, installation)
    return objects


@contextmanager
def _opened(path: Path) -> Iterator[Catalog]:
    catalog = Catalog(sqlite_url(path))
    try:
        migrate(catalog)
        yield catalog
    finally:
        catalog.engine.dispose()  # the last connection to close folds the write-ahead log into the file


def _used_by(catalog: Catalog) -> set[str]:
    with catalog.read() as session:
        return used_units(session)


def _copy_rows(source: Catalog, target: Catalog) -> None:
    """As they are at one moment, except that nothing is under way."""
    with source.read() as reading, target.write() as writing:
        rows_from, rows_to = reading.connection(), writing.connection()
        is_sqlite = rows_from.dialect.name == "sqlite"
        rows_from.exec_driver_sql("BEGIN" if is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for table in Table.metadata.sorted_tables:
            rows_to.execute(table.delete())
            rows = select(table).order_by(*table.primary_key).execution_options(yield_per=2000)
            for batch in rows_from.execute(rows).mappings().partitions():
                rows_to.execute(table.insert(), [dict(row) for row in batch])
        writing.execute(delete(Fact).where(Fact.name.startswith(facts.HOLD) | (Fact.name == facts.UNUSED)))
        for job in writing.scalars(select(Job).where(Job.state == JobState.RUNNING)).all():
            ledger.postpone(writing, job, 0)
        if rows_to.dialect.name == "postgresql":
            _continue_sequences(rows_to)


def _continue_sequences(connection: Connection) -> None:
    for table in Table.metadata.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            connection.execute(select(func.setval(sequence, func.max(column))))


def _copy_objects(
    backend: Backend, source: ObjectStore, target: ObjectStore, used: set[str], progress: Progress
) -> Copied:
    stored, there = stored_units(source), stored_units(target)
    have = {entry.key for entries in there.values() for entry in entries}
    # What lies under a key never changes, so a copy that is there is good, even if the source has been damaged since.
    wanted = [entry for unit in used for entry in stored.get(unit, ()) if entry.key not in have]
    lacking = [unit for unit in used - stored.keys() - there.keys() if not unit.startswith("results/")]
    done, total = 0, sum(entry.size for entry in wanted)
    for entry in wanted:
        try:
            copy_object(backend, source, target, entry.key)
        except NotFoundError:
            lacking.append(entry.key)
        progress(done := done + entry.size, total)
    return Copied(len(wanted), total, sorted(lacking))
