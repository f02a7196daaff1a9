"""Who enrolled a voice. Earlier ones belong to nobody, so only the key and `voices` reach them."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("voices", sa.Column("owner", sa.String(160)))
