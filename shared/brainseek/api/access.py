"""Who may do what."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from brainseek.api.base import CollectionName, Reply, Request

Role: TypeAlias = Literal["read", "write", "admin"]
KeyName: TypeAlias = CollectionName


class Caller(Reply):
    name: str
    role: Role
    collections: list[str] | None = None
    """The only collections that the key may use; null for all."""


class NewKey(Request):
    name: KeyName
    role: Role = "read"
    collections: Annotated[list[CollectionName], Field(min_length=1, max_length=1000)] | None = None


class KeyInfo(Caller):
    created_at: float


class IssuedKey(KeyInfo):
    secret: str
    """It is not stored, and so is shown only here."""


class SignInLink(Reply):
    path: str
    """Opens the web app, signed in. It works once."""
