"""Listing a collection's images, and looking at one."""

import numpy as np

from brainseek.api.images import Facets, ImageInfo, ImagePage, ImageQuery, ImageSummary
from brainseek.catalog.tables import File, Image
from brainseek.metadata.fields import clean_text
from brainseek.search.directory import Directory
from brainseek.search.index import Index

_VALUES_PER_FACET = 50


def list_images(directory: Directory, query: ImageQuery) -> ImagePage:
    chosen = directory.selected(query)
    if text := clean_text(query.find):
        chosen = chosen & directory.mentioning(text)
    slots = directory.by_name[chosen[directory.by_name]]
    return ImagePage(
        total=len(slots), images=[summary(directory, slot) for slot in slots[query.offset :][: query.limit]]
    )


def summary(directory: Directory, slot: int) -> ImageSummary:
    entry = directory.entries[slot]
    return ImageSummary(image=entry.name, metadata=entry.fields, flags=entry.flags)


def facets(directory: Directory) -> Facets:
    found = Facets(fields={}, flags={})
    for name in sorted(directory.field_names):
        column = directory.column(name)
        counts = column.counts(directory.present)
        commonest = np.argsort(-counts, kind="stable")[:_VALUES_PER_FACET]
        if counts.any():
            found.fields[name] = {str(column.values[code]): int(counts[code]) for code in commonest if counts[code]}
    for flags, count in zip(directory.flags.values, directory.flags.counts(directory.present).tolist(), strict=False):
        for flag in flags if count else ():
            found.flags[flag] = found.flags.get(flag, 0) + count
    return found


def original_of(index: Index, name: str) -> tuple[Image, File]:
    with index.backend.catalog.read() as session:
        image = session.get_one(Image, index.directory.entries[index.directory.slot(name)].id)
        return image, session.get_one(File, image.file_id)


def image_info(index: Index, name: str) -> ImageInfo:
    directory = index.directory
    image, file = original_of(index, name)
    regions = space.regions if (space := index.space) and image.description_id == index.description_id else ()
    shares = np.frombuffer(image.staining or b"", np.float32).astype(float).round(5).tolist()
    return ImageInfo(
        image=name,
        metadata=image.fields,
        flags=image.flags,
        state=image.state,
        version=image.version,
        channel=image.channel,
        uri=index.backend.places.resolve(f"{file.root}/{file.key}"),
        coverage=image.coverage,
        staining={r.name: None if np.isnan(share) else share for r, share in zip(regions, shares, strict=False)},
        replicates=sorted(directory.entries[slot].name for slot in directory.replicates(directory.slot(name))),
    )
