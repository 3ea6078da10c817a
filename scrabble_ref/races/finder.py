"""Exploring an entry in a confined process, which is killed if the player hangs where we cannot."""

import json
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import msgspec

from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.entries.entry import Entry
from scrabble_ref.entries.imports import is_test, scan
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.entries.pickling import pickled, source_file
from scrabble_ref.entries.snapshot import Snapshot, take_snapshot
from scrabble_ref.errors import require_count
from scrabble_ref.isolation import protocol
from scrabble_ref.isolation.build_cache import BuildCache
from scrabble_ref.isolation.pool import Pool
from scrabble_ref.isolation.process import PlayerProcess, SetUpWatch
from scrabble_ref.races.findings import SEQUENTIAL, Exploration
from scrabble_ref.races.schedule import TILES, Schedule
from scrabble_ref.races.switch_points import with_switch_points
from scrabble_ref.running.mode import DEFAULT_MEMORY
from scrabble_ref.running.pauses import heartbeat
from scrabble_ref.words.dictionary import DEFAULT_LIST, Dictionary

SCHEDULES = 1000
FEWEST_SCHEDULES = 50
"""A run that has time for fewer, and finds nothing, says too little to be called clean."""
LONGEST_HANG = 5.0
"""Seconds in which the player runs no line of its own. Set-up may take as long as in a game."""
LONGEST_SET_UP = 40.0
_THREADS = {"threading", "_thread", "concurrent", "asyncio", "multiprocessing"}
_NO_THREADS = {*sys.stdlib_module_names, "scrabble_ref", "numpy", "wordfreq"} - _THREADS

OnProgress = Callable[[Exploration], object]


@dataclass(frozen=True)
class Effort:
    schedules: int = SCHEDULES
    seconds: float | None = 30.0
    """With a limit, a player that is slow gets fewer schedules."""
    seed: int = 0

    def __post_init__(self) -> None:
        require_count("schedules", self.schedules, least=1)

    @classmethod
    def of(cls, schedules: int | None, seed: int) -> "Effort":
        return cls(seed=seed) if schedules is None else cls(schedules, None, seed)


def without_running(snapshot: Snapshot) -> Exploration | None:
    """The result, if the entry's files settle it, so that a class with no threads costs nothing."""
    if snapshot.command:
        why = "Only Python players can be explored, and this entry is another program."
        return Exploration(inconclusive=why)
    files = snapshot.files.items()
    code = {name: file.content for name, file in files if name.endswith(".py")}
    own = {part for name in code for part in Path(name).with_suffix("").parts} - _THREADS
    imported = {
        each.top
        for name, content in code.items()
        if not is_test(name) or len(code) == 1
        for each in scan(content).imports
        if not each.level
    }
    has_source = bool(code) and snapshot.pickled is None
    return SEQUENTIAL if has_source and imported <= _NO_THREADS | own else None


def explore(
    entry: Entry,
    effort: Effort = Effort(),
    *,
    schedule: str | None = None,
    memory: int = DEFAULT_MEMORY,
    builds: BuildCache | None = None,
    on_progress: OnProgress = lambda _: None,
    on_output: Callable[[str], object] = lambda _: None,
) -> Exploration:
    """With a `schedule`, play only that, and pass on what the player prints in it.

    Raises `LoadError` if the player cannot be imported.
    """
    schedule = None if schedule is None else str(Schedule.parse(schedule))
    snapshot = _snapshot_of(entry)
    settled = without_running(snapshot)
    if settled and settled.inconclusive:
        return settled
    asked = {"schedules": effort.schedules, "seed": effort.seed}
    request = {
        "type": "explore",
        "is_sequential": settled == SEQUENTIAL,  # it is then only imported
        "schedule": schedule,
        "effort": asked | {"may_stop_early": effort.seconds is not None},
    }
    with heartbeat.running():
        built = (builds or BuildCache(heartbeat.now)).built(snapshot) if snapshot.path else snapshot
        pool = Pool(_english(), memory, program="scrabble_ref.races.child")
        with closing(pool.borrow(built)) as launcher:
            process, _ = launcher.launch(SetUpWatch(0.0, lambda: None, heartbeat.now))
            try:
                process.send(request)
                found = _follow(process, effort, on_progress)
            finally:
                process.end()
                on_output(process.workspace.tidied(process.output.text()))
    is_cut_short = schedule is None and found.schedules < min(FEWEST_SCHEDULES, effort.schedules)
    if is_cut_short and not (found.inconclusive or found.failures or found.is_sequential):
        why = (
            "Its set-up or its search is so slow that few schedules were tried. "
            "`scrabble-ref races --schedules N` tries more."
        )
        return replace(found, inconclusive=why)
    return found


def explore_unattended(
    snapshot: Snapshot, effort: Effort, memory: int, builds: BuildCache
) -> Exploration:
    """For an entry that is known to load in a game, so that any failure now is only a reason."""
    try:
        return without_running(snapshot) or explore(snapshot, effort, memory=memory, builds=builds)
    except LoadError as error:
        return Exploration(inconclusive=f"It cannot be imported under the scheduler: {error}")


def _follow(process: PlayerProcess, effort: Effort, on_progress: OnProgress) -> Exploration:
    known, pulse, where, spent, still = Exploration(), [False], "", 0.0, 0.0
    try:
        while still < (LONGEST_HANG if pulse[:1] == [True] else LONGEST_SET_UP):
            message, seconds = process.listen(0.05)
            spent, still = spent + seconds, still + seconds
            match message:
                case {"type": "refused", "message": text}:
                    raise LoadError(process.workspace.tidied(protocol.text(text)))
                case {"type": "done", "known": sent}:
                    return _read(sent)
                case {"type": "progress", "known": sent, "where": str(where), "pulse": list(beat)}:
                    process.resume()
                    on_progress(known := _read(sent))
                    pulse, still = beat, still if beat == pulse else 0.0
            if effort.seconds is not None and spent > effort.seconds:
                return known
        why = (
            f"It waits or works{protocol.text(where)[:200]} in code that cannot be scheduled, "
            "such as a library in C, a socket or another process."
        )
    except PlayerFailed as failure:
        why = f"Its process {process.explained(failure.fault).message.removesuffix('.')}."
    except msgspec.DecodeError:
        why = "Its process sent what is not a result."
    return replace(known, inconclusive=why)


def _read(sent: object) -> Exploration:
    """By way of JSON, as that refuses text which could not be stored."""
    return msgspec.json.decode(json.dumps(sent), type=Exploration)


def _snapshot_of(entry: Entry) -> Snapshot:
    """A class or a function is imported from its file if it can be, as `races` would do."""
    player = entry.player
    if player is None:
        return take_snapshot(entry)
    file, module = source_file(player), sys.modules.get(player.__module__)
    is_importable = "." not in player.__module__ and player.__module__ != "__main__"
    is_named = getattr(module, player.__name__, None) is player
    if file and is_importable and is_named and not is_test(file.name):
        return take_snapshot(Entry(entry.name, file, attribute=player.__name__))
    return replace(take_snapshot(entry), pickled=pickled(player, with_switch_points))


@cache
def _english() -> Dictionary:
    """Only the words that its tiles spell, so that a player's set-up is quick."""
    return Dictionary(Dictionary.load(DEFAULT_LIST).words_from(TILES["e"]))
