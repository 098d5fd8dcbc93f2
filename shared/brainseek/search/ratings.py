"""Searches that are drawn for an expert to rate. Their hits are kept, so a refit does not disturb the work."""

import random

import numpy as np

from brainseek.api.documents import NewRating, RatedHit, RatedMeasures, RatedSearch, Verdict
from brainseek.api.search import SearchRequest
from brainseek.catalog.tables import Json
from brainseek.errors import ConflictError, NotFoundError
from brainseek.evaluation.ratings import rated_measures
from brainseek.search.evaluations import comparing_view
from brainseek.search.index import Index
from brainseek.search.searching import search

_DRAWS_PER_QUERY = 10  # an image with nothing in the chosen neuropils has no hits


def draw_searches(index: Index, wanted: NewRating) -> Json:
    """The body of a new rating."""
    view = comparing_view(index, wanted.method)
    entries = (index.directory.entries[slot] for slot in view.slots[np.flatnonzero(view.valid)])
    names = [entry.name for entry in entries if not entry.flags]
    options = wanted.model_dump(include={"method", "regions", "group_by"})
    searches: list[RatedSearch] = []
    for name in random.sample(names, min(len(names), _DRAWS_PER_QUERY * wanted.queries)):
        if hits := search(index, SearchRequest(image=name, limit=wanted.hits, **options)).hits:
            searches.append(RatedSearch(query=name, hits=[RatedHit(image=hit.image) for hit in hits]))
        if len(searches) == wanted.queries:
            break
    if not searches:
        raise ConflictError(f"No unflagged image of {index.name} has hits to rate. Add more images.", cause="empty")
    return {
        "method": view.method.name,
        "generation": view.generation.id,
        "regions": wanted.regions,
        "searches": [drawn.model_dump() for drawn in searches],
    }


def with_verdict(body: Json, verdict: Verdict) -> Json:
    searches = [RatedSearch(**drawn) for drawn in body["searches"]]
    hits = {(drawn.query, hit.image): hit for drawn in searches for hit in drawn.hits}
    if (verdict.query, verdict.hit) not in hits:
        raise NotFoundError(f"This rating has no query {verdict.query!r} with the hit {verdict.hit!r}.")
    hits[verdict.query, verdict.hit].grade = verdict.grade
    return body | {"searches": [drawn.model_dump() for drawn in searches]}


def measures_of(body: Json) -> list[RatedMeasures]:
    """Each search counts as far as its first unrated hit."""
    grades = ([hit["grade"] for hit in drawn["hits"]] for drawn in body["searches"])
    rated = [each[: [*each, None].index(None)] for each in grades]
    return [RatedMeasures.model_validate(row) for row in rated_measures(rated)]
