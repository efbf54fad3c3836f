"""The first tables."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.schema import SchemaItem

revision = "0001"
down_revision = None


def upgrade() -> None:
    _table("classes", _text("name"), sa.Column("example", sa.String))
    _table_in_class(
        "uploads",
        _text("filename"),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("cells", sa.LargeBinary, nullable=False),
    )
    _table_in_class(
        "revisions",
        sa.Column("number", sa.Integer, nullable=False),
        _json("sources"),
        _text("description"),
        sa.UniqueConstraint("class_id", "number"),
    )
    _table_in_class(
        "recipes",
        _text("method"),
        _json("options"),
        _text("fingerprint"),
        sa.Column("name", sa.String),
        sa.UniqueConstraint("class_id", "fingerprint"),
    )
    _table_in_class(
        "edits",
        _text("kind"),
        _text("target"),
        _json("value"),
        sa.UniqueConstraint("class_id", "kind", "target"),
    )
    _table_in_class(
        "analyses",
        _parent("revision_id", "revisions"),
        _parent("recipe_id", "recipes", index=True),
        _text("basis"),
        sa.Column("redone", sa.Boolean, nullable=False),
        _text("state"),
        sa.Column("progress", sa.Double, nullable=False),
        _text("message"),
        sa.Column("claim", sa.String),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("edition", sa.Integer, nullable=False),
        sa.Column("heartbeat_at", sa.DateTime, nullable=False),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("revision_id", "recipe_id"),
    )
    _table(
        "results",
        _parent("analysis_id", "analyses"),
        _json("summary"),
        sa.Column("arrays", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("analysis_id"),
    )


def _table(name: str, *parts: SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("owner", sa.String, nullable=False, index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        *parts,
    )


def _table_in_class(name: str, *parts: SchemaItem) -> None:
    _table(name, _parent("class_id", "classes", index=True), *parts)


def _parent(name: str, table: str, index: bool = False) -> SchemaItem:
    return sa.Column(
        name, sa.String, sa.ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, index=index
    )


def _text(name: str) -> SchemaItem:
    return sa.Column(name, sa.String, nullable=False)


def _json(name: str) -> SchemaItem:
    return sa.Column(name, sa.JSON, nullable=False)
