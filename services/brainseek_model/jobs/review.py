"""Raises and lowers the flags that depend on the rest of the collection."""

import numpy as np

from brainseek.analysis.review import far_below_the_rest, unlike_their_line
from brainseek.catalog.collections import lock_collection
from brainseek.catalog.images import set_flag
from brainseek.catalog.tables import Image
from brainseek.jobs.worker import Task
from brainseek.search.columns import ABSENT
from brainseek.search.index import Index

UNLIKE_LINE, LOW_SCORE = "unlike-line", "low-registration-score"
_SCORE_FIELDS = ("registration_score", "registration score")


def run(task: Task) -> None:
    review(Index(task.backend, task.collection_id))


def review(index: Index) -> None:
    directory = index.directory
    slots = directory.by_name[directory.present[directory.by_name]]
    scores = np.fmax(*(directory.column(name).numbers[slots] for name in _SCORE_FIELDS))
    verdicts = {LOW_SCORE: far_below_the_rest(scores)}
    if index.space:
        # The colours of one sample, and flies that are labelled by chance, are meant to differ.
        varied = directory.stochastic | (directory.samples.counts(directory.present)[directory.samples.codes] > 1)
        verdicts[UNLIKE_LINE] = unlike_their_line(
            index.staining[slots], np.where(varied, ABSENT, directory.lines.codes)[slots]
        )
    changes = [
        (directory.entries[slot].id, flag, raised)
        for flag, verdict in verdicts.items()
        for slot, raised in zip(slots.tolist(), verdict.tolist(), strict=True)
        if raised != (flag in directory.entries[slot].flags)
    ]
    if changes:
        with index.backend.transaction() as session:
            collection = lock_collection(session, index.id)
            for image_id, flag, raised in changes:
                set_flag(collection, session.get_one(Image, image_id), flag, raised)
