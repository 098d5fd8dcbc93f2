"""Volumes to look through, in the browser or in Fiji."""

from fastapi import BackgroundTasks, Response
from fastapi.responses import StreamingResponse

from brainseek.api.base import CollectionName
from brainseek.api.locate import Source
from brainseek.api.slices import ComparisonRequest, SlicesRequest
from brainseek.catalog.tables import Json
from brainseek.imaging.stacks import as_nrrd
from brainseek.jobs import kinds
from brainseek.jobs.waiting import run_now
from brainseek.search.index import Index
from brainseek.search.pictures import folder_of
from brainseek_query.context import Here
from brainseek_query.routing import COLLECTION, attachment, reader

_BYTES = "application/octet-stream"


@reader.post(f"{COLLECTION}/slices", response_class=StreamingResponse)
def get_slices(here: Here, collection: CollectionName, request: SlicesRequest) -> Response:
    """One channel as a gzip-encoded NRRD file, on the collection's grid. Beyond 2^25 voxels it is binned."""
    index = here.index(collection)
    folder = folder_of(index, request.image, request.upload)
    if request.cleaned:
        signal = index.signal(folder)
        return Response(as_nrrd(signal.values, signal.grid), media_type=_BYTES, headers=attachment("slices.nrrd"))
    return _made_by(kinds.SLICES, index, request.model_dump(exclude={"cleaned"}), "slices.nrrd")


@reader.post(f"{COLLECTION}/comparison.tif", response_class=StreamingResponse)
def get_comparison(here: Here, collection: CollectionName, request: ComparisonRequest) -> Response:
    """A calibrated ImageJ stack at full resolution. Its first channel is the query, and its second the hit."""
    index = here.index(collection)
    index.required_space  # noqa: B018 - images without a template do not lie on each other
    for source in filter(None, (request.query, Source(image=request.hit))):
        folder_of(index, source.image, source.upload)  # what is not there takes no worker
    return _made_by(kinds.COMPARISON, index, request.model_dump(mode="json"), "comparison.tif")


def _made_by(kind: kinds.Kind, index: Index, payload: Json, filename: str) -> Response:
    """The file is as big as an original, so it is deleted once it has been sent."""
    objects, key = index.backend.objects, run_now(index.backend, kind, index.id, payload)["key"]
    afterwards = BackgroundTasks()
    afterwards.add_task(objects.delete, key)
    headers = {"Content-Length": str(objects.stat(key).size), **attachment(filename)}
    return StreamingResponse(objects.stream(key), media_type=_BYTES, headers=headers, background=afterwards)
