"""What all messages of the API have in common."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, StringConstraints

MAX_ID_LENGTH = 512

Scalar: TypeAlias = str | bool | int | float
Fields: TypeAlias = dict[str, Scalar]
FieldChanges: TypeAlias = dict[str, Scalar | None]  # None deletes the field
Name: TypeAlias = Annotated[str, StringConstraints(min_length=1, max_length=MAX_ID_LENGTH, pattern=r"^[^\x00-\x1f]*$")]
CollectionName: TypeAlias = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
View: TypeAlias = Literal["front", "top", "side"]


class Request(BaseModel):
    # A misspelt option must not be ignored. Building is deferred so that the command line starts quickly.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True, use_attribute_docstrings=True)


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Problem(Reply):
    """An error, as RFC 9457 has it."""

    title: str
    status: int
    detail: str
    """The cause and, where there is one, the cure."""
    cause: str
    """A short fixed label for programs, such as "unknown-region"."""


class JobInfo(Reply):
    id: int
    kind: str
    state: Literal["waiting", "published", "running", "done", "failed"]
    progress: float
    result: dict[str, Any] | None
    cause: str | None
    error: str | None
    created_at: float


def explain_invalid(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings as sentences."""
    places = [".".join(str(step) for step in error["loc"] if step not in ("body", "query")) for error in errors[:5]]
    found = (f"{place[:200]}: {error['msg']}.".removeprefix(": ") for place, error in zip(places, errors, strict=False))
    return " ".join(found)
