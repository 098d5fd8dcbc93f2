"""Saved searches, and ratings of hits by an expert. All who may read a collection see them."""

from brainseek.api.base import CollectionName
from brainseek.api.documents import DocumentId, DocumentInfo, NewRating, NewSavedSearch, Rating, SavedSearch, Verdict
from brainseek.catalog.documents import DocumentKind, add_document, documents_of, find_document
from brainseek.catalog.tables import Document, Json
from brainseek.search import ratings
from brainseek_query.context import Context, Here
from brainseek_query.routes.search import run_search
from brainseek_query.routing import COLLECTION, reader, writer

SEARCHES, RATINGS = f"{COLLECTION}/saved-searches", f"{COLLECTION}/ratings"


@writer.post(SEARCHES, status_code=201)
def save_search(here: Here, collection: CollectionName, wanted: NewSavedSearch) -> SavedSearch:
    """Runs the search, and keeps it with its hits and their generation."""
    result = run_search(here, collection, wanted.request)
    body = {"request": wanted.request.model_dump(mode="json", by_alias=True), "result": result.model_dump(mode="json")}
    with here.changing(collection) as (session, found):
        return SavedSearch(**_fields(add_document(session, found, DocumentKind.SEARCH, wanted.title, body)))


@reader.get(SEARCHES)
def list_saved_searches(here: Here, collection: CollectionName) -> list[DocumentInfo]:
    """The newest first."""
    return _list(here, collection, DocumentKind.SEARCH)


@reader.get(f"{SEARCHES}/{{document}}")
def get_saved_search(here: Here, collection: CollectionName, document: DocumentId) -> SavedSearch:
    with here.reading(collection) as (session, found):
        return SavedSearch(**_fields(find_document(session, found, DocumentKind.SEARCH, document)))


@writer.delete(f"{SEARCHES}/{{document}}", status_code=204)
def delete_saved_search(here: Here, collection: CollectionName, document: DocumentId) -> None:
    with here.changing(collection) as (session, found):
        session.delete(find_document(session, found, DocumentKind.SEARCH, document))


@writer.post(RATINGS, status_code=201)
def start_rating(here: Here, collection: CollectionName, wanted: NewRating) -> Rating:
    """Draws queries at random, and keeps their hits to be rated."""
    body = ratings.draw_searches(here.index(collection), wanted)
    with here.changing(collection) as (session, found):
        return _rating(add_document(session, found, DocumentKind.RATING, wanted.title, body))


@reader.get(RATINGS)
def list_ratings(here: Here, collection: CollectionName) -> list[DocumentInfo]:
    """The newest first."""
    return _list(here, collection, DocumentKind.RATING)


@reader.get(f"{RATINGS}/{{document}}")
def get_rating(here: Here, collection: CollectionName, document: DocumentId) -> Rating:
    with here.reading(collection) as (session, found):
        return _rating(find_document(session, found, DocumentKind.RATING, document))


@writer.patch(f"{RATINGS}/{{document}}")
def grade_hit(here: Here, collection: CollectionName, document: DocumentId, verdict: Verdict) -> Rating:
    with here.changing(collection) as (session, found):
        rating = find_document(session, found, DocumentKind.RATING, document)
        rating.body = ratings.with_verdict(rating.body, verdict)
    return _rating(rating)


@writer.delete(f"{RATINGS}/{{document}}", status_code=204)
def delete_rating(here: Here, collection: CollectionName, document: DocumentId) -> None:
    with here.changing(collection) as (session, found):
        session.delete(find_document(session, found, DocumentKind.RATING, document))


def _list(here: Context, collection: str, kind: DocumentKind) -> list[DocumentInfo]:
    with here.reading(collection) as (session, found):
        return [DocumentInfo.model_validate(each, from_attributes=True) for each in documents_of(session, found, kind)]


def _fields(document: Document) -> Json:
    return {"id": document.id, "title": document.title, "created_at": document.created_at, **document.body}


def _rating(document: Document) -> Rating:
    return Rating(**_fields(document), measures=ratings.measures_of(document.body))
