"""Makes new images searchable, with the live models."""

from brainseek.catalog.collections import lock_collection
from brainseek.catalog.generations import files_are_pending, live_generations
from brainseek.intake.files import review_soon
from brainseek.jobs.worker import Task
from brainseek_model.encoding import catch_up, merge_tail
from brainseek_model.scheduler import schedule_refit


def run(task: Task) -> None:
    backend = task.backend
    with backend.catalog.read() as session:
        live = live_generations(session, task.collection_id)
    current = [catch_up(backend, generation.id) for generation in live.values()]
    with backend.transaction() as session:
        collection = lock_collection(session, task.collection_id)
        schedule_refit(session, collection)
        if not files_are_pending(session, collection.id):
            review_soon(session, collection)
    for generation in current:
        merge_tail(backend, generation)
