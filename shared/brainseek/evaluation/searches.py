"""Scoring a method by searching for images whose relatives are known."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from brainseek.arrays import Array
from brainseek.evaluation.measures import Curve, Outcome, mean_curves, mean_measures
from brainseek.evaluation.progress import Progress, silent, tracked
from brainseek.evaluation.truth import Truth
from brainseek.methods.base import Matrix, Model, Query, Ranking

JUDGED = 20  # hits that get feedback
_HITS_KEPT = 8

ROUNDS = {
    "plain": "As searched",
    "feedback": "With feedback",
    "unjudged": "Not yet judged",
    "unjudged_feedback": "Not yet judged, with feedback",
}


@dataclass(frozen=True)
class Hit:
    image: str
    label: str | None
    score: float
    relevant: bool


@dataclass(frozen=True)
class Search:
    image: str
    label: str | None
    flagged: bool
    relevant: int
    first_rank: int
    average_precision: float
    hits: list[Hit]


@dataclass(frozen=True)
class Scores:
    """`measures`, `curves` and each of `classes` are keyed by those of `ROUNDS` that had a relevant image to find."""

    images: int
    unlabelled: int
    measures: dict[str, dict[str, float]]
    perfect: dict[str, float]  # what a perfect ranking would get: with two relevant images, P@20 is at most 0.1
    chance: float  # the precision of a random ranking
    unflagged_map: float | None
    curves: dict[str, dict[str, Curve]]
    classes: dict[str, dict[str, dict[str, float]]]
    searches: list[Search]


def score_searches(
    model: Model,
    matrix: Matrix,
    truth: Truth,
    *,
    queries: int = 500,
    feedback: bool = False,
    regions: tuple[int, ...] = (),
    progress: Progress = silent,
) -> Scores:
    """With `feedback`, each search is repeated with its first hits as positive and negative examples."""
    rounds: dict[str, list[Outcome]] = defaultdict(list)
    by_label: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    searches = []
    for row in tracked(truth.required_queries(queries), progress):
        query, relevant = _query(matrix, truth, row, regions), truth.relevant(row)
        ranking = model.rank(matrix, query)
        orders = {"plain": _order(ranking, query, relevant)}
        if feedback:
            orders |= _after_feedback(model, matrix, query, orders["plain"], relevant)
        for name, order in orders.items():
            if (outcome := Outcome.of(relevant[order])).ranks.size:
                rounds[name].append(outcome)
                by_label[str(truth.entries[row].label)][name].append(outcome)
        searches.append(_search(truth, row, ranking, rounds["plain"][-1]))

    unflagged = [search.average_precision for search in searches if not search.flagged]
    return Scores(
        images=len(truth.entries),
        unlabelled=truth.unlabelled,
        measures=_means(rounds),
        perfect=mean_measures([outcome.perfect() for outcome in rounds["plain"]]),
        chance=float(np.mean([len(outcome.ranks) / outcome.candidates for outcome in rounds["plain"]])),
        unflagged_map=float(np.mean(unflagged)) if unflagged else None,
        curves={name: mean_curves(outcomes) for name, outcomes in rounds.items()},
        classes={label: _means(own) for label, own in sorted(by_label.items())},
        searches=searches,
    )


def quick_map(model: Model, matrix: Matrix, truth: Truth, queries: int = 200) -> float | None:
    """The mean average precision of a sample of searches. None where no image has a replicate."""
    rows = truth.queries(queries)
    return mean_measures(outcomes_of(model, matrix, truth, rows))["map"] if rows else None


def outcomes_of(
    model: Model, matrix: Matrix, truth: Truth, rows: Sequence[int], regions: tuple[int, ...] = ()
) -> list[Outcome]:
    outcomes = []
    for row in rows:
        query, relevant = _query(matrix, truth, row, regions), truth.relevant(row)
        outcomes.append(Outcome.of(relevant[_order(model.rank(matrix, query), query, relevant)]))
    return outcomes


def _query(matrix: Matrix, truth: Truth, row: int, regions: tuple[int, ...]) -> Query:
    return Query(truth.candidates(row), len(matrix), [matrix[row]], regions=regions)


def _order(ranking: Ranking, query: Query, relevant: Array) -> Array:
    """All candidates, best first. Those that the method left out follow in the worst order."""
    left_out = query.allowed.copy()
    left_out[ranking.rows] = False
    return np.concatenate([ranking.rows, np.flatnonzero(left_out & ~relevant), np.flatnonzero(left_out & relevant)])


def _after_feedback(model: Model, matrix: Matrix, query: Query, plain: Array, relevant: Array) -> dict[str, Array]:
    """Judged images rise or fall for having been judged, so both orders are also given without them."""
    judged = plain[:JUDGED]
    positives = [*query.positives, *(matrix[row] for row in judged[relevant[judged]])]
    query = replace(query, positives=positives, negatives=[matrix[row] for row in judged[~relevant[judged]]])
    again = _order(model.rank(matrix, query), query, relevant)
    return {"feedback": again, "unjudged": plain[JUDGED:], "unjudged_feedback": again[~np.isin(again, judged)]}


def _search(truth: Truth, row: int, ranking: Ranking, outcome: Outcome) -> Search:
    query = truth.entries[row]
    found = [truth.entries[hit] for hit in ranking.rows[:_HITS_KEPT].tolist()]
    hits = [
        Hit(entry.name, entry.label, float(score), entry.label == query.label)
        for entry, score in zip(found, ranking.scores, strict=False)
    ]
    relevant, first_rank = len(outcome.ranks), int(outcome.ranks[0])
    return Search(query.name, query.label, query.flagged, relevant, first_rank, outcome.average_precision(), hits)


def _means(rounds: dict[str, list[Outcome]]) -> dict[str, dict[str, float]]:
    return {name: mean_measures(outcomes) for name, outcomes in rounds.items()}
