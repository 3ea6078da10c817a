"""From one hand-in to the files of its entry, or to the reason why it has nothing to play."""

import io
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from scrabble_ref.collect import names
from scrabble_ref.collect.export import UnreadableExport
from scrabble_ref.collect.sites import HandIn, Site
from scrabble_ref.entries.files import (
    EMPTY,
    MANIFEST,
    REASON,
    File,
    Files,
    below,
    check_size,
    check_total,
    folders_of,
    is_clutter,
    is_placeholder,
    placeholders,
    portable,
    real_files,
    unzip,
)
from scrabble_ref.entries.layout import holds_player, named_folders
from scrabble_ref.errors import ScrabbleError

_MOST_NESTED_ZIPS = 3
_MOST_ZIPS = 20


class Contents(NamedTuple):
    files: Files
    reason: str | None = None
    closed_zips: bool = False
    """Whether a zip with a second player in it, or a damaged one, was left as it is."""


def contents_of(hand_in: HandIn, site: Site, *, real_names: bool) -> Contents:
    try:
        size = sum(member.size for member in hand_in.files.values())
        check_size("The hand-in", sum(not is_placeholder(path) for path in hand_in.files), size)
        files = {path: member.read() for path, member in hand_in.files.items()}
        check_total("The hand-in", files)
        files = _portable(_unnumbered(files) if site.numbers_files else files)
        files, closed_zips = _with_zips_opened(_unwrapped(files))
        folders, files = folders_of(files), real_files(files)
        _refuse_clashes(files)
        files |= placeholders(folders, files)
    except UnreadableExport:
        raise
    except ScrabbleError as problem:
        reason = str(problem)
        if not real_names and names.holds_name(reason, hand_in.name, hand_in.id, shortest=3):
            reason = "The hand-in cannot be unpacked. Zip the entry's own files again."
        return _set_aside({}, reason)
    if not real_names:
        files = names.without_name(files, hand_in.name, hand_in.id)
    if _has_code(files):
        return Contents(files, None, closed_zips)
    return _set_aside(real_files(files), _why(real_files(files)))


def _set_aside(files: Files, reason: str) -> Contents:
    kept = {p: f for p, f in files.items() if p.partition("/")[0].lower() != REASON.lower()}
    return Contents(kept | {REASON: File(f"{reason}\n".encode(errors="replace"))}, reason)


def _why(files: Files) -> str:
    kinds = sorted({PurePosixPath(path).suffix.lower() for path in files} - {""})
    if not files:
        return "No file was handed in, at most text or a link. Hand in the player as a .py file."
    if ".ipynb" in kinds:
        return "A notebook is not Python source. Hand in the player as a .py file."
    only = f", only {', '.join(kinds[:5])} files" if kinds else ""
    return (
        f"The hand-in has no .py file{only}. Hand in the player as a .py file or in a .zip. "
        f"Another language needs a {MANIFEST} that gives its command."
    )


def _has_code(files: Files) -> bool:
    return any(PurePosixPath(p).name == MANIFEST or p.lower().endswith(".py") for p in files)


def _unnumbered(files: Files) -> Files:
    """`player-2.py` as `player.py` again. Of two versions of the code, the later stays."""
    plain = {path: re.sub(r"(?<=.)-\d{1,3}(?=(\.\w+)?$)", "", path) for path in files}
    mentioned = names.mentions(files) if set(plain.values()) != set(files) else ""
    renamed = {}
    for path, file in files.items():
        is_code = path.lower().endswith((".py", ".toml", ".zip"))
        in_series = not is_code and list(plain.values()).count(plain[path]) > 1
        renamed[path if in_series or names.is_mentioned(path, mentioned) else plain[path]] = file
    return renamed


def _portable(files: Files) -> Files:
    """Taking off a site's prefix can leave a name such as `..`, which is clutter like any `.x`."""
    return {
        "/".join(map(portable, path.split("/"))): file
        for path, file in files.items()
        if all(part == EMPTY or (part and not is_clutter(part)) for part in path.split("/"))
    }


def _unwrapped(files: Files) -> Files:
    """Without the folders that hold everything. A package is more than a wrapping."""
    while len(tops := {path.partition("/")[0] for path in real_files(files)}) == 1:
        [top] = tops
        if top in files or f"{top}/__init__.py" in files or _is_imported(top, files):
            break
        used = named_folders(folders_of(files), real_files(files))
        if any(folder.parts[0] != top for folder in used):
            break  # the code needs an empty folder that lies beside this one
        files = below(PurePosixPath(top), files)
    return files


def _is_imported(folder: str, files: Files) -> bool:
    """Whether the code in `folder` uses its name, as in `from src.search import best`."""
    if f"{folder}/{folder}.py" in files or any(p.startswith(f"{folder}/{folder}/") for p in files):
        return False  # the import means that inner one
    name = re.escape(folder.encode(errors="replace"))
    pattern = re.compile(rb"^[ \t]*(from|import) +%b[.\s]" % name, re.MULTILINE)
    return any(p.lower().endswith(".py") and pattern.search(f.content) for p, f in files.items())


def _with_zips_opened(files: Files) -> tuple[Files, bool]:
    """A zip stays closed if the code names it, or if it would bring a second player."""
    files, closed, problems = dict(files), set[str](), []
    for _ in range(_MOST_NESTED_ZIPS):
        zips = [p for p in reversed(files) if p.lower().endswith(".zip") and p not in closed]
        mentioned = names.mentions(files) if zips else ""
        for path in zips[:_MOST_ZIPS]:
            if names.is_mentioned(PurePosixPath(path).name, mentioned):
                continue
            if "/" in path and holds_player(files):
                continue  # part of a project, and not its wrapping
            try:
                inner = _portable(unzip(io.BytesIO(files[path].content), "The zip"))
            except ScrabbleError as problem:
                problems.append(problem)
                closed.add(path)
                continue
            if holds_player(inner) and holds_player(files):
                closed.add(path)
                continue
            del files[path]
            files = (_unwrapped(inner) if holds_player(inner) else inner) | files
            check_total("The hand-in", files)
    if problems and not holds_player(files):
        raise problems[0]
    return _unwrapped(files), bool(closed)


def _refuse_clashes(files: Files) -> None:
    paths = {PurePosixPath(path) for path in files}
    if any(not paths.isdisjoint(path.parents) for path in paths):
        raise ScrabbleError("The hand-in has a file and a folder of one name. Rename one of them.")
