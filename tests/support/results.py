"""Replies, reduced to what tests compare."""


def names(result):
    return [hit.image for hit in result.hits]


def ids(collection, **selection):
    return [image.image for image in collection.images(**selection).images]


def reasons(collection):
    return {file.id: file.reason for file in collection.files("rejected").files}
