"""Who may read /metrics, which names the collections."""

import secrets

from brainseek.errors import UnauthorizedError
from brainseek.settings import Settings


def admit_scraper(settings: Settings, authorization: str) -> None:
    """The key is a setting, and not a row of the catalog, so that an outage of the catalog can be scraped."""
    key, (scheme, _, given) = settings.metrics_key, authorization.partition(" ")
    if not (key and scheme.lower() == "bearer" and _same(given.strip(), key.get_secret_value())):
        raise UnauthorizedError("Set BRAINSEEK_METRICS_KEY on the service, and send it as `Authorization: Bearer KEY`.")


def _same(given: str, key: str) -> bool:
    return secrets.compare_digest(given.encode(), key.encode())
