"""Reaching a PostgreSQL server by URL, without the password ever being stored or shown."""

import logging
import os
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from hubless.errors import InputError
from hubless.index.backend import URL_SCHEME

SECRETS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")
# A server that has gone without a word is given up after about half a minute.
DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 3}
MAX_CONNECTIONS = 32
SECONDS_BETWEEN_PROBES = 1.0
_TABLE = re.compile(r"(?<=[?&])table=([^&]*)(?:&|$)")

logging.getLogger("psycopg.pool").setLevel(logging.ERROR)  # its warnings become our errors


def parse_url(url: str) -> tuple[dict[str, Any], str | None]:
    """libpq's settings, and the table that `?table=` names, if it does."""
    url = URL_SCHEME.sub("postgresql://", url, count=1)
    named = _TABLE.search(url)
    settings = None
    with suppress(psycopg.Error, UnicodeError):  # libpq's own message would quote the password
        settings = conninfo_to_dict(_TABLE.sub("", url).rstrip("?&") if named else url)
    # A bare @ or / in a password would make its tail a part of the address.
    if settings is None or any("@" in str(settings.get(key)) for key in ("host", "port", "dbname")):
        raise InputError(
            "the database's URL cannot be read. Write postgresql://USER@HOST:PORT/DATABASE?table="
            "NAME, with the password in PGPASSWORD or, percent-encoded, after USER and a colon."
        )
    return settings, unquote(named[1]) if named else None


class Database:
    """Lends each thread a connection from a pool. A forked process has a pool of its own."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.address = {key: value for key, value in settings.items() if key not in SECRETS}
        self._settings: dict[str, Any] = DEFAULTS | settings | {"client_encoding": "utf8"}
        self._settings |= {"autocommit": True, "prepare_threshold": None}
        self._pools: dict[int, ConnectionPool] = {}
        weakref.finalize(self, _close_own, self._pools)

    def __str__(self) -> str:
        place = ":".join(self.address[key] for key in ("host", "port") if key in self.address)
        return f"postgresql://{place}/{self.address.get('dbname', '')}"

    @contextmanager
    def transaction(self) -> Iterator[psycopg.Cursor]:
        """All that the block does takes effect, or none of it.

        Parameters are written $1, $2, so that a % in the name of a table is only text.
        """
        outcome = "Nothing was changed"
        try:
            pool, connection = self._connection()
            try:
                with connection.transaction(), psycopg.RawCursor(connection) as cursor:
                    yield cursor
                    outcome = "Any change was made whole or not at all"
            finally:
                pool.putconn(connection)
        except psycopg.Error as error:
            cause = " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")
            hint = " Put the password in PGPASSWORD or ~/.pgpass." * ("password" in cause)
            failure = InputError(f"{self}: {cause}. {outcome}.{hint}")
        else:
            return
        raise failure  # out here, as psycopg's error holds on to the connection's password

    def _connection(self) -> tuple[ConnectionPool, psycopg.Connection]:
        while True:
            if pool := self._pools.get(os.getpid()):
                with suppress(PoolTimeout):
                    connection = pool.getconn(SECONDS_BETWEEN_PROBES)
                    with suppress(psycopg.Error):  # the server may have been away
                        pool.check_connection(connection)
                        return pool, connection
                    pool.putconn(connection)
            # A pool would only wait, where this says at once why the server cannot be reached.
            psycopg.connect(**self._settings).close()
            if pool is None:
                sizes: dict[str, Any] = {"min_size": 0, "max_size": MAX_CONNECTIONS}
                # It tries once, as its pauses between tries grow long while a server is away.
                new = ConnectionPool(kwargs=self._settings, reconnect_timeout=0, open=True, **sizes)
                if self._pools.setdefault(os.getpid(), new) is not new:
                    new.close()


def _close_own(pools: dict[int, ConnectionPool]) -> None:
    """The connections that came with a fork are still the parent's."""
    if pool := pools.get(os.getpid()):
        pool.close()
