"""Running the `build` of a `player.toml`, which turns one snapshot into another.

A build is started, confined, timed and limited as a player's program is, by the same launchers.
When it is over and all its processes are dead, its folder is read back. Those files are the entry
from then on, so nothing that plays a game needs to know that there was a build.
"""

import os
import re
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from scrabble_ref.command_lines import split_command, through_shell
from scrabble_ref.core.faults import PlayerFailed
from scrabble_ref.entries.files import File, Files, below, placeholders, real_files
from scrabble_ref.entries.limits import Tally, read_file
from scrabble_ref.entries.loader import LoadError
from scrabble_ref.entries.refusal import Refusal
from scrabble_ref.entries.snapshot import Snapshot
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.game.events import Fault
from scrabble_ref.isolation import host
from scrabble_ref.isolation.pool import launcher_for
from scrabble_ref.isolation.process import ATTEMPTS, PlayerProcess, SetUpWatch, Timer
from scrabble_ref.isolation.workspace import CannotStart, Config

MOST_SECONDS = 120.0
"""Counted as a player's time is, so under the CPU clock a busy machine takes none of them."""
MEMORY = 2 * 2**30

Outcome = Files | Refusal
"""The entry's files after its build, or why that failed."""

_POLL = 0.02
_LONGEST_PATH = 800
_NEEDS_A_SHELL = re.compile(r"[*?&|;<>$`\n]|^\w+=")
# A compiler is several programs. If the machine kills an inner one, the outer one fails in the
# ordinary way, and its words are the only sign. These are gcc's, clang's, cargo's and make's.
_PART_WAS_KILLED = re.compile(
    r"(Killed|Terminated) signal terminated|terminated with signal (9|15)\b|command: Killed"
    r"|SIG(KILL|TERM):|\*\*\* .* (Killed|Terminated|Error 137|Error 143)$",
    re.MULTILINE,
)
_JAVA_NOTICE = re.compile(r"^Picked up JAVA_TOOL_OPTIONS: .*\n", re.MULTILINE)


class BuildFailed(LoadError):
    """The entry's own failure. Trouble that is plainly the machine's is a bare ScrabbleError."""

    def __init__(self, name: str, refusal: Refusal) -> None:
        super().__init__(f"{name}: {refusal}")
        self.name = name
        self.refusal = refusal


def build(snapshot: Snapshot, now: Timer) -> Outcome:
    """A build that is killed is run again, as a set-up is."""
    host.require_open_files()
    if warning := host.warning():
        host.say_once(warning)
    for _ in range(ATTEMPTS):
        try:
            return _attempt(snapshot, now)
        except CannotStart as error:
            return Refusal.of(f"Its build cannot run: {error.problem}")
        except PlayerFailed as failure:
            fault = failure.fault
        if fault.cause != "killed" and not _PART_WAS_KILLED.search(fault.traceback):
            return Refusal.of(f"Its build {fault.message}", fault.traceback)
    message = f"Its build was killed {ATTEMPTS} times, perhaps because it needs too much memory."
    return Refusal.of(message, fault.traceback)


def _as_program(snapshot: Snapshot) -> Snapshot:
    """The entry with its build for a command, started in the folder of its `player.toml`."""
    assert snapshot.build and snapshot.layout
    command = snapshot.build.command
    if isinstance(command, str):
        split = through_shell if _NEEDS_A_SHELL.search(command) else split_command
        command = tuple(split(command))
    # Zips often lose a script's permission to run, and a shell line may name any of them.
    files = {
        name: File(file.content, file.executable or file.content.startswith(b"#!"))
        for name, file in snapshot.files.items()
    }
    layout = snapshot.layout._replace(start=snapshot.build.folder)
    return replace(snapshot, command=command, layout=layout, files=files)


def _attempt(snapshot: Snapshot, now: Timer) -> Files:
    config = Config(words=b"", dictionary=b"", language="", memory=MEMORY, is_build=True)
    with closing(launcher_for(_as_program(snapshot), config)) as launcher:
        process, _ = launcher.launch(SetUpWatch(MOST_SECONDS, lambda: None, now))
        try:
            fault = _follow(process)
        finally:
            process.end()
        if fault is not None:
            printed = _JAVA_NOTICE.sub("", process.workspace.tidied(process.output.text()))
            raise PlayerFailed(replace(fault, traceback=printed))
        if not process.workspace.folder.exists():  # its supervisor has been ended from outside
            raise PlayerFailed(Fault("crash", "was killed by SIGKILL", cause="killed"))
        files = _files_in(process.workspace.code, snapshot.files)
    # Unpacking such files would fail later on, and be taken for the machine's trouble.
    assert snapshot.layout
    if not below(snapshot.layout.start, real_files(files)):
        raise _left_no_entry("removed the entry's own files")
    if any(len(os.fsencode(name)) > _LONGEST_PATH for name in files):
        raise _left_no_entry("left a file with too long a path")
    return files


def _left_no_entry(problem: str) -> PlayerFailed:
    return PlayerFailed(Fault("scratch", problem))


def _follow(process: PlayerProcess) -> Fault | None:
    """Wait for the build to end. Raises ScrabbleError if a full disk may have spoiled it."""
    spent = 0.0
    try:
        while spent <= MOST_SECONDS:
            message, seconds = process.listen(_POLL)
            if message is not None:
                return process.scratch_fault()
            spent += seconds
    except PlayerFailed as failure:
        return process.explained(failure.fault)
    return Fault("timeout", f"did not finish within {MOST_SECONDS:g} s")


def _files_in(root: Path, before: Files) -> Files:
    """Hidden files too, by which tools know that nothing needs to be built again.

    The referee can read far more than the build could, so no link may lead it out of `root`.
    """
    files: Files = {}
    tally, folders = Tally("The result"), []
    try:
        for parent, _, names in os.walk(root):
            folders.append(Path(parent).relative_to(root).as_posix())
            for path in (Path(parent, name) for name in names):
                if os.path.isfile(path) and path.resolve().is_relative_to(root):
                    name = path.relative_to(root).as_posix()
                    tally.add(name, path.stat().st_size)
                    file = read_file(path)
                    files[name] = before[name] if before.get(name) == file else file  # saves memory
        for name, file in placeholders(folders, files).items():
            tally.add(name, 0)
            files[name] = file
    except ScrabbleError as problem:
        raise _left_no_entry(f"left more than an entry may hold. {problem}") from None
    except (PermissionError, RecursionError):
        raise _left_no_entry("left files that cannot be read") from None
    return files
