"""Brings a catalog up to this version's tables."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text

from brainseek.catalog.database import Catalog
from brainseek.errors import ConflictError


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def migrate(catalog: Catalog) -> None:
    """Safe to call from several processes at once."""
    with catalog.write() as session:
        connection = session.connection()
        if connection.dialect.name == "postgresql":
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('brainseek migrations'))"))
        config = alembic_config(connection)
        found = MigrationContext.configure(connection).get_current_revision()
        if found and found not in {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}:
            message = f"The catalog is in format {found}, written by a newer BrainSeek. Upgrade BrainSeek."
            raise ConflictError(message, cause="newer-format")
        command.upgrade(config, "head")
