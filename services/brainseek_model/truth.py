"""A collection's metadata as ground truth for one generation's rows."""

from sqlalchemy import select

from brainseek.arrays import Array
from brainseek.catalog.tables import Image
from brainseek.evaluation.truth import Entry, Truth
from brainseek.search.columns import ABSENT, Column
from brainseek.search.directory import LINE
from brainseek.search.index import Index
from brainseek.search.view import View


def truth_of(index: Index, view: View, field: str = LINE, slots: Array | None = None) -> Truth:
    """`slots` is a bool per slot of the view's directory: only those images take part."""
    directory = view.directory
    with index.backend.catalog.read() as session:
        hashes = session.execute(select(Image.id, Image.voxel_hash).where(Image.collection_id == index.id))
        voxel_hashes = {row.id: row.voxel_hash for row in hashes}
    labels, lines = _texts(directory.field(field)), _texts(directory.lines)

    def entry(slot: int) -> Entry:
        image = directory.entries[slot]
        return Entry(image.name, labels[slot], image.sample, voxel_hashes.get(image.id), lines[slot], bool(image.flags))

    valid = view.valid if slots is None else view.valid & slots[view.slots]
    return Truth([entry(slot) if counts else None for slot, counts in zip(view.slots.tolist(), valid, strict=True)])


def _texts(column: Column) -> list[str | None]:
    """In one spelling for each value."""
    return [None if code == ABSENT else str(column.values[code]) for code in column.codes.tolist()]
