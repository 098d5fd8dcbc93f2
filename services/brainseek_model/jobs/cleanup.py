"""Frees the space of what is no longer used."""

import structlog

from brainseek.jobs.worker import Task
from brainseek.operations.cleanup import clean_up

log = structlog.get_logger()


def run(task: Task) -> None:
    if freed := clean_up(task.backend):
        log.info("cleaned up", bytes=freed)
