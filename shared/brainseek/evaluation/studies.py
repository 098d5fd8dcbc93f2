"""Studies that fit models of their own, from stored descriptions alone. Each holds its descriptions in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from brainseek.arrays import Arrays
from brainseek.errors import InputError
from brainseek.evaluation.measures import mean_measures
from brainseek.evaluation.progress import Progress, silent, tracked
from brainseek.evaluation.searches import outcomes_of
from brainseek.evaluation.truth import Entry, Truth, shuffled
from brainseek.methods.base import Matrix, Method, Model
from brainseek.methods.mip_pca import MipPca, MipPcaSettings

FOLDS = 10
_MOST_IMAGES = 2000


@dataclass(frozen=True)
class Trial:
    """One model's mean measures. `setup` is its settings in a sweep, and its fold in a cross-validation."""

    setup: dict[str, Any]
    measures: dict[str, float]


@dataclass(frozen=True)
class Study:
    images: int
    trials: list[Trial]


def sweep(
    method: MipPca,
    descriptions: Sequence[Arrays],
    truth: Truth,
    *,
    queries: int = 500,
    regions: tuple[int, ...] = (),
    progress: Progress = silent,
) -> Study:
    """The thesis's 48 settings, best first. They share one PCA."""
    excerpt = _Excerpt(descriptions, truth)
    rows = excerpt.truth.required_queries(queries)
    training = method.train(*excerpt.training(list(excerpt.truth.entries), method))
    trials = [
        Trial(settings.model_dump(), excerpt.score(method.load(training.fitted(settings)), rows, regions))
        for settings in tracked(MipPcaSettings.of_the_thesis(), progress)
    ]
    return Study(len(excerpt.descriptions), sorted(trials, key=lambda trial: -trial.measures["map"]))


def cross_validate(
    method: Method[Any],
    descriptions: Sequence[Arrays],
    truth: Truth,
    *,
    queries: int = 500,
    regions: tuple[int, ...] = (),
    progress: Progress = silent,
) -> Study:
    """Each fold's lines are searched for among all images, with a model that never saw those lines."""
    excerpt = _Excerpt(descriptions, truth)
    excerpt.truth.required_queries(1)
    entries = excerpt.truth.entries
    groups = sorted({_group(entry) for entry in entries.values()}, key=shuffled)
    if len(groups) < 2:
        raise InputError("Cross-validation needs at least two lines, and all images are of one.", cause="one-line")
    trials = []
    for fold in tracked(range(FOLDS), progress):
        held_out = set(groups[fold::FOLDS])
        own = [row for row, entry in entries.items() if _group(entry) in held_out]
        if rows := excerpt.truth.queries(-(-queries // FOLDS), among=own):
            others = [row for row, entry in entries.items() if _group(entry) not in held_out]
            model = method.load(method.fit(*excerpt.training(others, method)))
            trials.append(Trial({"fold": fold + 1, "lines": len(held_out)}, excerpt.score(model, rows, regions)))
    return Study(len(excerpt.descriptions), trials)


class _Excerpt:
    """As much of a collection as a study can afford to encode dozens of times."""

    def __init__(self, descriptions: Sequence[Arrays], truth: Truth) -> None:
        rows = sorted(truth.excerpt(_MOST_IMAGES))
        self.descriptions = [descriptions[row] for row in rows]
        self.truth = Truth([truth.entries[row] for row in rows])

    def training(self, rows: list[int], method: Method[Any]) -> tuple[list[Arrays], list[str | None]]:
        rows = ([row for row in rows if not self.truth.entries[row].flagged] or rows)[: method.training_limit]
        return [self.descriptions[row] for row in rows], [self.truth.entries[row].line for row in rows]

    def score(self, model: Model, queries: Sequence[int], regions: tuple[int, ...]) -> dict[str, float]:
        matrix = Matrix([model.encode(self.descriptions)], [len(self.descriptions)])
        return mean_measures(outcomes_of(model, matrix, self.truth, queries, regions))


def _group(entry: Entry) -> str:
    """Without a line, a sample is a line of its own."""
    return entry.line or entry.sample or entry.name
