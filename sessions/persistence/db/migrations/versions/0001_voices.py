"""Enrolled voices."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "voices",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("consented_at", sa.Double, nullable=False),
    )
    op.create_table(
        "recordings",
        _owner(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("flac", sa.LargeBinary, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "vectors",
        _owner(),
        sa.Column("model", sa.String(255), primary_key=True),
        sa.Column("vector", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "scales",
        sa.Column("model", sa.String(255), primary_key=True),
        sa.Column("same_person", sa.Double, nullable=False),
        sa.Column("new_person", sa.Double, nullable=False),
        sa.Column("centre", sa.LargeBinary),
    )
    op.create_table("voices_revision", sa.Column("number", sa.BigInteger, nullable=False))
    op.execute("INSERT INTO voices_revision (number) VALUES (0)")


def _owner() -> sa.Column[str]:
    voice = sa.ForeignKey("voices.id", ondelete="CASCADE")
    return sa.Column("voice_id", sa.String(64), voice, primary_key=True)
