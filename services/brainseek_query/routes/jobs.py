"""Queued jobs, and the files that they make."""

import mimetypes
from typing import Annotated

from fastapi import Path
from fastapi.responses import StreamingResponse

from brainseek.api.base import CollectionName, JobInfo
from brainseek.jobs.waiting import find_job, job_info
from brainseek_query.context import Here
from brainseek_query.routing import COLLECTION, Number, attachment, reader

# A report runs no script and loads nothing.
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'"}


@reader.get(f"{COLLECTION}/jobs/{{job}}")
def get_job(here: Here, collection: CollectionName, job: Number) -> JobInfo:
    with here.reading(collection) as (session, found):
        return job_info(find_job(session, found.id, job))


@reader.get(f"{COLLECTION}/jobs/{{job}}/files/{{name}}", response_class=StreamingResponse)
def get_job_file(
    here: Here,
    collection: CollectionName,
    job: Number,
    name: Annotated[str, Path(pattern=r"^[a-z0-9][a-z0-9_.-]{0,99}$")],
) -> StreamingResponse:
    key = f"results/{get_job(here, collection, job).id}/{name}"
    headers = {"Content-Length": str(here.backend.objects.stat(key).size), **_INERT}
    media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
    if media_type != "text/html":
        headers |= attachment(name)
    return StreamingResponse(here.backend.objects.stream(key), media_type=media_type, headers=headers)
