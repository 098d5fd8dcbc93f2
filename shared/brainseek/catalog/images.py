"""Changes to images, each of which takes a place in the collection's log. The caller holds the collection's lock."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from brainseek.catalog.tables import Annotation, Collection, File, Image, ImageState, Json
from brainseek.errors import NotFoundError

COPY = "copy"
_NAMES_PER_QUERY = 500


@dataclass(frozen=True)
class Described:
    """One signal channel, whose descriptions are already stored in `folder`."""

    name: str
    channel: int
    folder: str
    description_id: str
    file_hash: str
    voxel_hash: str
    flags: list[str]
    staining: bytes | None
    coverage: float | None


def no_such_image(name: str, collection: str) -> NotFoundError:
    return NotFoundError(
        f"The collection {collection} has no image {name!r}. `brainseek image list {collection} --find TEXT` finds ids."
    )


def find_image(session: Session, collection: Collection, name: str) -> Image:
    found = select(Image).where(Image.collection_id == collection.id, Image.name == name)
    if (image := session.scalar(found)) and image.state != ImageState.REMOVED:
        return image
    raise no_such_image(name, collection.name)


def images_of(session: Session, collection: Collection, sample: str) -> Sequence[Image]:
    return session.scalars(select(Image).where(Image.collection_id == collection.id, Image.sample == sample)).all()


def put_image(session: Session, collection: Collection, file: File, described: Described, old: Image | None) -> None:
    image = old or Image(collection_id=collection.id, sample=file.name, state=ImageState.MISSING)
    former_voxels = old.voxel_hash if old else None
    fields = fields_of(session, collection, file.name, described.name)
    for column, value in asdict(described).items():
        setattr(image, column, value)
    image.file_id, image.arrived_at, image.fields = file.id, file.offered_at, fields
    image.position = image.version = collection.advance()
    if image.state != ImageState.PRESENT:
        image.state, image.born = ImageState.PRESENT, image.version
    session.add(image)
    for voxel_hash in {former_voxels, described.voxel_hash} - {None}:
        _flag_copies(session, collection, voxel_hash)


def withdraw_image(session: Session, collection: Collection, image: Image, state: ImageState) -> None:
    image.state = state
    image.position = image.version = collection.advance()
    _flag_copies(session, collection, image.voxel_hash)


def set_flag(collection: Collection, image: Image, flag: str, raised: bool) -> None:
    if raised != (flag in image.flags):
        image.flags = sorted(set(image.flags) ^ {flag})
        image.position = collection.advance()


def _flag_copies(session: Session, collection: Collection, voxel_hash: str | None) -> None:
    twins = session.scalars(select(Image).where(Image.collection_id == collection.id, Image.voxel_hash == voxel_hash))
    present = sorted((twin for twin in twins if twin.state == ImageState.PRESENT), key=lambda twin: twin.born)
    for place, twin in enumerate(present):
        set_flag(collection, twin, COPY, place > 0)


def fields_of(session: Session, collection: Collection, *names: str) -> Json:
    """The metadata under these ids, the later overriding the earlier. A field set to None is left out."""
    found = (session.get(Annotation, (collection.id, name)) for name in names)
    return _merge(annotation.fields for annotation in found if annotation)


def annotate(session: Session, collection: Collection, fields_by_name: Mapping[str, Mapping[str, Any]]) -> None:
    """Merges metadata into what is known under each file or image id."""
    names = list(fields_by_name)
    for start in range(0, len(names), _NAMES_PER_QUERY):
        batch = names[start : start + _NAMES_PER_QUERY]
        images = session.scalars(
            select(Image).where(
                or_(
                    *(
                        (Image.collection_id == collection.id) & column.in_(batch)
                        for column in (Image.name, Image.sample)
                    )
                )
            )
        ).all()
        needed = {*batch, *(image.name for image in images), *(image.sample for image in images)}
        stored = select(Annotation).where(Annotation.collection_id == collection.id, Annotation.name.in_(needed))
        known = {annotation.name: annotation for annotation in session.scalars(stored)}
        for name in batch:
            if name not in known:
                known[name] = Annotation(collection_id=collection.id, name=name, fields={})
                session.add(known[name])
            known[name].fields = {**known[name].fields, **fields_by_name[name]}
        for image in images:
            fields = _merge(known[name].fields for name in (image.sample, image.name) if name in known)
            if fields != image.fields:
                image.fields, image.position = fields, collection.advance()


def _merge(layers: Iterable[Json]) -> Json:
    merged = {name: value for layer in layers for name, value in layer.items()}
    return {name: value for name, value in merged.items() if value is not None}
