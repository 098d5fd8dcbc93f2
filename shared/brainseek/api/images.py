"""Indexed images and ways to choose among them."""

from typing import Annotated

from pydantic import Field

from brainseek.api.base import FieldChanges, Fields, Name, Reply, Request, Scalar


class Range(Request):
    """Numbers are compared as numbers, dates as dates, and other text as text."""

    min: float | str | None = None
    max: float | str | None = None


class Not(Request):
    not_: Scalar | list[Scalar] = Field(alias="not", serialization_alias="not")


Condition = Scalar | Annotated[list[Scalar], Field(max_length=50_000)] | Range | Not


class Selection(Request):
    filters: Annotated[dict[Name, Condition], Field(max_length=64)] = {}
    """By metadata field: a value, any of several, {"min": .., "max": ..} or {"not": ..}. Letter case is ignored."""
    with_flags: list[Name] = []
    """Only images that have one of these quality flags."""
    without_flags: list[Name] = []


class ImageQuery(Selection):
    find: str = Field(default="", max_length=512)
    """Text that the id or the line contains."""
    limit: int = Field(default=100, ge=1, le=10_000)
    offset: int = Field(default=0, ge=0, le=10**9)


class ImageSummary(Reply):
    image: str
    metadata: Fields
    flags: list[str]


class ImagePage(Reply):
    total: int
    images: list[ImageSummary]


class ImageInfo(ImageSummary):
    state: str
    version: int
    channel: int
    uri: str
    """Where the original lies."""
    coverage: float | None
    """The share of the brain that was imaged."""
    staining: dict[str, float | None]
    """The stained share of each neuropil; null where it was not imaged."""
    replicates: list[str]
    """The other flies of its line."""


class ImageChange(Request):
    metadata: FieldChanges


class MetadataChanges(Request):
    by_id: Annotated[dict[Name, FieldChanges], Field(max_length=100_000)]


class Facets(Reply):
    """How many images have each value of each metadata field (the commonest values only), and each flag."""

    fields: dict[str, dict[str, int]]
    flags: dict[str, int]
