"""The measures of hits that someone has rated as no match, a partial match or a full match."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

_LENGTHS = (1, 2, 3, 4, 5, 10, 15, 20, 25, 30)


class Grade(IntEnum):
    NO = 0
    PARTIAL = 1
    FULL = 2


def ndcg(grades: Sequence[int], k: int) -> float:
    """The discounted gain of the first k hits, as a share of that of the rated hits in their best order."""
    discounts = 1 / np.log2(np.arange(len(grades[:k])) + 2)
    best = np.dot(sorted(grades, reverse=True)[:k], discounts)
    return float(np.dot(grades[:k], discounts) / best) if best else 0.0


def rated_measures(searches: Sequence[Sequence[int]]) -> list[dict[str, float]]:
    """A row for each length k, over the searches with at least k grades. A search's grades come best hit first."""
    rows = []
    for k in _LENGTHS:
        if rated := [grades for grades in searches if len(grades) >= k]:
            first = np.array([grades[:k] for grades in rated])
            precisions = (first >= Grade.PARTIAL).mean(axis=1)
            rows.append(
                {
                    "k": k,
                    "searches": len(rated),
                    "precision": float(precisions.mean()),
                    "precision_deviation": float(precisions.std()),
                    "full_precision": float((first == Grade.FULL).mean()),
                    "ndcg": float(np.mean([ndcg(grades, k) for grades in rated])),
                }
            )
    return rows
