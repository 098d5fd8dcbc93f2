"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("description_id", sa.String(), nullable=False),
        sa.Column("position", _INTEGER, nullable=False),
        sa.Column("files_per_minute", sa.Double(), nullable=True),
        sa.Column("next_read_at", sa.Double(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_collections")),
        sa.UniqueConstraint("name", name=op.f("uq_collections_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "facts",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_facts")),
    )
    op.create_table(
        "keys",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("parent_id", _INTEGER, nullable=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("collections", sa.JSON(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["parent_id"], ["keys.id"], name=op.f("fk_keys_parent_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_keys")),
        sa.UniqueConstraint("digest", name=op.f("uq_keys_digest")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "annotations",
        sa.Column("collection_id", _INTEGER, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_annotations_collection_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection_id", "name", name=op.f("pk_annotations")),
    )
    op.create_table(
        "documents",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("collection_id", _INTEGER, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_documents_collection_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_documents")),
    )
    op.create_index(op.f("ix_documents_collection_id_kind"), "documents", ["collection_id", "kind"], unique=False)
    op.create_table(
        "generations",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("collection_id", _INTEGER, nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("description_id", sa.String(), nullable=False),
        sa.Column(
            "state",
            sa.Enum("building", "live", "held", "retired", name="generationstate", native_enum=False, length=16),
            nullable=False,
        ),
        sa.Column("segments", sa.JSON(), nullable=False),
        sa.Column("position", _INTEGER, nullable=False),
        sa.Column("fitted_position", _INTEGER, nullable=False),
        sa.Column("fitted_size", _INTEGER, nullable=False),
        sa.Column("trained_on", _INTEGER, nullable=False),
        sa.Column("map", sa.Double(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("changed_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_generations_collection_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_generations")),
    )
    op.create_index(op.f("ix_generations_collection_id_state"), "generations", ["collection_id", "state"], unique=False)
    op.create_table(
        "jobs",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("collection_id", _INTEGER, nullable=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("queue", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=True),
        sa.Column("slot", sa.String(), nullable=True),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("priority", _INTEGER, nullable=False),
        sa.Column(
            "state",
            sa.Enum("waiting", "published", "running", "done", "failed", name="jobstate", native_enum=False, length=16),
            nullable=False,
        ),
        sa.Column("claims", _INTEGER, nullable=False),
        sa.Column("attempts", _INTEGER, nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("progress", sa.Double(), nullable=False),
        sa.Column("result", sa.JSON(), nullable=True),
        sa.Column("cause", sa.String(), nullable=True),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_jobs_collection_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sa.UniqueConstraint("slot", name=op.f("uq_jobs_slot")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_state_queue_priority_id"), "jobs", ["state", "queue", "priority", "id"], unique=False)
    op.create_index(op.f("ix_jobs_subject"), "jobs", ["subject"], unique=False)
    op.create_table(
        "watches",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("collection_id", _INTEGER, nullable=False),
        sa.Column("uri", sa.String(), nullable=False),
        sa.Column("include", sa.JSON(), nullable=False),
        sa.Column("exclude", sa.JSON(), nullable=False),
        sa.Column("name_pattern", sa.String(), nullable=True),
        sa.Column("listed_at", sa.Double(), nullable=True),
        sa.Column("requests", _INTEGER, nullable=False),
        sa.Column("next_listing_at", sa.Double(), nullable=False),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("held_removals", _INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_watches_collection_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_watches")),
        sa.UniqueConstraint("collection_id", "uri", name=op.f("uq_watches_collection_id_uri")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "files",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("collection_id", _INTEGER, nullable=False),
        sa.Column("watch_id", _INTEGER, nullable=True),
        sa.Column("identity", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("root", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("companions", sa.JSON(), nullable=False),
        sa.Column("token", sa.String(), nullable=False),
        sa.Column("sidecar_token", sa.String(), nullable=True),
        sa.Column(
            "state",
            sa.Enum(
                "pending",
                "indexed",
                "rejected",
                "passed-over",
                "missing",
                "removed",
                name="filestate",
                native_enum=False,
                length=16,
            ),
            nullable=False,
        ),
        sa.Column("offer", _INTEGER, nullable=False),
        sa.Column("may_replace", sa.Boolean(), nullable=False),
        sa.Column("asked_for", sa.Boolean(), nullable=False),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("cause", sa.String(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("offered_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_files_collection_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["watch_id"], ["watches.id"], name=op.f("fk_files_watch_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_files")),
        sa.UniqueConstraint("collection_id", "identity", name=op.f("uq_files_collection_id_identity")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_files_collection_id_name"), "files", ["collection_id", "name"], unique=False)
    op.create_index(op.f("ix_files_collection_id_state"), "files", ["collection_id", "state"], unique=False)
    op.create_index(op.f("ix_files_watch_id"), "files", ["watch_id"], unique=False)
    op.create_table(
        "images",
        sa.Column("id", _INTEGER, nullable=False),
        sa.Column("collection_id", _INTEGER, nullable=False),
        sa.Column("file_id", _INTEGER, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sample", sa.String(), nullable=False),
        sa.Column("channel", _INTEGER, nullable=False),
        sa.Column(
            "state",
            sa.Enum("present", "missing", "removed", name="imagestate", native_enum=False, length=16),
            nullable=False,
        ),
        sa.Column("position", _INTEGER, nullable=False),
        sa.Column("version", _INTEGER, nullable=False),
        sa.Column("born", _INTEGER, nullable=False),
        sa.Column("description_id", sa.String(), nullable=False),
        sa.Column("folder", sa.String(), nullable=False),
        sa.Column("file_hash", sa.String(), nullable=False),
        sa.Column("voxel_hash", sa.String(), nullable=False),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("staining", sa.LargeBinary(), nullable=True),
        sa.Column("coverage", sa.Double(), nullable=True),
        sa.Column("fields", sa.JSON(), nullable=False),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"], ["collections.id"], name=op.f("fk_images_collection_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["file_id"], ["files.id"], name=op.f("fk_images_file_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_images")),
        sa.UniqueConstraint("collection_id", "name", name=op.f("uq_images_collection_id_name")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_images_collection_id_position"), "images", ["collection_id", "position"], unique=False)
    op.create_index(op.f("ix_images_collection_id_sample"), "images", ["collection_id", "sample"], unique=False)
    op.create_index(
        op.f("ix_images_collection_id_state_description_id"),
        "images",
        ["collection_id", "state", "description_id"],
        unique=False,
    )
    op.create_index(op.f("ix_images_collection_id_version"), "images", ["collection_id", "version"], unique=False)
    op.create_index(op.f("ix_images_collection_id_voxel_hash"), "images", ["collection_id", "voxel_hash"], unique=False)
    op.create_index(op.f("ix_images_file_id"), "images", ["file_id"], unique=False)
