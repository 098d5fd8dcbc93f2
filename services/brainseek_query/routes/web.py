"""The web app's files. They hold no data, so they need no key."""

from pathlib import Path

from fastapi import Request, Response
from fastapi.staticfiles import StaticFiles

from brainseek_query.routing import public

_FILES = StaticFiles(directory=Path(__file__).parent.parent / "web")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # modules of two versions must never meet
}


@public.get("/", include_in_schema=False)
async def web_app(request: Request) -> Response:
    return await web_file("index.html", request)


@public.get("/web/{path:path}", include_in_schema=False)
async def web_file(path: str, request: Request) -> Response:
    response = await _FILES.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
