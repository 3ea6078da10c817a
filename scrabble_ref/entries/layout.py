"""Finding the player in a folder or zip, however its author laid the project out.

The code's folder is the first of these that exists:

1. the folder that holds all the code, if a `player.toml` or a player lies directly in it;
2. the folder of the topmost `player.toml`;
3. the one folder, other than tests, that holds a player, or else the one with a `player.py`,
   or else the one in `src/`.

The rest of the project is kept around it, so `src/` still lies beside `data/`. No code runs here.
"""

import ast
import io
import os
import re
import unicodedata
from contextlib import suppress
from itertools import product
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from scrabble_ref.entries import sources
from scrabble_ref.entries.entry import Layout
from scrabble_ref.entries.files import (
    MANIFEST,
    REASON,
    Files,
    below,
    check_total,
    folders_of,
    placeholders,
    real_files,
    unzip,
    wrapping_folder,
)
from scrabble_ref.entries.manifest import Manifest, read_manifest
from scrabble_ref.errors import ScrabbleError

# Somebody meant these as players, so they get a reason and are not passed over as clutter.
ARCHIVES = (".rar", ".7z", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
OTHER_CODE = (".js", ".mjs", ".ts", ".java", ".jar", ".c", ".cpp", ".rs", ".go", ".rb", ".exe")
OTHER_PYTHON = (".ipynb", ".pyc", ".pyw", ".py.txt")

_DOCUMENT = re.compile(r"(\.(pdf|docx?|odt|rtf|pptx?|md|html?)|(^|/)(readme|licen[cs]e)[.\w]*)$")
_TESTS = {"test", "tests"}
_MOST_NESTED_ZIPS = 2
_TOP = PurePosixPath()


class Project(NamedTuple):
    files: Files
    layout: Layout
    manifest: Manifest
    outer: PurePosixPath
    """The folders around all the files, which are kept only for an empty folder beside them."""


def project_in(files: Files, label: str, folder_name: str) -> Project:
    """`label` names the entry in messages. `folder_name` may be the name of its package."""
    files = _with_accents_mended(_with_zip_opened(files, label))
    files = {f"{folder_name}/{name}": file for name, file in files.items()}
    folders, files = folders_of(files), real_files(files)
    folder, manifest = _code_folder(files, PurePosixPath(folder_name), label), Manifest()
    if f"{folder}/{MANIFEST}" in files:
        manifest = read_manifest(below(folder, files))
    files = _without_documents(files, folder)
    top, chosen = folder, manifest.player_file
    folder = (folder / chosen).parent if chosen else folder
    trees = [] if manifest.command else _trees(_python_at_top(below(folder, files)))
    package = _package_of(folder, files, trees)
    # Folders that only wrap the project are dropped, but not those that it imports by name.
    names = set() if manifest.command else _outer_names_imported(folder, files)
    needed = [p.parent for p in (folder, *folder.parents) if p.name in names or p == package]
    top = min([top, *needed], key=lambda path: len(path.parts))
    while not all(_is_in(top, name) for name in files):
        top = top.parent
    top_of_files, used = top, [f"{path}/" for path in named_folders(folders, files)]
    while not all(_is_in(top, name) for name in used):
        top = top.parent
    files, folder = below(top, files | placeholders(folders, files)), folder.relative_to(top)
    layout = Layout(
        folder=folder,
        file=chosen.name if chosen else None,
        package=package and package.relative_to(top),
        start=folder if manifest.command else _start_folder(folder, files),
        wrapping=top,
        warning=None if manifest.command or chosen else _warning(folder, files),
    )
    return Project(files, layout, manifest, top_of_files.relative_to(top))


def holds_player(files: Files) -> bool:
    return bool(_manifests(files) or sources.find_players(_python(files)).files)


def named_folders(folders: set[PurePosixPath], files: Files) -> set[PurePosixPath]:
    """Those of the folders that are empty and that the code spells, as in `"../logs/run.log"`."""
    if not (empty := folders_of(placeholders(folders, files))):
        return set()
    code = b"".join(_python(files).values())
    spelt = set(re.findall(rb"""(?<=["'/\\])[^"'/\\\n]+(?=["'/\\])""", code))
    filled = {parent for name in files for parent in PurePosixPath(name).parents}
    return {
        folder
        for folder in empty
        for step in (folder, *folder.parents)
        if step not in filled and step.name.encode(errors="replace") in spelt
    }


def why_not_playable(name: str) -> str | None:
    """For a file that was meant as a player, what to hand in instead."""
    if name.lower().endswith(ARCHIVES):
        return f"{name} is not a zip. Hand in a .zip, a folder or a .py file."
    if name.lower().endswith(OTHER_PYTHON):
        return f"{name} is not Python source. Hand in the player as a .py file."
    if name.lower().endswith(OTHER_CODE):
        return f"{name} is not Python. Put it in a folder with a {MANIFEST} that gives its command."
    return None


def _is_in(folder: PurePosixPath, name: str) -> bool:
    return folder == _TOP or name.startswith(f"{folder}/")


def _python(files: Files) -> dict[str, bytes]:
    return {name: file.content for name, file in files.items() if name.lower().endswith(".py")}


def _python_at_top(files: Files) -> dict[str, bytes]:
    return {name: source for name, source in _python(files).items() if "/" not in name}


def _trees(code: dict[str, bytes]) -> list[ast.Module]:
    """Of the files that may run: tests and the like import the code in ways of their own."""
    trees = []
    for name, source in code.items():
        with suppress(ScrabbleError):  # the loader will say what is wrong
            trees += [sources.parse(Path(name), source)] if sources.may_hold_a_player(name) else []
    return trees


def _with_zip_opened(files: Files, label: str) -> Files:
    """Where no player lies outside it, a zip is the hand-in, and what is beside it is kept."""
    for _ in range(_MOST_NESTED_ZIPS):
        zips = sorted(name for name in files if name.lower().endswith(".zip"))
        if not zips or holds_player(files):
            break
        if len(zips) > 1:
            if _python(files):
                break
            raise ScrabbleError(f"{label} holds several zips: {', '.join(zips)}. Keep just one.")
        path = PurePosixPath(zips[0])
        inner = unzip(io.BytesIO(files[zips[0]].content), path.name)
        inner = {str(path.with_suffix("") / name): file for name, file in inner.items()}
        # The zip may lie beside what is left of an earlier unzipping.
        stale = (f"{path}/", f"{path.with_suffix('')}/")
        files = {n: f for n, f in files.items() if not f"{n}/".startswith(stale)} | inner
        check_total(label, files)
    return files


def _without_documents(files: Files, folder: PurePosixPath) -> Files:
    """Reports outside the code's folder are left out, so that editing one changes no entry.

    One that the code names is data.
    """
    code = b"".join(_python(below(folder, files)).values())
    return {
        name: file
        for name, file in files.items()
        if _is_in(folder, name)
        or not _DOCUMENT.search(name.lower())
        or re.search(rb"%b[\"']" % re.escape(os.fsencode(PurePosixPath(name).name)), code)
    }


def _with_accents_mended(files: Files) -> Files:
    """Spell each file's name as its author types it.

    A Mac zips names as UTF-8 without saying so, so they are read as code page 437. It also stores
    é as e and an accent, and only a Mac takes the two spellings for one name.
    """
    mended = {}
    for part in {part for name in files if not name.isascii() for part in name.split("/")}:
        spellings = [part]
        with suppress(UnicodeError):
            spellings.append(part.encode("cp437").decode())
        spellings.append(unicodedata.normalize("NFC", spellings[-1]))
        code = [f.content for n, f in files.items() if n.lower().endswith((".py", ".toml"))]
        used = [s for s in spellings if any(s.encode(errors="replace") in text for text in code)]
        mended[part] = (used or spellings)[-1]
    renamed = {"/".join(mended.get(p, p) for p in n.split("/")): f for n, f in files.items()}
    return renamed if len(renamed) == len(files) else files


def _manifests(files: Files) -> list[str]:
    return [name for name in files if name.rpartition("/")[2] == MANIFEST]


def _is_meant_as_manifest(name: str) -> bool:
    """Windows hides a file's last extension, and ignores its capitals."""
    return name.rpartition("/")[2].lower() in (MANIFEST, f"{MANIFEST}.txt", f"{MANIFEST}.toml")


def _code_folder(files: Files, own: PurePosixPath, label: str) -> PurePosixPath:
    """Where no player is found, the loader is left to say so."""
    whole = wrapping_folder(files) or own
    inside = below(whole, files)
    if MANIFEST in inside or sources.find_players(_python_at_top(inside)).files:
        return whole
    if manifests := _manifests(inside):
        depth = min(name.count("/") for name in manifests)
        found = [name for name in manifests if name.count("/") == depth]
    else:
        found = _files_with_players(inside)
        found = [n for n in found if PurePosixPath(n).name == sources.PREFERRED] or found
        found = [n for n in found if n.startswith("src/")] or found
    folders = {PurePosixPath(name).parent for name in found}
    if len(folders) > 1:
        raise ScrabbleError(
            f"{label} has several players: {', '.join(sorted(found))}. Keep one, or choose one in "
            f"a {MANIFEST} at the top" + ("." if manifests else f': player = "{min(found)}"')
        )
    if not folders:
        _refuse_other_kinds(inside)
    return whole / next(iter(folders), _TOP)


def _files_with_players(files: Files) -> list[str]:
    """Tests may define players of their own, which do not count."""
    code = {n: s for n, s in _python(files).items() if _TESTS.isdisjoint(n.lower().split("/"))}
    return sources.find_players(code).without_bases


def _refuse_other_kinds(files: Files) -> None:
    has_python = bool(_python(files))
    if not has_python and REASON in files and (reason := files[REASON].content[:1000].strip()):
        raise ScrabbleError(reason.decode(errors="replace"))
    for name in () if has_python else files:
        if _is_meant_as_manifest(name):
            raise ScrabbleError(
                f"There is no {MANIFEST} at the top of the entry. "
                f"Rename {name} to {MANIFEST}, and keep just one."
            )
    for kind in [OTHER_PYTHON] if has_python else [OTHER_PYTHON, ARCHIVES, OTHER_CODE]:
        for name in sorted(files):
            if name.lower().endswith(kind):
                raise ScrabbleError(str(why_not_playable(name)))


def _outer_names_imported(folder: PurePosixPath, files: Files) -> set[str]:
    """The folders around the code that it imports by name, as in `from src import helper`."""
    names = set(folder.parts) - _modules_in(folder, files)
    wanted = [name.encode(errors="replace") for name in names]
    code = {n: s for n, s in _python(below(folder, files)).items() if any(w in s for w in wanted)}
    return names & {m.partition(".")[0] for tree in _trees(code) for m in sources.imports(tree)}


def _modules_in(folder: PurePosixPath, files: Files) -> set[str]:
    return {name.partition("/")[0].removesuffix(".py") for name in below(folder, files)}


def _package_of(
    folder: PurePosixPath, files: Files, trees: list[ast.Module]
) -> PurePosixPath | None:
    """The outermost package around the code, if the code only works as a part of it.

    An `__init__.py` alone does not show that: editors add them, and a script never runs one.
    """
    packages = []
    for path in (folder, *folder.parents):
        if f"{path}/__init__.py" not in files or not path.name.isidentifier():
            break
        packages.append(path)
    modules = _modules_in(folder, files)
    if packages and any(sources.needs_package(t, packages[-1].name, modules) for t in trees):
        return packages[-1]
    return None


def _start_folder(folder: PurePosixPath, files: Files) -> PurePosixPath:
    """Some editors run a file from its own folder, and some from the top of the project.

    The paths that the code spells out show which its author is used to. Files are a surer sign
    than empty folders.
    """
    code = b"".join(_python(below(folder, files)).values())
    spelt = set(re.findall(rb"""["'](?:\./)?([^"'/\\\n]+)(?=["'/\\])""", code))
    for known, start in product((real_files(files), files), (folder, *folder.parents)):
        names = {name.partition("/")[0] for name in below(start, known)} | {".."}
        if any(name.encode(errors="replace") in spelt for name in names):
            return start
    return folder


def _warning(folder: PurePosixPath, files: Files) -> str | None:
    """Say if a manifest is not read, and which player is taken if that leaves others out."""
    misnamed = [] if _manifests(files) else sorted(filter(_is_meant_as_manifest, files))
    unread = [f"{name} is not read. Rename it to {MANIFEST}." for name in misnamed]
    return " Also, ".join([*unread, *filter(None, [_choice(folder, files)])]) or None


def _choice(folder: PurePosixPath, files: Files) -> str | None:
    found = _files_with_players(files)
    taken = [name for name in found if PurePosixPath(name).parent == folder]
    if (preferred := str(folder / sources.PREFERRED)) in taken:
        taken = [preferred]
    if len(taken) != 1 or taken == found:  # the loader refuses several in one folder
        return None
    return (
        f"several files seem to hold a player: {', '.join(found)}. Of those that do, "
        f'{taken[0]} plays. To settle it, write player = "FILE" in a {MANIFEST}.'
    )
