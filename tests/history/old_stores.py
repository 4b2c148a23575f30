"""The stores that releases wrote."""

import sqlite3
from contextlib import closing
from pathlib import Path

from host.results.store import Store

HERE = Path(__file__).parent


def restore(release, cores):
    """Its cores were in /home/user/cores, which here is the folder `cores`."""
    dump = (HERE / f"store-{release}.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(Store().path)) as database:
        database.executescript(dump.replace("/home/user/cores", str(cores)))
