"""The method gift on two public sets of 2D images: the paper's tables, and the speed of a search with feedback.

BRAINSEEK_REFERENCE_DIR=... python -m benchmarks.gift [accuracy] [speed]
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.timing import compare
from brainseek.arrays import Array, Arrays
from brainseek.evaluation.searches import JUDGED, Scores, score_searches
from brainseek.evaluation.truth import Entry, Truth
from brainseek.imaging.grid import Grid
from brainseek.imaging.scan import Scan
from brainseek.methods.base import Matrix, Model, Query, Ranking, best_rows
from brainseek.methods.gift import PRESETS, Gift
from brainseek.methods.gift.model import GiftModel

COLUMNS = {
    "P@20": "precision_at_20",
    "P@50": "precision_at_50",
    "P@Nr": "r_precision",
    "R@100": "recall_at_100",
    "R at P 0.5": "recall_at_half_precision",
    "First rank": "first_rank",
    "Norm. rank": "normalised_rank",
}
IMAGES, SEGMENT = 40_000, 4000


class PixelDistance(Model):
    """The baseline: the Euclidean distance from the positive examples' mean, less half that from the negative ones'."""

    def encode(self, descriptions: Sequence[Arrays]) -> Arrays:
        pixels = np.array([description["pixels"].ravel() for description in descriptions], np.float64)
        return {"products": pixels @ pixels.T}

    def rank(self, matrix: Matrix, query: Query) -> Ranking:
        products = matrix.segments[0]["products"]
        scores = np.zeros(len(matrix))
        for examples, pull in (query.positives, -1), (query.negatives, 0.5):
            if rows := [example.row for example in examples]:
                with_mean = products[rows].mean(axis=0)
                scores += pull * np.sqrt(np.maximum(products.diagonal() - 2 * with_mean + with_mean[rows].mean(), 0))
        best = best_rows(scores, query.allowed, query.limit)
        return Ranking(best, scores[best])


def mednist() -> tuple[Array, Array]:
    data = _load("mednist_3000")
    return data["images"], data["class_names"][data["labels"]]


def breastmnist() -> tuple[Array, Array]:
    data = _load("breastmnist")
    images, labels = (
        np.concatenate([data[f"{part}_{name}"] for part in ("train", "val", "test")]) for name in ("images", "labels")
    )
    return images, np.where(labels.ravel(), "normal or benign", "malignant")


def _load(name: str) -> Arrays:
    return np.load(Path(os.environ["BRAINSEEK_REFERENCE_DIR"], "data", "images2d", f"{name}.npz"))


def fitted(method: Gift, images: Array) -> tuple[GiftModel, list[Arrays]]:
    grid = Grid(images[:1].shape, (1.0, 1.0, 1.0))
    descriptions = [method.describe(Scan(image[None], grid)) for image in images]
    return method.load(method.fit(descriptions, [None] * len(images))), descriptions


def scored(model: Model, descriptions: Sequence[Arrays], labels: Array) -> Scores:
    """Every image is a query."""
    matrix = Matrix([model.encode(descriptions)], [len(labels)])
    truth = Truth([Entry(str(row), label) for row, label in enumerate(labels.tolist())])
    return score_searches(model, matrix, truth, queries=len(labels), feedback=True)


def print_table(title: str, columns: Sequence[str], rows: dict[str, list[float]]) -> None:
    print(f"{title}\n\n| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in values)} |")
    print(flush=True)


def accuracy() -> None:
    for title, (images, labels) in ("MedNIST", mednist()), ("BreastMNIST", breastmnist()):
        results = {"pixel distance": scored(PixelDistance(), [{"pixels": image} for image in images], labels)}
        results |= {preset: scored(*fitted(Gift(None, {"preset": preset}), images), labels) for preset in PRESETS}
        for round_, words in ("plain", "without"), ("feedback", "with"):
            rows = {name: [it.measures[round_][key] for key in COLUMNS.values()] for name, it in results.items()}
            print_table(f"{title}, {words} feedback", list(COLUMNS), rows)
        if title == "BreastMNIST":
            rounds = ["plain", "feedback", "unjudged", "unjudged_feedback"]
            columns = ["Without feedback", "With feedback", "Not yet judged, without", "Not yet judged, with"]
            for label in sorted(set(labels)):
                rows = {
                    name: [it.classes[label][round_]["precision_at_20"] for round_ in rounds]
                    for name, it in results.items()
                }
                print_table(
                    f"{title}, P@20 of the class {label} (chance: {np.mean(labels == label):.3f})", columns, rows
                )


def speed() -> None:
    images, _ = mednist()
    model, descriptions = fitted(Gift(None), images)
    drawn = np.random.default_rng(0).integers(len(images), size=(IMAGES // SEGMENT, SEGMENT))
    matrix = Matrix([model.encode([descriptions[i] for i in rows]) for rows in drawn], [SEGMENT] * len(drawn))

    everything = np.ones(IMAGES, bool)
    single = Query(everything, JUDGED, [matrix[0]])
    # Examples from all classes touch most of the inverted file, which is its worst case.
    examples = [matrix[row] for row in range(JUDGED + 1)]
    feedback = Query(everything, JUDGED, examples[:13], examples[13:])

    by_column = sparse.vstack([_as_scipy(segment) for segment in matrix.segments], format="csc")
    by_row, by_feature = by_column.tocsr(), by_column.T
    weights, _, _ = model.weights(feedback)
    sparse_weights = sparse.csr_array(weights[None])
    compare(
        f"A search with feedback over {IMAGES:,} images with {by_row.nnz:,} block features, drawn from MedNIST. "
        "SciPy gets the weights ready made, and neither scores the histograms nor sorts.",
        {
            "gift": lambda: model.rank(matrix, feedback),
            "SciPy, CSR times a vector": lambda: by_row @ weights,
            "SciPy, CSC times a vector": lambda: by_column @ weights,
            "SciPy, a sparse query times CSR": lambda: sparse_weights @ by_feature,
            "gift, one example": lambda: model.rank(matrix, single),
        },
    )


def _as_scipy(segment: Arrays) -> sparse.csc_array:
    rows, starts = segment["postings"].astype(np.int32), segment["starts"].astype(np.int32)
    return sparse.csc_array((np.ones(len(rows), np.float32), rows, starts), shape=(SEGMENT, len(starts) - 1))


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or ["speed", "accuracy"]:
            {"accuracy": accuracy, "speed": speed}[part]()
