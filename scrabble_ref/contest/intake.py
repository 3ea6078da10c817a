"""From what people hand in to snapshots that can play. None of their code runs here."""

import logging
import os
import shlex
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from scrabble_ref.collect.folder import displaced
from scrabble_ref.collect.sites import export_at
from scrabble_ref.command_lines import for_shell
from scrabble_ref.entries.entry import (
    Entry,
    PlayerSpec,
    bundled_players,
    entry_for,
    with_unique_names,
)
from scrabble_ref.entries.files import MANIFEST, File, is_clutter
from scrabble_ref.entries.layout import NOT_PLAYABLE, OTHER_CODE
from scrabble_ref.entries.listing import is_venv
from scrabble_ref.entries.policy import NO_POLICY, Policy
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.screening import breach_of, uses_solver
from scrabble_ref.entries.snapshot import Snapshot, take_snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.store.database import StoredEntry

_log = logging.getLogger("scrabble_ref")
_MEANT_AS_ENTRIES = (".py", ".zip", *(suffix for kind in NOT_PLAYABLE for suffix in kind))
_THE_ORGANISERS = (".db", ".db-journal", ".db-lock", "contest.toml")


@dataclass
class Intake:
    given: dict[str, Entry] = field(default_factory=dict)
    entries: dict[str, StoredEntry] = field(default_factory=dict)
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    """Of the entries that are not set aside."""
    ignored: list[str] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    """The entries that share a name, as they are called once numbered."""
    rivals: dict[str, str] = field(default_factory=dict)
    """As in a `GradingPlan`."""
    folders: list[Path] = field(default_factory=list)
    """The folders of entries. They hold other people's code, which nobody may have read."""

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
    resuming: bool = False,
) -> Intake:
    """A folder is always a folder of entries, none of which sees the others.

    The `rivals` are the organiser's own, so the policy does not bind them. They get other names in
    the games, as an entry may have the same name or even be the rival.
    """
    if not isinstance(players, (Iterable, os.PathLike)):
        raise ScrabbleError(f"players must be a list or a folder, not {players!r}.")
    intake, entries = Intake(), [replace(rival, name=f"{rival.name} (rival)") for rival in rivals]
    for spec in [players] if isinstance(players, (str, os.PathLike)) else players:
        refuse_a_download(spec, resuming)
        if (path := _path_in(spec)) and os.path.isdir(path):
            intake.folders.append(Path(os.path.abspath(path)))
            entries += _entries_in(intake.folders[-1], intake.ignored)
        else:
            entries.append(entry_for(spec))
    entries = [replace(entry, name=_storable(entry.name)) for entry in entries]
    uses = Counter(entry.name for entry in entries)
    for given, entry in zip(entries, with_unique_names(entries), strict=True):
        is_rival = len(intake.rivals) < len(rivals)  # they come first
        if is_rival:
            intake.rivals[entry.name] = _storable(rivals[len(intake.rivals)].name)
        intake.given[entry.name] = entry
        binding = NO_POLICY if is_rival else policy
        intake.entries[entry.name] = _admit(entry, binding, intake.snapshots)
        if uses[given.name] > 1:
            intake.namesakes.append(entry.name)
    return intake


def refuse_a_download(spec: PlayerSpec, resuming: bool = False) -> None:
    """A stored contest may have begun on an unzipped download, so it only gets a warning."""
    if (path := _path_in(spec)) and (export := export_at(path)):
        where, site = str(export[0]), export[1]
        command = ["scrabble-ref", "collect", where, "-o", "entries", "--roster", "roster.csv"]
        advice = (
            f"{where} is a download from {site.name}. "
            f"Make a folder of entries from it first: {for_shell(command)}"
        )
        if not resuming:
            raise ScrabbleError(advice)
        _log.warning(advice)


def refused(entry: StoredEntry, refusal: Refusal | str) -> StoredEntry:
    refusal = Refusal.of(refusal) if isinstance(refusal, str) else refusal
    return replace(entry, set_aside=replace(refusal, message=_storable(refusal.message)))


def _path_in(spec: PlayerSpec) -> Path | None:
    is_name = spec in ("", *bundled_players())
    return Path(spec) if isinstance(spec, (str, os.PathLike)) and not is_name else None


def _entries_in(folder: Path, ignored: list[str]) -> list[Entry]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise ScrabbleError(f"{folder} cannot be read: {error.strerror}.") from None
    if missing := displaced(folder):
        raise ScrabbleError(
            f"{folder} lacks {missing[0].name}, as collect was stopped. Run that collect again."
        )
    entries = []
    for path in paths:
        name = path.name.lower()
        if is_clutter(path.name) or name.endswith(_THE_ORGANISERS):
            continue
        tested = name.startswith("test_") and (folder / path.name[5:]) in paths
        if os.path.isdir(path) and not is_venv(path):
            entries.append(Entry(path.name, path, alone=True))
        elif name.endswith(_MEANT_AS_ENTRIES) and not tested:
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
        return refused(StoredEntry(entry.name, "", source), str(problem))
    stored = StoredEntry(entry.name, _digest(snapshot), source, uses_solver(snapshot))
    if policy != NO_POLICY and not entry.is_bundled:
        if reason := breach_of(policy, snapshot):
            return refused(stored, reason)
        snapshot = replace(snapshot, policy=policy)
        if policy.forbid_solver and snapshot.pickled is None:  # at most its tests import it
            stored = replace(stored, uses_solver=False)
    snapshots[entry.name] = snapshot
    return stored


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
    if path.name.lower().endswith(OTHER_CODE) and os.path.isfile(path.with_name(MANIFEST)):
        raise ScrabbleError(
            f"{path.name} is not Python, and {path.parent.name} is read as a folder of entries. "
            "If it is one entry, give the folder that holds it, or a zip of it."
        )
    for kind, advice in NOT_PLAYABLE.items():
        if path.name.lower().endswith(kind):
            raise ScrabbleError(f"{path.name} {advice}")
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
    if entry.path is not None and entry.is_bundled:
        return entry.path.stem
    return f"{entry.path or entry.module}{suffix}"


def _storable(text: str, compose: bool = True) -> str:
    """A Mac writes é as two characters, and an old zip may leave bytes that are not text."""
    text = text.encode("utf-8", "backslashreplace").decode()
    return unicodedata.normalize("NFC", text) if compose else text
