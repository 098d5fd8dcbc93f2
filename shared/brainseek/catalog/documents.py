"""Saved searches and ratings, each one JSON document."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from brainseek.catalog.tables import Collection, Document, Json
from brainseek.errors import NotFoundError
from brainseek.storage.artifacts import new_id


class DocumentKind(StrEnum):
    SEARCH = "saved search"
    RATING = "rating"


def add_document(session: Session, collection: Collection, kind: DocumentKind, title: str, body: Json) -> Document:
    session.add(document := Document(id=new_id(), collection_id=collection.id, kind=kind, title=title, body=body))
    session.flush()
    return document


def documents_of(session: Session, collection: Collection, kind: DocumentKind) -> Sequence[Document]:
    """The newest first, without their bodies."""
    found = select(Document).filter_by(collection_id=collection.id, kind=kind).options(defer(Document.body))
    return session.scalars(found.order_by(Document.created_at.desc())).all()


def find_document(session: Session, collection: Collection, kind: DocumentKind, document_id: str) -> Document:
    if found := session.scalar(select(Document).filter_by(id=document_id, collection_id=collection.id, kind=kind)):
        return found
    raise NotFoundError(f"The collection {collection.name} has no such {kind}. It may have been deleted.")
