"""For supervisors and load balancers. No key, and no data."""

from contextlib import suppress

import redis
from fastapi import Request, Response
from sqlalchemy import select

from brainseek.backend import Backend
from brainseek.errors import NotFoundError, UnavailableError
from brainseek_query.routing import public


@public.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "ok"}


@public.get("/readyz", responses={503: {"description": "Searches cannot be served"}})
def ready(request: Request, response: Response) -> dict[str, bool]:
    """Searches go on without Redis, so its absence is reported and does not make the service unready."""
    backend: Backend = request.app.state.services.backend
    found = {"catalog": False, "objects": False, "redis": False}
    with suppress(UnavailableError), backend.catalog.read() as session:
        found["catalog"] = bool(session.scalar(select(1)))
    with suppress(UnavailableError):
        with suppress(NotFoundError):
            backend.objects.stat("ready")
        found["objects"] = True
    with suppress(redis.RedisError):
        found["redis"] = bool(backend.redis.ping())
    response.status_code = 200 if found["catalog"] and found["objects"] else 503
    return found
