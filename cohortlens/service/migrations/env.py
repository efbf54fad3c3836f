"""Alembic's entry point. `Store` hands it a connection that is already in a transaction."""

from alembic import context

from cohortlens.service.schema import Base

context.configure(connection=context.config.attributes["connection"], target_metadata=Base.metadata)
context.run_migrations()
