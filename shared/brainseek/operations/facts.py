"""What is noted in the catalog about the whole installation."""

from sqlalchemy.orm import Session

from brainseek.catalog.tables import Fact, Json

INSTALLATION = "installation"  # {"id", "at"}
LAST_BACKUP = "last backup"  # {"at"}
LAST_CLEANUP = "last cleanup"  # {"at"}
UNUSED = "unused"  # by folder of the object store, when it was first found unused
HOLD = "hold "  # starts the name of each reader that cleanup waits for: {"until"}


def recall(session: Session, name: str) -> Json:
    fact = session.get(Fact, name)
    return fact.value if fact else {}


def note(session: Session, name: str, value: Json) -> None:
    session.merge(Fact(name=name, value=value))
