"""The result store: one SQLite file to which runs only ever add.

Every addition is its own transaction on its own connection, so a killed run keeps what it had
added, and any number of threads and processes may write at once.
"""

import json
import os
import platform
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from platformdirs import user_data_path

from host.results.inputs import INPUTS, Inputs, command_without_key, is_manifest, without_key
from host.results.notes import first_few
from protocol.errors import InputError

Json = dict[str, Any]

SCHEMA_VERSION = 1
# Tells our files from other programs' databases: "SHCK".
APPLICATION_ID = 0x5348434B
LOCK_TIMEOUT_S = 60

_SCHEMA = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, started TEXT NOT NULL, command TEXT NOT NULL, tools TEXT NOT NULL
    )""",
    """CREATE TABLE results (
        id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
        kind TEXT NOT NULL, request TEXT NOT NULL, result TEXT NOT NULL
    )""",
    "CREATE INDEX results_by_kind ON results (kind)",
    "CREATE INDEX results_by_run ON results (run)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)
# Beside the schema, so that a store of any release can gain it.
_SOURCES = """CREATE TABLE IF NOT EXISTS sources (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL, core BLOB NOT NULL, note TEXT NOT NULL
)"""


class Record(NamedTuple):
    """A result, with the request that repeats it."""

    id: int
    run: int
    kind: str
    request: Json
    result: Json


class RunInfo(NamedTuple):
    id: int
    started: str
    command: str
    tools: dict[str, str]
    results: int


class Store:
    """The file at `path`, else at $CHECKER_RESULTS, else in the user's data folder.

    Reading leaves out what is damaged, and `warning` then names it.
    """

    def __init__(self, path: str | Path | None = None):
        default = user_data_path("sasebo-checker") / "results.sqlite"
        named = path or os.environ.get("CHECKER_RESULTS") or default
        # `Path.expanduser` raises for a name like `~backup`.
        self.path = Path(os.path.expanduser(named))  # noqa: PTH111
        self.damage: set[str] = set()

    @property
    def warning(self) -> str:
        if not self.damage:
            return ""
        listed = first_few(sorted(self.damage))
        return f"{self.path} is damaged. Left out: {listed}. Measure those again."

    def leave_out(self, record: Record, reason: str) -> None:
        self.damage.add(f"row {record.id} ({record.kind:.20} of run {record.run}), {reason:.80}")

    def start_run(self, command: str, tools: Mapping[str, str] | None = None) -> "Run":
        """Begin a run before its work, so that an unusable file is found before time is spent."""
        from importlib.metadata import version

        ours = {"sasebo-checker": version("sasebo-checker"), "python": platform.python_version()}
        ours |= {name: version(name) for name in ("migen", "litex")}
        started = datetime.now(UTC).isoformat(timespec="seconds")
        command = _printable(command_without_key(command))
        with self._writing() as database:
            cursor = database.execute(
                "INSERT INTO runs (started, command, tools) VALUES (?, ?, ?)",
                (started, command, json.dumps({**ours, **(tools or {})})),
            )
        assert cursor.lastrowid is not None
        return Run(self, cursor.lastrowid)

    def runs(self) -> list[RunInfo]:
        """The runs that have results, oldest first."""
        sizes = Counter(run for _, run in self._select("results", "id, run"))
        runs = []
        for number, started, command, listed in self._select("runs", "id, started, command, tools"):
            tools = _parsed(listed)
            if tools is None:
                self.damage.add(f"the tool versions of run {number}")
            versions = {name: str(version) for name, version in (tools or {}).items()}
            runs.append(RunInfo(number, str(started), str(command), versions, sizes[number]))
        return [run for run in runs if run.results]

    def records(self, kind: str | None = None, run: int | None = None) -> list[Record]:
        """The results of one kind, of one run, or all, oldest first."""
        wanted = {
            name: value for name, value in (("kind", kind), ("run", run)) if value is not None
        }
        rows = self._select(
            "results", "id, run, kind, CAST(request AS BLOB), CAST(result AS BLOB)", **wanted
        )
        # A sweep stores one request thousands of times.
        requests = {text: _parsed(text) for text in {asked for _, _, _, asked, _ in rows}}
        records = []
        for number, its_run, its_kind, asked, found in rows:
            request, result = requests[asked], _parsed(found)
            record = Record(number, its_run, str(its_kind), request or {}, result or {})
            if request is None or result is None or not isinstance(its_run, int):
                self.leave_out(record, "which cannot be read")
            else:
                records.append(record)
        return records

    def source_notes(self) -> dict[tuple[int, str], Json]:
        """By run and core, what was noted of each user's core."""
        if not self._select("sqlite_master", "rowid AS id", name="sources"):
            return {}
        rows = self._select("sources", "id, run, CAST(core AS BLOB), note")
        return {(run, os.fsdecode(core)): _parsed(note) or {} for _, run, core, note in rows}

    def _select(self, table: str, columns: str, **wanted: object) -> list[Any]:
        """Rows in the order of `id`, which is the first of the columns."""
        if not self.path.exists():
            return []
        condition = " AND ".join(f"{name} = :{name}" for name in wanted) or "1"
        query = f"SELECT {columns} FROM {table} {{}} WHERE {condition} ORDER BY id {{}}"
        with self._connected() as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            # Otherwise SQLite reads nothing of a file that has lost its end.
            database.execute("PRAGMA writable_schema = ON")
            database.execute("BEGIN")
            if not self._is_set_up(database):
                return []
            rows: list[Any] = []
            if _fetched(database, query.format("", ""), wanted, rows):
                return rows
            # After a bad page, go round the index, and then come at that page from the other end.
            detours = (query.format("NOT INDEXED", order) for order in ("", "DESC"))
            if not any(_fetched(database, each, wanted, rows) for each in detours):
                self.damage.add(f"the {table} in a part of the file that cannot be read")
            by_id = {row[0]: row for row in rows}
            return [by_id[number] for number in sorted(by_id)]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._connected() as database:
            database.execute("BEGIN IMMEDIATE")
            if not self._is_set_up(database):
                for statement in _SCHEMA:
                    database.execute(statement)
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            # An absolute path, or a file named `:memory:` would vanish with its connection.
            database = sqlite3.connect(
                self.path.absolute(), timeout=LOCK_TIMEOUT_S, isolation_level=None
            )
            with closing(database):
                yield database
        except sqlite3.Error as error:
            raise self._unusable(str(error)) from None

    def _is_set_up(self, database: sqlite3.Connection) -> bool:
        """False for an empty database. Another program's, or another schema, is an error."""
        application, version, tables = database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not tables and not application:
            return False
        if application != APPLICATION_ID:
            raise self._unusable("it is another program's database")
        if version != SCHEMA_VERSION:
            raise self._unusable(
                f"it has schema {version}, and this release knows {SCHEMA_VERSION}"
            )
        return True

    def _unusable(self, reason: str) -> InputError:
        return InputError(
            f"Cannot use {self.path} for results: {reason}. Name another file with --results."
        )


@dataclass(frozen=True)
class Run:
    """One command's place in the store. It can be handed to threads and worker processes."""

    store: Store
    id: int
    started: float = field(default_factory=time.time, compare=False)
    _noted: set[str] = field(default_factory=set, compare=False, repr=False)

    def add(self, kind: str, request: Json, results: Iterable[Json]) -> None:
        """Keep results that came of one request. They are on disk when this returns."""
        texts = [json.dumps(each, separators=(",", ":")) for each in results]
        if not texts:
            return
        core = str(request.get("core", ""))
        public = without_key(core)
        if inputs := msgspec.to_builtins(Inputs.of(core, self.started)):
            request = request | {"core": public, INPUTS: inputs}
        if public != core:
            # A result may name its core too.
            with_key, with_zeros = (json.dumps(each)[1:-1] for each in (core, public))
            texts = [text.replace(with_key, with_zeros) for text in texts]
        asked = json.dumps(request)
        rows = [(self.id, kind, asked, text) for text in texts]
        note = self._first_note(core)
        with self.store._writing() as database:
            if note:
                database.execute(_SOURCES)
                noted = self.id, os.fsencode(public), note
                database.execute("INSERT INTO sources (run, core, note) VALUES (?, ?, ?)", noted)
            database.executemany(
                "INSERT INTO results (run, kind, request, result) VALUES (?, ?, ?, ?)", rows
            )

    def _first_note(self, core: str) -> str | None:
        if core in self._noted or not is_manifest(core):
            return None
        # Imported here, since most runs never meet a user's core.
        from host.results.sources import source_note

        self._noted.add(core)
        return msgspec.json.encode(source_note(core)).decode()

    def size(self) -> int:
        """How many results it has so far."""
        return sum(count for _, count in self.store._select("results", "id, count(*)", run=self.id))


def _fetched(database: sqlite3.Connection, query: str, values: Json, rows: list[Any]) -> bool:
    """Add the query's rows to `rows`, as far as any bad page. False if there was one."""
    try:
        rows.extend(database.execute(query, values))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise
        return False
    return True


def _parsed(text: Any) -> Json | None:
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            # Several times slower, but it takes a file name that is not valid Unicode.
            value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _printable(text: str) -> str:
    """A file name on a command line need not be valid Unicode, and SQLite's text must be."""
    return text.encode(errors="backslashreplace").decode()
