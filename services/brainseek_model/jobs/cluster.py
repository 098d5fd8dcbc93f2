"""Clusters a collection's lines."""

from brainseek.api.analyses import ClusterRequest
from brainseek.catalog.tables import Json
from brainseek.jobs.worker import Task
from brainseek.search.batches import keep_table
from brainseek.search.clusters import cluster
from brainseek.search.index import Index


def run(task: Task) -> Json:
    result = cluster(Index(task.backend, task.collection_id), ClusterRequest(**task.job.payload), task.report)
    keep_table(task, result)
    return {"lines": len(result.lines), "clusters": result.clusters}
