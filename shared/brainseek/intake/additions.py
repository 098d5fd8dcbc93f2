"""Files that a caller hands in, by uploading a copy or by saying where they lie."""

import posixpath
from contextlib import suppress
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from brainseek.api.files import Addition, Registration
from brainseek.backend import Backend
from brainseek.catalog import images
from brainseek.catalog.collections import find_collection, lock_collection
from brainseek.catalog.tables import Collection, File, FileState, ImageState, Watch
from brainseek.errors import InputError, NotFoundError
from brainseek.intake import files
from brainseek.intake.names import check_id, sidecar_keys
from brainseek.intake.originals import find_parts, hash_files, sidecar_fields, token_of
from brainseek.metadata import normalise_fields
from brainseek.storage.places import OWN, lies_in, normalise


def register(backend: Backend, collection_name: str, call: Registration, *, by_admin: bool) -> File:
    """Indexes a file where it lies. In a watched place, it is the same file that the listing finds."""
    uri = normalise(call.uri)
    with backend.catalog.read() as session:
        collection = find_collection(session, collection_name)
        watches = session.scalars(select(Watch).where(Watch.collection_id == collection.id)).all()
    watched = [watch.uri for watch in watches]
    backend.places.check_allowed(uri, by_admin=by_admin, watched=watched)
    watch = next((watch for watch in watches if uri != watch.uri and lies_in(uri, watch.uri)), None)
    root, key = (watch.uri, uri[len(watch.uri) :].lstrip("/")) if watch else posixpath.split(uri)
    name = check_id(call.id or key)
    try:
        if root == "s3:" or not key:
            raise NotFoundError(f"{uri} is not a file.")
        store = backend.places.open(root)
        parts = find_parts(store, key)
    except NotFoundError as error:
        raise InputError(f"{error} Register a file once it is stored.", cause="not-found") from error
    for sidecar in sidecar_keys(key):
        with suppress(NotFoundError):
            entry = store.stat(sidecar)
            backend.places.check_allowed(f"{root}/{sidecar}", by_admin=by_admin, watched=watched)
            call = call.model_copy(update={"metadata": sidecar_fields(store, entry) | normalise_fields(call.metadata)})
            break
    with backend.transaction() as session:
        collection = lock_collection(session, collection.id)
        file = files.find_or_make(session, collection, name, root, key)
        if watch and name == key:
            file.watch_id = watch.id
        _offer(session, collection, file, token_of(parts, parts), call)
    return file


def add(backend: Backend, collection_name: str, upload: Path, call: Addition) -> File:
    """Keeps a copy of `upload`, with all that lies beside it, and indexes that."""
    name = check_id(call.id or upload.name)
    parts = [path for path in upload.parent.rglob("*") if path.is_file()]
    file_hash = hash_files(parts)
    with backend.catalog.read() as session:
        collection = find_collection(session, collection_name)
        present = files.present_images(session, collection, name)
    if not call.replace and any(image.file_hash != file_hash for image in present):
        raise files.clash(name)
    folder = f"originals/{file_hash}"
    for part in parts:
        backend.objects.put(f"{folder}/{part.relative_to(upload.parent).as_posix()}", part)
    with backend.transaction() as session:
        collection = lock_collection(session, collection.id)
        file = files.find_or_make(session, collection, name, OWN + folder, upload.name)
        for rival in files.named(session, collection, name):
            if rival.state == FileState.PENDING and rival.root != file.root and files.is_added(rival):
                if not call.replace:
                    raise files.clash(name)
                rival.state = FileState.REMOVED  # else the slower of the two jobs would win
        _offer(session, collection, file, file.token, call)
    return file


def _offer(session: Session, collection: Collection, file: File, token: str, call: Addition) -> None:
    fields = normalise_fields(call.metadata)
    whole = all(image.state != ImageState.REMOVED for image in images.images_of(session, collection, file.name))
    if file.state == FileState.INDEXED and file.token == token and whole:
        files.annotate(session, collection, {file.name: fields})
        return
    file.token, file.fields, file.asked_for = token, {**file.fields, **fields}, True
    file.may_replace = call.replace or (file.may_replace and file.state == FileState.PENDING)
    files.queue(session, file)
