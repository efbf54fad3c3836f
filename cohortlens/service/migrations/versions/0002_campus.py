"""Sign-ins, the audit log, retention, erasure, and the queue of jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("classes", sa.Column("used_at", sa.DateTime))
    op.add_column("classes", sa.Column("kept_until", sa.DateTime))
    op.add_column("revisions", sa.Column("erasures", sa.Integer, nullable=False, server_default="0"))
    op.add_column("analyses", sa.Column("asked_at", sa.DateTime, index=True))
    op.add_column("analyses", sa.Column("lengthy", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("results", sa.Column("size", sa.BigInteger, nullable=False, server_default="0"))
    if op.get_bind().dialect.name == "postgresql":
        op.alter_column("results", "summary", type_=sa.Text)
    op.create_table(
        "accounts",
        sa.Column("owner", sa.String, primary_key=True),
        sa.Column("erasures", sa.Integer, nullable=False),
    )
    for table, texts in (("sign_ins", ["name"]), ("audit", ["name", "action", "class_id", "detail"])):
        op.create_table(
            table,
            sa.Column("id", sa.String, primary_key=True),
            sa.Column("owner", sa.String, nullable=False, index=True),
            sa.Column("created_at", sa.DateTime, nullable=False),
            *(sa.Column(name, sa.String, nullable=False) for name in texts),
        )
