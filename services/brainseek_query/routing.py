"""One router per role, so that no route can be written without saying who may call it."""

import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Path, Request, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import Message

from brainseek.api.access import Role
from brainseek.api.base import Problem
from brainseek.metrics.requests import REQUEST_SECONDS
from brainseek_query.context import Services

COLLECTION = "/collections/{collection}"
IMAGE = "{image:path}"  # an id may have slashes, so it ends the path
MAX_JSON_BYTES = 64 << 20

Number = Annotated[int, Path(ge=0, lt=2**63)]


def _router(role: Role) -> APIRouter:
    class Guarded(APIRoute):
        """Checks the key before the body is read, so that a stranger cannot fill the disk."""

        def __init__(self, *args: Any, openapi_extra: dict[str, Any] | None = None, **options: Any) -> None:
            super().__init__(
                *args, openapi_extra={**(openapi_extra or {}), "x-role": role, "security": [{"key": []}]}, **options
            )

        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()
            takes_files = "multipart" in getattr(self.body_field and self.body_field.field_info, "media_type", "")

            async def guarded(request: Request) -> Response:
                started = time.perf_counter()
                services: Services = request.app.state.services
                request.state.caller = await services.gatekeeper.admit(request, role)
                limit = services.backend.settings.upload_limit if takes_files else MAX_JSON_BYTES
                response = await handle(Request(request.scope, _limited(request, limit)))
                response.headers["X-Content-Type-Options"] = "nosniff"
                REQUEST_SECONDS.labels(self.name).observe(time.perf_counter() - started)
                return response

            return guarded

    return APIRouter(prefix="/v1", route_class=Guarded, responses={"4XX": {"model": Problem}, 503: {"model": Problem}})


def _limited(request: Request, limit: int) -> Callable[[], Awaitable[Message]]:
    announced, received = int(request.headers.get("content-length", 0)), 0

    async def receive() -> Message:
        nonlocal received
        if max(announced, received) <= limit:
            message = await request.receive()
            if (received := received + len(message.get("body", b""))) <= limit:
                return message
        raise HTTPException(
            413, f"This request may have up to {limit:,} bytes. For files, BRAINSEEK_UPLOAD_LIMIT sets that."
        )

    return receive


def attachment(filename: str) -> dict[str, str]:
    """The header that makes a browser save a reply."""
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(filename, safe='')}"}


reader, writer, admin = _router("read"), _router("write"), _router("admin")
public = APIRouter()
