"""Who may do what."""

from typing import Literal, TypeAlias

from brainseek.api.base import Reply

Role: TypeAlias = Literal["read", "write", "admin"]


class Caller(Reply):
    name: str
    role: Role
    collections: list[str] | None = None
    """The only collections that the key may use; null for all."""


class SignInLink(Reply):
    path: str
    """Opens the web app, signed in. It works once."""
