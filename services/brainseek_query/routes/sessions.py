"""Signing a browser in, so that no key is ever in a URL or within reach of a script."""

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import delete

from brainseek import keys
from brainseek.api.access import Caller, SignInLink
from brainseek.api.base import Name
from brainseek.catalog.tables import Key
from brainseek.errors import UnauthorizedError
from brainseek_query.context import Here
from brainseek_query.gatekeeper import COOKIE, secret_of
from brainseek_query.routing import public, reader


@reader.get("/session")
def who_am_i(here: Here) -> Caller:
    return here.caller


@reader.post("/session")
def sign_in(here: Here, request: Request, response: Response) -> Caller:
    """Trades the key of this request for a cookie."""
    with here.backend.catalog.write() as session:
        _set_cookie(
            request, response, keys.derive(session, keys.find_key(session, secret_of(request) or ""), "session")
        )
    return here.caller


@reader.delete("/session", status_code=204)
def sign_out(here: Here, request: Request, response: Response) -> None:
    with here.backend.catalog.write() as session:
        session.execute(
            delete(Key).where(Key.kind == keys.SESSION, Key.digest == keys.digest(secret_of(request) or ""))
        )
    here.services.gatekeeper.forget()
    response.delete_cookie(COOKIE)


@reader.post("/sign-in-links")
def make_sign_in_link(here: Here, request: Request) -> SignInLink:
    with here.backend.catalog.write() as session:
        link = keys.derive(session, keys.find_key(session, secret_of(request) or ""), "link")
    return SignInLink(path=f"/sign-in/{link}")


@public.get("/sign-in/{link}", include_in_schema=False)
def follow_sign_in_link(link: Name, request: Request) -> Response:
    """A link that was used before leads to the app too, which asks for a key if the browser has no session."""
    response = RedirectResponse("/", 303)
    try:
        with request.app.state.services.backend.catalog.write() as session:
            _set_cookie(request, response, keys.redeem(session, link))
    except UnauthorizedError:
        return RedirectResponse("/?link=used", 303)
    return response


def _set_cookie(request: Request, response: Response, secret: str) -> None:
    lifetime, secure = keys.LIFETIME_SECONDS[keys.SESSION], request.url.scheme == "https"
    response.set_cookie(COOKIE, secret, lifetime, httponly=True, samesite="strict", secure=secure)
