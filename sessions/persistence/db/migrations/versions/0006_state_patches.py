"""Changes of state from a game's backend, and the id by which it names a call."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "state_patches",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("session_id", sa.String(64), nullable=False, index=True),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("patch", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.add_column("calls", sa.Column("session_id", sa.String(64)))
    op.create_index("ix_calls_session_id", "calls", ["session_id"])
    calls = sa.table("calls", *map(sa.column, ("token_hash", "snapshot", "session_id")))
    connection = op.get_bind()
    for row in connection.execute(calls.select()).all():
        session_id = json.loads(bytes(row.snapshot))["session_id"]
        own = calls.update().where(calls.c.token_hash == row.token_hash)
        connection.execute(own.values(session_id=session_id))
