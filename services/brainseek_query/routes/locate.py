"""Finding a plane in a volume."""

from brainseek.api.base import CollectionName
from brainseek.api.locate import LocateRequest, Location
from brainseek.intake.uploads import Upload
from brainseek.jobs import kinds
from brainseek.jobs.waiting import run_now
from brainseek_query.context import Here
from brainseek_query.routing import COLLECTION, reader


@reader.post(f"{COLLECTION}/locate")
def locate(here: Here, collection: CollectionName, request: LocateRequest) -> Location:
    """Slides a slab through the target, to where its texture is most like that of the examples' planes."""
    index = here.index(collection)
    # What is not there is refused at once, and takes no worker.
    index.method_name("cooccurrence")
    for source in request, *request.examples:
        if source.upload:
            Upload(here.backend, index.id, source.upload).image_folder()
        elif source.image:
            index.directory.slot(source.image)
    return Location(**run_now(here.backend, kinds.LOCATE, index.id, request.model_dump(mode="json")))
