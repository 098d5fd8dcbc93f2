"""Searches, and the files that are uploaded for them."""

import time
from typing import Annotated

from anyio import to_thread
from fastapi import Form, Response, UploadFile

from brainseek.api.base import CollectionName
from brainseek.api.search import (
    FileSearch,
    SearchOptions,
    SearchRequest,
    SearchResult,
    UploadId,
    UploadInfo,
    UploadOptions,
)
from brainseek.intake.uploads import Upload, take_upload
from brainseek.metrics.requests import observe_search
from brainseek.search import searching
from brainseek.search.queries import SHAPE_METHOD, check_space
from brainseek_query.context import Context, Here, parse_form_json
from brainseek_query.routes.images import PreviewName
from brainseek_query.routing import COLLECTION, reader


@reader.post(f"{COLLECTION}/search")
async def search(here: Here, collection: CollectionName, request: SearchRequest) -> SearchResult:
    """The best hit first. The query's own images are left out."""
    return await to_thread.run_sync(run_search, here, collection, request, limiter=here.services.searching)


def run_search(here: Context, collection: str, request: SearchRequest) -> SearchResult:
    started = time.perf_counter()
    source = here.index(request.from_collection) if request.from_collection else None
    result = searching.search(here.index(collection), request, source)
    observe_search(request, result, time.perf_counter() - started)
    return result


@reader.post(f"{COLLECTION}/search/file")
def search_by_file(
    here: Here,
    collection: CollectionName,
    file: UploadFile,
    query: Annotated[str, Form(description='The JSON of a search, with "kind", "unit", "channel" or "box"')] = "{}",
) -> SearchResult:
    """The file is not added to the collection. An SWC file or a colour-depth MIP selects the neuron search."""
    wanted = parse_form_json(FileSearch, query)
    check_space(here.index(collection), wanted)
    if wanted.kind is None and wanted.method not in (None, SHAPE_METHOD):
        wanted.kind = "image"
    upload = _take(here, collection, file, wanted)
    options = {name: getattr(wanted, name) for name in SearchOptions.model_fields}
    result = run_search(here, collection, SearchRequest(upload=upload.upload, **options))
    result.notes += [f"The query is flagged as {flag}." for flag in upload.flags]
    return result


@reader.post(f"{COLLECTION}/uploads", status_code=201)
def upload_query(
    here: Here,
    collection: CollectionName,
    file: UploadFile,
    options: Annotated[str, Form(description='JSON: {"kind", "unit", "channel", "box"}')] = "{}",
) -> UploadInfo:
    """Describes a file once, for use in many searches until it expires."""
    return _take(here, collection, file, parse_form_json(UploadOptions, options))


@reader.get(f"{COLLECTION}/uploads/{{upload}}")
def get_upload(here: Here, collection: CollectionName, upload: UploadId) -> UploadInfo:
    return Upload(here.backend, here.index(collection).id, upload).info()


@reader.get(f"{COLLECTION}/uploads/{{upload}}/previews/{{view}}", response_class=Response)
def get_upload_preview(here: Here, collection: CollectionName, upload: UploadId, view: PreviewName) -> Response:
    """A WebP picture of an uploaded image."""
    folder = Upload(here.backend, here.index(collection).id, upload).image_folder()
    return Response(here.backend.artifacts.preview(folder, view), media_type="image/webp")


def _take(here: Context, collection: str, file: UploadFile, options: UploadOptions) -> UploadInfo:
    index = here.index(collection)
    with here.received(file) as path:
        return take_upload(here.backend, index.id, index.space, path, options)
