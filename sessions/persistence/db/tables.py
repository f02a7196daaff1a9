"""Today's schema. A change here needs a new file in `migrations/versions`."""

from __future__ import annotations

import sqlalchemy as sa

metadata = sa.MetaData()

voices = sa.Table(
    "voices",
    metadata,
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("consented_at", sa.Double, nullable=False),
    sa.Column("owner", sa.String(160)),  # see `Permissions.owner`
)
recordings = sa.Table(
    "recordings",
    metadata,
    sa.Column("voice_id", sa.ForeignKey("voices.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("flac", sa.LargeBinary, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
)
vectors = sa.Table(
    "vectors",
    metadata,
    sa.Column("voice_id", sa.ForeignKey("voices.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("model", sa.String(255), primary_key=True),
    sa.Column("vector", sa.LargeBinary, nullable=False),  # little-endian float32
)
scales = sa.Table(
    "scales",
    metadata,
    sa.Column("model", sa.String(255), primary_key=True),
    sa.Column("same_person", sa.Double, nullable=False),
    sa.Column("new_person", sa.Double, nullable=False),
    sa.Column("centre", sa.LargeBinary),
)
# One row, raised by every change above, so that other processes know when to read them again.
revision = sa.Table("voices_revision", metadata, sa.Column("number", sa.BigInteger, nullable=False))

calls = sa.Table(
    "calls",
    metadata,
    sa.Column("token_hash", sa.String(64), primary_key=True),
    sa.Column(
        "epoch", sa.Integer, nullable=False
    ),  # rises with each resume; an older may not write
    sa.Column("expires_at", sa.Double, nullable=False, index=True),
    sa.Column("snapshot", sa.LargeBinary, nullable=False),  # JSON: see `persistence.snapshot`
    sa.Column("session_id", sa.String(64), index=True),
)

state_patches = sa.Table(
    "state_patches",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("session_id", sa.String(64), nullable=False, index=True),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Column("patch", sa.LargeBinary, nullable=False),  # JSON
    sqlite_autoincrement=True,  # a number is waited on, so it must not be used again
)

presets = sa.Table(
    "presets",
    metadata,
    sa.Column("token_hash", sa.String(64), primary_key=True),
    sa.Column("expires_at", sa.Double, nullable=False, index=True),
    sa.Column("settings", sa.LargeBinary, nullable=False),  # JSON
)

memories = sa.Table(
    "memories",
    metadata,
    sa.Column("player", sa.String(128), primary_key=True),
    sa.Column("agent", sa.String(255), primary_key=True),
    sa.Column("character", sa.String(64), primary_key=True),  # empty for the agent itself
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("kind", sa.String(16), nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("name", sa.Text),
)

castings = sa.Table(
    "castings",
    metadata,
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("at", sa.Double, nullable=False, index=True),  # when it was last used
    sa.Column("part", sa.LargeBinary, nullable=False),  # JSON
)
