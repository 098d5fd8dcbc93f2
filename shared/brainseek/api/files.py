"""Originals on their way in: registered, added or watched."""

from typing import Annotated, Literal

from pydantic import Field

from brainseek.api.base import PRINTABLE, FieldChanges, Name, Reply, Request

Uri = Annotated[str, Field(min_length=1, max_length=2048, pattern=PRINTABLE)]
FileStateName = Literal["pending", "indexed", "rejected", "passed-over", "missing", "removed"]


class Addition(Request):
    id: Name | None = None
    """Without it, the path below the watched place that the file lies in, or else the file's name."""
    metadata: FieldChanges = {}
    replace: bool = False
    """Whether other content may take over an id that is in use."""


class Registration(Addition):
    uri: Uri
    """s3://bucket/key, or an absolute path on the server."""


class FileInfo(Reply):
    number: int
    id: str
    uri: str
    state: FileStateName
    """Pending until every method can find its images."""
    cause: str | None
    reason: str | None
    watch: int | None
    offered_at: float


class FilePage(Reply):
    total: int
    files: list[FileInfo]


class Retry(Request):
    ids: Annotated[list[Name], Field(max_length=1000)] | None = None
    """Without them, every rejected file."""


class Count(Reply):
    count: int


class NewWatch(Request):
    uri: Uri
    """s3://bucket/prefix, or an absolute folder on the server."""
    include: Annotated[list[Name], Field(max_length=32)] = []
    """Shell patterns for the id or the file's name. With none, everything is included."""
    exclude: Annotated[list[Name], Field(max_length=32)] = []
    name_pattern: Name | None = None
    """Takes metadata from file names, as in "{line}-{sex}-*.tif"."""


class WatchInfo(Reply):
    number: int
    uri: str
    include: list[str]
    exclude: list[str]
    name_pattern: str | None
    listed_at: float | None
    problem: str | None
    held_removals: int
    """Files that vanished together. Their images stay until the removal is confirmed."""


class PlannedFile(Reply):
    """What a dry run says of one file."""

    id: str
    bytes: int
    images: list[str] = []
    channels: list[int] = []
    grid: str | None = None
    """Null, with no problem, for an object whose header was not read: of a bucket, only a sample is downloaded."""
    index_bytes: int = 0
    """Roughly what its descriptions and previews will take."""
    problem: str | None = None


class Plan(Reply):
    files: list[PlannedFile]


class TableReport(Reply):
    rows: int
    unmatched: list[str]
    """Rows for which there is no file yet. They are kept, and apply when it arrives."""
    warnings: list[str]


class BucketEvents(Reply):
    """The webhook message of S3 stores, of which only each record's bucket and key are read."""

    class Record(Reply):
        class S3(Reply):
            class Bucket(Reply):
                name: Name

            class Object(Reply):
                key: Uri

            bucket: Bucket
            object: Object

        s3: S3

    records: list[Record] = Field(default=[], alias="Records", max_length=1000)
