"""Scoring a refit against the live generation, before it replaces that."""

import math

import numpy as np

from brainseek.catalog.tables import Generation, GenerationState
from brainseek.evaluation.searches import quick_map
from brainseek.search.index import Index
from brainseek.search.queries import SHAPE_METHOD
from brainseek.search.truth import truth_of
from brainseek.search.view import NO_ROW, View

_QUERIES = 200


def passes_gate(earlier: Index, generation: Generation) -> bool:
    """Records the generation's MAP, and holds it back if that is clearly below the live one's on the same images."""
    if generation.method == SHAPE_METHOD or not len(earlier.directory.lines.values):
        return True
    index = Index(earlier.backend, earlier.id, earlier)
    views = [View(index.backend, generation, index.directory)]
    if (live := index.view(generation.method)) and live.generation.recipe == generation.recipe:
        views.append(live)  # after a change of settings the user has chosen, and there is no contest
    shared = np.all([view.row_of_slot != NO_ROW for view in views], axis=0)
    truths = [truth_of(view, among=shared) for view in views]
    scores = [quick_map(view.model, view.matrix, truth, _QUERIES) for view, truth in zip(views, truths, strict=True)]
    new, old = scores[0], scores[-1]
    if new is None or old is None:
        return True
    passes = new >= old - _margin(len(truths[0].queries(_QUERIES)))
    with index.backend.transaction() as session:
        stored = session.get_one(Generation, generation.id)
        stored.map = new
        if not passes:
            stored.enter(GenerationState.HELD)
            stored.note = f"Its MAP is {new:.3f}, and the live generation's is {old:.3f} on the same images."
    return passes


def _margin(queries: int) -> float:
    """Fewer queries make a noisier score."""
    return 0.03 + 0.4 / math.sqrt(queries)
