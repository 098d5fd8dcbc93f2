"""Each supervisor keeps a short-lived note in Redis of the processes that it runs."""

from contextlib import suppress

import redis
from pydantic import BaseModel

from brainseek.api.operations import Timing

RENEW_SECONDS = 1
_EXPIRY_SECONDS = 15
_PREFIX = "brainseek:presence:"


class Presence(BaseModel):
    processes: list[str]
    timings: list[Timing]


def announce(client: redis.Redis, supervisor: str, presence: Presence) -> None:
    with suppress(redis.RedisError):
        client.set(_PREFIX + supervisor, presence.model_dump_json(), ex=_EXPIRY_SECONDS)


def present(client: redis.Redis) -> list[Presence]:
    notes = [client.get(name) for name in set(client.scan_iter(f"{_PREFIX}*", count=1000))]
    return [Presence.model_validate_json(note) for note in notes if note]
