"""The measures of a ranking in which each image is either relevant or not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from brainseek.arrays import Array

_CURVE_POINTS = 60


@dataclass(frozen=True, eq=False)
class Outcome:
    """Where one search put the relevant images. At least one image is relevant."""

    ranks: Array  # from 1, rising
    candidates: int

    @classmethod
    def of(cls, relevant: Array) -> Self:
        """From a bool for each candidate, best first."""
        return cls(np.flatnonzero(relevant) + 1, len(relevant))

    def perfect(self) -> Self:
        return type(self)(self._found, self.candidates)

    def precision_at(self, k: int | Array) -> Array:
        return np.searchsorted(self.ranks, k, side="right") / k

    def recall_at(self, k: int | Array) -> Array:
        return np.searchsorted(self.ranks, k, side="right") / len(self.ranks)

    def average_precision(self) -> float:
        return float(self._precisions.mean())

    def f_measure(self) -> float:
        """At the length of the list where it is highest."""
        return float((2 * self._found / (self.ranks + len(self.ranks))).max())

    def normalised_rank(self) -> float:
        """0 for a perfect ranking, and near 0.5 for a random one."""
        return float(self._wrong_before.mean() / self.candidates)

    def roc_area(self) -> float:
        return float(1 - self._wrong_before.mean() / self._wrong)

    def recall_at_precision(self, precision: float) -> float:
        return float(self._found[self._precisions >= precision].max(initial=0) / len(self.ranks))

    def interpolated_precision(self, recalls: Array) -> Array:
        """The highest precision at each recall or beyond."""
        highest = np.maximum.accumulate(self._precisions[::-1])[::-1]
        return highest[np.searchsorted(self._found / len(self.ranks), recalls)]

    def true_positive_rate(self, false_positive_rates: Array) -> Array:
        return np.searchsorted(self._wrong_before / self._wrong, false_positive_rates, side="right") / len(self.ranks)

    @cached_property
    def _found(self) -> Array:
        return np.arange(1, len(self.ranks) + 1)

    @property
    def _precisions(self) -> Array:
        return self._found / self.ranks

    @property
    def _wrong_before(self) -> Array:
        return self.ranks - self._found

    @property
    def _wrong(self) -> int:
        return max(1, self.candidates - len(self.ranks))


class Measure(NamedTuple):
    title: str
    of: Callable[[Outcome], float | Array]


def _precision_at(k: int) -> Measure:
    return Measure(f"Precision at {k}", lambda outcome: outcome.precision_at(k))


MEASURES = {
    "map": Measure("Mean average precision", Outcome.average_precision),
    "f_measure": Measure("F-measure at the best cut", Outcome.f_measure),
    **{f"precision_at_{k}": _precision_at(k) for k in (1, 5, 10, 20, 50)},
    "r_precision": Measure("Precision at the number relevant", lambda o: o.precision_at(len(o.ranks))),
    "recall_at_100": Measure("Recall at 100", lambda o: o.recall_at(100)),
    "recall_at_half_precision": Measure("Recall at a precision of 0.5", lambda o: o.recall_at_precision(0.5)),
    "first_rank": Measure("Rank of the first relevant image", lambda o: o.ranks[0]),
    "normalised_rank": Measure("Normalised average rank", Outcome.normalised_rank),
    "roc_area": Measure("Area under the ROC curve", Outcome.roc_area),
}


@dataclass(frozen=True)
class Curve:
    x: list[float]
    y: list[float]


def mean_measures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Each of `MEASURES`, averaged over the searches, and their number as "queries"."""
    means = {name: fmean(measure.of(outcome) for outcome in outcomes) for name, measure in MEASURES.items()}
    return {"queries": len(outcomes), **means}


def mean_curves(outcomes: Sequence[Outcome]) -> dict[str, Curve]:
    """The precision-recall curve has a point for each of some lengths of the list, which grow geometrically."""

    def mean(value: Callable[[Outcome, Array], Array], at: Array) -> list[float]:
        return np.mean([value(outcome, at) for outcome in outcomes], axis=0).tolist()

    lengths = np.unique(np.geomspace(1, max(outcome.candidates for outcome in outcomes), _CURVE_POINTS).round())
    recalls, rates = np.arange(11) / 10, lengths / lengths[-1]
    return {
        "precision_recall": Curve(mean(Outcome.recall_at, lengths), mean(Outcome.precision_at, lengths)),
        "eleven_point": Curve(recalls.tolist(), mean(Outcome.interpolated_precision, recalls)),
        "roc": Curve(rates.tolist(), mean(Outcome.true_positive_rate, rates)),
    }
