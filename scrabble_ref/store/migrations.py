"""All that is known of earlier formats. Everything else reads and writes only the present ones.

| Database | Game log | How it differs from the next |
|---|---|---|
| 1 | 1 | A summary has no `last_round`, and a folder's digest covers only the files of its code. |
| 2 | 1 | Seeds are numbers. All tables have the same deals. A digest covers less of a player. |
| 3 | 2 | Facts are in sentences: an error's name, a thread's failure, an entry's output, a rival. |
| 4 | 3 | There is no table of what the race finder found. |
| 5 | 3 | The settings have no `cores`. |
| 6 | 3 | No game belongs to a knockout. |

A stored game is never rewritten, as an appeal rests on its checksum. It is brought up to date each
time that it is read. The other tables are changed in the file when a run resumes. Until then they
are changed in temporary copies, which hide the file's own from this connection.
"""

import builtins
import inspect
import json
import re
import secrets
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

from scrabble_ref.core.function_player import FunctionPlayer, Player
from scrabble_ref.entries import unpack
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.files import TOP, below
from scrabble_ref.entries.fingerprint import LOCATION, hash_by_parts, is_authors, parts_of_function
from scrabble_ref.entries.layout import folder_of_all_code
from scrabble_ref.entries.limits import read_file
from scrabble_ref.entries.snapshot import Snapshot, neighbours_of
from scrabble_ref.errors import ScrabbleError

FORMAT = 7
"""The database's."""
EXPLORATIONS = "explorations (name TEXT PRIMARY KEY, result TEXT NOT NULL)"
PLAYED_ONCE = "UNIQUE INDEX played_once ON games (players, number, knockout) WHERE void = 0"

_WORKER_FAILURE = "A thread of its own raised "


def read_as_current(db: sqlite3.Connection, version: int) -> None:
    """Make an earlier format look like the present one, and leave its file as it is."""
    db.execute("PRAGMA temp_store = MEMORY")
    if version < 5:
        db.execute(f"CREATE TEMP TABLE {EXPLORATIONS}")
    added = "0 cohort, '[]' replays, 0 knockout" if version < 3 else "0 knockout"
    db.execute(f"CREATE TEMP VIEW games AS SELECT *, {added} FROM main.games")
    for table, upgrade in _upgrades(db, version).items():
        # A table that is damaged is reported by whatever needs it, and the others can be read.
        with suppress(sqlite3.Error, ValueError, LookupError, TypeError, AttributeError):
            db.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table}")
            upgrade()


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Change the file itself. Call this in a transaction, and after `read_as_current`."""
    if version < 5:
        db.execute("DROP TABLE temp.explorations")
        db.execute(f"CREATE TABLE {EXPLORATIONS}")
    db.execute("DROP VIEW temp.games")
    if version < 3:
        db.execute("ALTER TABLE games ADD cohort INTEGER NOT NULL DEFAULT 0")
        db.execute("ALTER TABLE games ADD replays TEXT NOT NULL DEFAULT '[]'")
    db.execute("ALTER TABLE games ADD knockout INTEGER NOT NULL DEFAULT 0")
    db.execute("DROP INDEX IF EXISTS played_once")
    db.execute(f"CREATE {PLAYED_ONCE}")
    for table, upgrade in _upgrades(db, version).items():
        db.execute(f"DROP TABLE IF EXISTS temp.{table}")
        upgrade()
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _upgrades(db: sqlite3.Connection, version: int) -> dict[str, Callable[[], None]]:
    """For each of the small tables that has changed."""

    def add_cores() -> None:
        db.execute("INSERT INTO settings VALUES ('cores', 'null')")

    if version >= 4:
        return {"settings": add_cores} if version < 6 else {}
    # The reports of formats 1 and 2 gave the seed away, so the deals to come need another secret.
    # The cohort goes into every deal, and so it is counted on from a number that nobody knows.
    cohort = 1 + secrets.randbits(62)

    def add_cohort(table: str) -> None:
        if version < 3:
            db.execute(f"ALTER TABLE {table} ADD cohort INTEGER NOT NULL DEFAULT 0")
            db.execute(f"UPDATE {table} SET cohort = ?", [cohort])

    def entries() -> None:
        add_cohort("entries")
        db.execute("ALTER TABLE entries ADD details TEXT")
        db.execute("ALTER TABLE entries ADD format INTEGER")
        db.execute("UPDATE entries SET format = ?", [version])
        reasons = db.execute("SELECT name, set_aside FROM entries WHERE set_aside NOT NULL")
        for name, reason in reasons.fetchall():
            rest, _, output = reason.partition("\nIt printed:\n")
            message, _, traceback = rest.partition("\nIts traceback:\n")
            details = {"traceback": traceback, "error": _error_in(message), "output": output}
            query = "UPDATE entries SET set_aside = ?, details = ? WHERE name = ?"
            db.execute(query, [message, json.dumps({"kind": "import", **details}), name])

    def settings() -> None:
        old = {name: json.loads(value) for name, value in db.execute("SELECT * FROM settings")}
        new: dict[str, object] = {"seed": str(old["seed"])}
        new["kind"] = "grading" if old["table"] == 1 else "tournament"
        if plan := old.get("grading_plan"):
            rivals = {name: name.removesuffix(" (rival)") for name in plan["rivals"]}
            new["grading_plan"] = plan | {"rivals": rivals}
        for name, value in new.items():
            db.execute("DELETE FROM settings WHERE name = ?", [name])
            db.execute("INSERT INTO settings VALUES (?, ?)", [name, json.dumps(value)])
        add_cores()

    return {"settings": settings, "entries": entries, "progress": partial(add_cohort, "progress")}


def current_event(event: dict[str, Any]) -> dict[str, Any]:
    match event:
        case {"fault": {"kind": "exception", "message": str(text)} as old} if "error" not in old:
            return event | {"fault": old | {"error": _error_in(text.partition(":")[0])}}
        case {"text": str(text)} if "raised" not in event and text.startswith(_WORKER_FAILURE):
            line, _, traceback = text.removeprefix(_WORKER_FAILURE).partition("\n")
            raised = {
                "message": line,
                "traceback": traceback,
                "error": _error_in(line.partition(":")[0]),
            }
            return event | {"raised": {"kind": "exception", **raised}}
    return event


def current_summary(summary: dict[str, Any]) -> dict[str, Any]:
    if "last_round" in summary:
        return summary
    times = summary["microseconds"].get(winner := summary["winner"])  # only it had a last board
    return summary | {"last_round": {winner: times[-1]} if times else {}}


def _error_in(message: str) -> str:
    names = re.findall(r"\b[A-Z]\w*Error\b", message)
    return next((name for name in names if hasattr(builtins, name)), "")


def digest_as_of(version: int, entry: Entry, snapshot: Snapshot) -> str:
    """What a database of that format may know the entry by, if it has not changed since."""
    if version < 4:  # one of format 3 may have come from an earlier one
        with suppress(OSError, ScrabbleError):  # it has changed since its snapshot was taken
            return former_digest(entry, snapshot)
    return snapshot.digest


def former_digest(entry: Entry, snapshot: Snapshot) -> str:
    """That of formats 1 and 2."""
    if entry.player is not None and snapshot.pickled is not None:
        pickled = snapshot.pickled._replace(digest=former_fingerprint(entry.player))
        snapshot = replace(snapshot, pickled=pickled)
    elif entry.path is not None and snapshot.layout is not None:
        given = unpack.read(entry.path)
        code = below(folder_of_all_code(given) or TOP, given)
        snapshot = replace(snapshot, files=code, attribute=entry.attribute, outer=TOP)
    elif entry.path is not None and not entry.alone:
        file = read_file(entry.path)
        neighbours = neighbours_of([file.content], entry.path.parent, by_calls=False)
        snapshot = replace(snapshot, files={entry.path.name: file} | neighbours)
    return snapshot.digest


def former_fingerprint(player: Player) -> str:
    """It saw only functions, classes and plain data."""
    root = [player.function, player.setup] if isinstance(player, FunctionPlayer) else player
    return hash_by_parts(root, _former_parts_of, lambda x: isinstance(x, (str, bytes, int, float)))


def _former_parts_of(thing: object) -> list[object]:
    match thing:
        case dict():
            return list(thing.items())
        case list() | tuple() | set() | frozenset():
            return list(thing)
        case slice():
            return [thing.start, thing.stop, thing.step]
        case CodeType():
            return [thing.co_code, thing.co_names, thing.co_consts]
        case property():
            return [thing.fget]
        case staticmethod() | classmethod():
            return [thing.__func__]
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case type() if is_authors(thing):
            members = [item for item in vars(thing).items() if item[0] not in LOCATION]
            return [thing.__bases__, *members]
        case FunctionType() if is_authors(thing):
            return parts_of_function(thing)
        case type() | FunctionType() | BuiltinFunctionType():  # a library's
            return [thing.__qualname__, getattr(thing, "__wrapped__", "")]
    return [inspect.getattr_static(thing, "__wrapped__", "")]
