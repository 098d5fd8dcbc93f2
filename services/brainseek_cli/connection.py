"""The client, loaded only when a command needs it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brainseek.client import Client, Collection


def connect() -> "Client":
    from brainseek.client import Client

    return Client()


def open_collection(name: str) -> "Collection":
    return connect().collection(name)
