"""Workspace persistence: schema, migrations, storage, repositories and the SQL sandbox."""
