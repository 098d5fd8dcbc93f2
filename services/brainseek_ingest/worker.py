"""The Celery app of the ingest service."""

from brainseek.jobs.broker import worker_app

app = worker_app("brainseek_ingest")
