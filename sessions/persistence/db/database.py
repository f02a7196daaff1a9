"""Opens the database, brings its schema up to date, and runs transactions off the event loop."""

from __future__ import annotations

import asyncio
import logging
import os
import shutil
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from agent.errors import NamedError
from sessions.persistence.db.tables import presets

log = logging.getLogger(__name__)

T = TypeVar("T")

FILE_NAME = "antiphon.db"
MIGRATIONS = Path(__file__).parent / "migrations"
MIGRATION_LOCK = 0x616E7469  # any number that all replicas agree on
SERVER_CONNECTIONS = 8
TIMEOUT_S = 5
PROBE_BYTES = 256 << 10  # more than a call takes


class Database:
    def __init__(self, url: str | None, data_dir: Path) -> None:
        """Raises `NamedError` if it cannot be opened."""
        place = "the database_url" if url else str(data_dir.expanduser() / FILE_NAME)
        try:
            self.engine = _engine(sa.make_url(url) if url else _own_file(data_dir.expanduser()))
            self._migrate()
        except ImportError:
            cause = "its driver is missing. For PostgreSQL, install the extra 'postgres'"
        except CommandError:
            cause = "a newer release has written it. Use that release, or another folder"
        except (OSError, ValueError, SQLAlchemyError) as error:
            cause = _cause(error)
        else:
            self._is_file = self.engine.dialect.name == "sqlite"
            count = 1 if self._is_file else SERVER_CONNECTIONS
            self._threads = ThreadPoolExecutor(count, "database")
            self._has_failed = False
            return
        raise NamedError("storage_failed", f"Cannot open {place}: {cause}.")

    async def run(self, work: Callable[[sa.Connection], T], *, erases: bool = False) -> T:
        """One transaction. With `erases`, SQLite's log keeps no copy of what it has deleted."""

        def transaction() -> T:
            with self.engine.begin() as connection:
                result = work(connection)
            if erases and self._is_file:
                raw = self.engine.raw_connection()
                raw.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
                raw.close()
            return result

        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, transaction)
        except SQLAlchemyError as error:
            self._has_failed = True
            log.error("The database failed: %s", _cause(error))
            raise NamedError("storage_failed", "The database failed. Try again soon.") from None

    async def is_up(self) -> bool:
        """A full disk still answers a query, so after a failure only a write shows recovery."""
        file = self.engine.url.database if self._is_file else None
        try:
            if file and Path(file).is_file() and shutil.disk_usage(file).free < PROBE_BYTES:
                return False
            if self._has_failed:
                row: dict[str, Any] = {"token_hash": uuid.uuid4().hex, "expires_at": 0}
                row["settings"] = os.urandom(PROBE_BYTES)
                await self.run(lambda connection: connection.execute(presets.insert(), row))
                expired = presets.delete().where(presets.c.expires_at == 0)
                await self.run(lambda connection: connection.execute(expired))
                self._has_failed = False
            return bool(await self.run(lambda connection: connection.scalar(sa.select(1))))
        except NamedError:
            return False

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.engine.begin() as connection:
            if connection.dialect.name == "postgresql":  # replicas start together
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def insert_for(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """One that can say what is to happen on a conflict."""
    return (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")


def _own_file(data_dir: Path) -> sa.URL:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (file := data_dir / FILE_NAME).exists():
        file.touch(mode=0o600)
    return sa.URL.create("sqlite", database=str(file))


def _engine(url: sa.URL) -> sa.Engine:
    # Parameters hold voices and conversations, so errors must not quote them.
    if url.get_backend_name() != "sqlite":
        if url.drivername in ("postgres", "postgresql"):
            url = url.set(drivername="postgresql+psycopg")
        timeouts = {"connect_timeout": TIMEOUT_S, "tcp_user_timeout": TIMEOUT_S * 1000}
        return sa.create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=True,
            pool_size=SERVER_CONNECTIONS,
            connect_args=timeouts,
        )
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": TIMEOUT_S})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.isolation_level = None  # the driver would leave migrations outside a transaction
        for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    return engine
