"""From what people hand in to snapshots that can play. None of their code runs here."""

import os
import shlex
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from scrabble_ref.bundled import bundled
from scrabble_ref.entries.entry import (
    Entry,
    PlayerSpec,
    bundled_players,
    entry_for,
    with_unique_names,
)
from scrabble_ref.entries.files import File, is_clutter, is_venv
from scrabble_ref.entries.layout import ARCHIVES, OTHER_CODE, OTHER_PYTHON, why_not_playable
from scrabble_ref.entries.policy import NO_POLICY, SOLVER, Policy
from scrabble_ref.entries.snapshot import Snapshot, take_snapshot
from scrabble_ref.entries.sources import imports, parse
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.tournament.screening import breach_of


@dataclass(frozen=True)
class StoredEntry:
    """One entry as the store knows it. `source` is how to name it to `scrabble-ref play`."""

    name: str
    digest: str
    source: str
    uses_solver: bool = False
    set_aside: str | None = None
    cohort: int = 0
    """Entries that were entered by the same run have the same one. See `Fixture`."""

    def refused(self, reason: str) -> "StoredEntry":
        return replace(self, set_aside=_storable(reason))


@dataclass
class Intake:
    entries: dict[str, StoredEntry] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    """The entries that share a name, as they are called once numbered."""
    rivals: list[str] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    """The folders of entries. They hold other people's code, which nobody may have read."""

    def changed_since(self, stored: Mapping[str, StoredEntry]) -> set[str]:
        """The entries whose files differ from those that their stored digests were made of."""
        former = {name: s.former_digest for name, s in self.snapshots.items() if s.former_digest}
        return {
            name
            for name, now in self.entries.items()
            if stored.get(name, now).digest not in (now.digest, former.get(name))
        }

    def names_among(self, replay: Iterable[str]) -> set[str]:
        """The entries that `--replay` names."""
        if isinstance(replay, str) or not isinstance(replay, Iterable):
            raise ScrabbleError(f"replay must be a list of names. Write [{replay!r}].")
        names = {_storable(str(name)) for name in replay}
        if unknown := names - self.entries.keys():
            raise ScrabbleError(
                f"--replay {min(unknown)}: no entry has that name. "
                f"The entries are {', '.join(self.entries)}."
            )
        return names


def take_in(
    players: Iterable[PlayerSpec] | str | os.PathLike[str],
    policy: Policy = NO_POLICY,
    rivals: Sequence[Entry] = (),
) -> Intake:
    """A folder is always a folder of entries, none of which sees the others.

    The `rivals` of a grading are the organiser's own, so the policy does not bind them.
    """
    if not isinstance(players, (Iterable, os.PathLike)):
        raise ScrabbleError(f"players must be a list or a folder, not {players!r}.")
    intake, entries = Intake(), list(rivals)
    for spec in [players] if isinstance(players, (str, os.PathLike)) else players:
        if (
            isinstance(spec, (str, os.PathLike))
            and os.path.isdir(spec)
            and spec not in bundled_players()
        ):
            intake.folders.append(Path(os.path.abspath(spec)))
            entries += _entries_in(intake.folders[-1], intake.ignored)
        else:
            entries.append(entry_for(spec))
    entries = [replace(entry, name=_storable(entry.name)) for entry in entries]
    uses = Counter(entry.name for entry in entries)
    for given, entry in zip(entries, with_unique_names(entries), strict=True):
        is_rival = len(intake.rivals) < len(rivals)  # they come first
        if is_rival:
            intake.rivals.append(entry.name)
        binding = NO_POLICY if is_rival else policy
        intake.entries[entry.name] = _admit(entry, binding, intake.snapshots)
        if uses[given.name] > 1:
            intake.namesakes.append(entry.name)
    return intake


def _entries_in(folder: Path, ignored: list[str]) -> list[Entry]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise ScrabbleError(f"{folder} cannot be read: {error.strerror}.") from None
    entries = []
    for path in paths:
        name = path.name.lower()
        if is_clutter(path.name) or name.endswith(
            (".db", ".db-journal", ".db-lock", "contest.toml")
        ):
            continue
        tested = name.startswith("test_") and (folder / path.name[5:]) in paths
        if os.path.isdir(path) and not is_venv(path):
            entries.append(Entry(path.name, path, alone=True))
        elif name.endswith((".py", ".zip", *ARCHIVES, *OTHER_CODE, *OTHER_PYTHON)) and not tested:
            entries.append(Entry(path.stem, path, alone=True))
        else:
            ignored.append(_storable(path.name))
    return entries


def _admit(entry: Entry, policy: Policy, snapshots: dict[str, Snapshot]) -> StoredEntry:
    source = _storable(_source(entry), compose=False)
    try:
        _check_kind(entry.path)
        snapshot = take_snapshot(entry)
    except ScrabbleError as problem:
        if entry.path is None:  # the organiser named it wrongly, so stop and say so
            raise
        return StoredEntry(entry.name, "", source).refused(str(problem))
    stored = StoredEntry(entry.name, _digest(snapshot), source, _uses_solver(snapshot))
    if policy != NO_POLICY and not _is_bundled(entry):
        if reason := breach_of(policy, snapshot):
            return stored.refused(reason)
        snapshot = replace(snapshot, policy=policy)
        if policy.forbid_solver and snapshot.pickled is None:  # at most its tests import it
            stored = replace(stored, uses_solver=False)
    snapshots[entry.name] = snapshot
    return stored


def _is_bundled(entry: Entry) -> bool:
    return entry.path is not None and entry.path.parent == bundled("players")


def _digest(snapshot: Snapshot) -> str:
    """An `exec:` command has no snapshot of files, so the files that it names stand in."""
    if snapshot.command is None or snapshot.files:
        return snapshot.digest
    named = [word for word in snapshot.command if os.access(word, os.R_OK)]
    files = {word: File(Path(word).read_bytes()) for word in named if os.path.isfile(word)}
    return replace(snapshot, files=files).digest


def _check_kind(path: Path | None) -> None:
    if path is None or os.path.isdir(path):
        return
    if path.name.lower().endswith(OTHER_CODE) and os.path.isfile(path.with_name("player.toml")):
        raise ScrabbleError(
            f"{path.name} is not Python, and {path.parent.name} is read as a folder of entries. "
            "If it is one entry, give the folder that holds it, or a zip of it."
        )
    if reason := why_not_playable(path.name):
        raise ScrabbleError(reason)
    if not os.path.isfile(path):
        raise ScrabbleError(
            f"{path.name} is a broken link, or not a file. Hand in the file itself."
        )


def _source(entry: Entry) -> str:
    suffix = f":{entry.attribute}" if entry.attribute else ""
    if entry.command is not None:
        return "exec:" + shlex.join(entry.command)
    if entry.player is not None:
        file = getattr(sys.modules.get(entry.player.__module__), "__file__", None)
        return f"{file or entry.player.__module__}:{entry.player.__name__}"
    if entry.path is not None and _is_bundled(entry):
        return entry.path.stem
    return f"{entry.path or entry.module}{suffix}"


def _storable(text: str, compose: bool = True) -> str:
    """A Mac writes é as two characters, and an old zip may leave bytes that are not text."""
    text = text.encode("utf-8", "backslashreplace").decode()
    return unicodedata.normalize("NFC", text) if compose else text


def _uses_solver(snapshot: Snapshot) -> bool:
    """Whether an entry imports the bundled solver, which the standings then say."""
    if snapshot.pickled is not None:
        return SOLVER.encode() in snapshot.pickled.data
    sources = [
        file.content for name, file in snapshot.files.items() if name.lower().endswith(".py")
    ]
    return any(_imports_solver(source) for source in sources if b"solver" in source)


def _imports_solver(source: bytes) -> bool:
    try:
        tree = parse(Path(), source)
    except ScrabbleError:
        return False
    return any(f"{name}.".startswith(f"{SOLVER}.") for name in imports(tree, members=True))
