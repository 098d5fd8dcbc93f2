"""The Celery app of the model service."""

from brainseek.jobs.broker import worker_app

app = worker_app("brainseek_model")
