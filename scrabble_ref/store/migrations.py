"""All that is known of earlier formats. Everything else reads and writes only the present ones.

| Database | Game log | How it differs from the next |
|---|---|---|
| 1 | 1 | A summary has no `last_round`, and a folder's digest covers only the files of its code. |
| 2 | 1 | Seeds are numbers. All tables have the same deals. A digest covers less of a player. |
| 3 | 2 | Facts are in sentences: an error's name, a thread's failure, an entry's output, a rival. |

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
from dataclasses import replace
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

from scrabble_ref.core.function_player import FunctionPlayer, Player
from scrabble_ref.entries import unpack
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.files import TOP, below, read_file
from scrabble_ref.entries.fingerprint import LOCATION, hash_by_parts, is_authors, parts_of_function
from scrabble_ref.entries.layout import folder_of_all_code
from scrabble_ref.entries.snapshot import Snapshot, neighbours_of

FORMAT = 4
"""The database's."""

_SMALL_TABLES = ("settings", "entries", "progress")
_WORKER_FAILURE = "A thread of its own raised "


def read_as_current(db: sqlite3.Connection, version: int) -> None:
    """Make an earlier format look like the present one, and leave its file as it is."""
    db.execute("PRAGMA temp_store = MEMORY")
    for table in _SMALL_TABLES:
        db.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table}")
    if version < 3:
        db.execute("CREATE TEMP VIEW games AS SELECT *, 0 cohort, '[]' replays FROM main.games")
    _upgrade_small_tables(db, version)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Change the file itself. Call this in a transaction, and after `read_as_current`."""
    for table in _SMALL_TABLES:
        db.execute(f"DROP TABLE temp.{table}")
    if version < 3:
        db.execute("DROP VIEW temp.games")
        db.execute("ALTER TABLE games ADD cohort INTEGER NOT NULL DEFAULT 0")
        db.execute("ALTER TABLE games ADD replays TEXT NOT NULL DEFAULT '[]'")
    _upgrade_small_tables(db, version)
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _upgrade_small_tables(db: sqlite3.Connection, version: int) -> None:
    if version < 3:
        # The reports of those formats gave the seed away, so the deals to come need another secret.
        # The cohort goes into every deal, and so it is counted on from a number that nobody knows.
        cohort = 1 + secrets.randbits(62)
        for table in ("entries", "progress"):
            db.execute(f"ALTER TABLE {table} ADD cohort INTEGER NOT NULL DEFAULT 0")
            db.execute(f"UPDATE {table} SET cohort = ?", [cohort])
    db.execute("ALTER TABLE entries ADD details TEXT")
    for name, reason in db.execute("SELECT name, set_aside FROM entries").fetchall():
        if reason is not None:
            rest, _, output = reason.partition("\nIt printed:\n")
            message, _, traceback = rest.partition("\nIts traceback:\n")
            details = {"traceback": traceback, "error": _error_in(message), "output": output}
            query = "UPDATE entries SET set_aside = ?, details = ? WHERE name = ?"
            db.execute(query, [message, json.dumps({"kind": "import", **details}), name])
    old = {name: json.loads(value) for name, value in db.execute("SELECT * FROM settings")}
    new: dict[str, object] = {
        "seed": str(old["seed"]),
        "kind": "grading" if old["table"] == 1 else "tournament",
    }
    if plan := old.get("grading_plan"):
        rivals = {name: name.removesuffix(" (rival)") for name in plan["rivals"]}
        new["grading_plan"] = plan | {"rivals": rivals}
    for name, value in new.items():
        db.execute("DELETE FROM settings WHERE name = ?", [name])
        db.execute("INSERT INTO settings VALUES (?, ?)", [name, json.dumps(value)])


def current_event(event: dict[str, Any]) -> dict[str, Any]:
    match event:
        case {"fault": {"kind": "exception", "message": str(text)} as old} if "error" not in old:
            return event | {"fault": old | {"error": _error_in(text)}}
        case {"text": str(text)} if "raised" not in event and text.startswith(_WORKER_FAILURE):
            line, _, traceback = text.removeprefix(_WORKER_FAILURE).partition("\n")
            raised = {"message": line, "traceback": traceback, "error": _error_in(line)}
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


def former_digest(entry: Entry, snapshot: Snapshot) -> str:
    """The digest that formats 1 and 2 may hold for this entry, if it has not changed since."""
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
