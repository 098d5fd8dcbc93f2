"""API keys."""

from brainseek import keys
from brainseek.api.access import IssuedKey, KeyInfo, KeyName, NewKey
from brainseek_query.context import Here
from brainseek_query.routing import admin


@admin.get("/keys")
def list_keys(here: Here) -> list[KeyInfo]:
    with here.backend.catalog.read() as session:
        return keys.list_keys(session)


@admin.post("/keys", status_code=201)
def create_key(here: Here, wanted: NewKey) -> IssuedKey:
    with here.backend.catalog.write() as session:
        return keys.issue(session, wanted)


@admin.delete("/keys/{name}", status_code=204)
def revoke_key(here: Here, name: KeyName) -> None:
    """With the browser sessions that were opened with it. Other replicas follow within a second."""
    with here.backend.catalog.write() as session:
        keys.revoke(session, name)
    here.services.gatekeeper.forget()
