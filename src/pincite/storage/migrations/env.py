"""Alembic's entry point. `Database.migrate` supplies the connection and its transaction."""

from alembic import context

from pincite.storage.tables import schema

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=schema,
    render_as_batch=True,
)
context.run_migrations()
