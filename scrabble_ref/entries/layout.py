"""Finding the player in a folder or zip, however its author laid the project out.

The code's folder is the first of these that exists:

1. the folder that holds all the code, if a `player.toml` or a player lies directly in it;
2. the folder of the topmost `player.toml`;
3. the one folder, other than tests, that holds a player, or else the one with a `player.py`,
   or else the one in `src/`.

The rest of the project is kept around it, so `src/` still lies beside `data/`. No code runs here.
"""

import re
from collections import Counter, defaultdict
from itertools import product
from pathlib import PurePosixPath
from typing import NamedTuple

from scrabble_ref.entries import files as tree
from scrabble_ref.entries.entry import PREFERRED, Build, Layout
from scrabble_ref.entries.files import MANIFEST, REASON, Files, around, below, folders_of, python_in
from scrabble_ref.entries.imports import Source, is_test, scan
from scrabble_ref.entries.manifest import Manifest, read_manifest
from scrabble_ref.entries.mentions import BoundedSearch
from scrabble_ref.errors import ScrabbleError

# Somebody meant these as players, so they get a reason and are not passed over as clutter.
OTHER_PYTHON = (".ipynb", ".pyc", ".pyw", ".py.txt")
OTHER_CODE = (".js", ".mjs", ".ts", ".java", ".jar", ".c", ".cpp", ".rs", ".go", ".rb", ".exe")
NOT_PLAYABLE = {
    OTHER_PYTHON: "is not Python source. Hand in the player as a .py file.",
    (".rar", ".7z", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2"): (
        "is not a zip. Hand in a .zip, a folder or a .py file."
    ),
    OTHER_CODE: f"is not Python. Put it in a folder with a {MANIFEST} that gives its command.",
}

DOCUMENT = re.compile(r"(\.(pdf|docx?|odt|rtf|pptx?|md|html?)|(^|/)(readme|licen[cs]e)[.\w]*)$")
_TESTS = {"test", "tests"}


class Project(NamedTuple):
    files: Files
    layout: Layout
    manifest: Manifest
    build: Build | None
    outer: PurePosixPath
    """The folders around all the files, which are kept only for an empty folder beside them."""


def project_in(files: Files, label: str, folder_name: str) -> Project:
    """`label` names the entry in messages. `folder_name` may be the name of its package."""
    files = tree.put_in(folder_name, files)
    folders, files = folders_of(files), tree.real_files(files)
    home = _code_folder(files, PurePosixPath(folder_name), label)
    manifest = read_manifest(below(home, files)) if f"{home}/{MANIFEST}" in files else Manifest()
    files, chosen = _without_documents(files, home), manifest.player_file
    folder = (home / chosen).parent if chosen else home
    package = None if manifest.command else _package_of(folder, files)
    # Folders that only wrap the project are dropped, but not those that its code names.
    names = set() if manifest.command else _outer_names_used(folder, files)
    needed = [p.parent for p in (folder, *folder.parents) if p.name in names or p == package]
    top_of_files = around([home, *needed, *folders_of(files)])
    top = around([top_of_files, *_named_empty_folders(folders, files)])
    files, folder = below(top, files | tree.placeholders(folders, files)), folder.relative_to(top)
    layout = Layout(folder, start=folder, wrapping=top)
    if not manifest.command:
        code = _python_at_top(below(folder, files))
        to_run = (chosen.name,) if chosen else _files_to_run(code)
        layout = layout._replace(
            files=to_run,
            spare=tuple(n for n in to_run if PREFERRED in to_run and _is_spare(n, code[n])),
            package=package and package.relative_to(top),
            start=_start_folder(folder, files),
            warning=None if chosen else _warning(folder, files),
        )
    build = Build(manifest.build, home.relative_to(top)) if manifest.build else None
    return Project(files, layout, manifest, build, top_of_files.relative_to(top))


def holds_player(files: Files) -> bool:
    return bool(_manifests(files) or _with_players(python_in(files)))


def folder_of_all_code(files: Files) -> PurePosixPath | None:
    """A report lying beside it does not count."""
    code = [n for n in files if PurePosixPath(n).suffix.lower() == ".py"] + _manifests(files)
    return around(folders_of(code)) if code else None


def _manifests(files: Files) -> list[str]:
    return [name for name in files if name.rpartition("/")[2] == MANIFEST]


def _misnamed_manifests(files: Files) -> list[str]:
    """Windows hides a file's last extension, and ignores its capitals."""
    meant = (MANIFEST, f"{MANIFEST}.txt", f"{MANIFEST}.toml")
    return [] if _manifests(files) else [n for n in files if n.rpartition("/")[2].lower() in meant]


def _python_at_top(files: Files) -> dict[str, bytes]:
    return {name: content for name, content in python_in(files).items() if "/" not in name}


def _sources(code: dict[str, bytes]) -> dict[str, Source]:
    """Of the files that may run. Tests define players and import the code in ways of their own."""
    return {name: scan(code[name]) for name in sorted(code) if not is_test(name)}


def _with_players(code: dict[str, bytes], *, bases: bool = True) -> list[str]:
    """The files that seem to define a player, or that cannot be parsed and may.

    `bases` counts those too whose players other files build on.
    """
    sources, built_on = _sources(code), defaultdict(list)
    for file, source in sources.items():
        for name, uses in source.definitions:
            for used in uses:
                built_on[used].append((file, name))
    found, known = defaultdict[str, set[str]](set), ["PlayScrabble", "player"]
    for used in known:  # it grows, so a subclass of a subclass is found too
        for file, name in built_on.pop(used, []):
            found[file].add(name)
            known.append(name)
    uses_in = {f: {used for _, uses in sources[f].definitions for used in uses} for f in found}
    users = Counter(used for uses in uses_in.values() for used in uses)

    def is_base(file: str) -> bool:
        return any(users[name] > (name in uses_in[file]) for name in found[file] - {"player"})

    kept = [file for file in found if bases or not is_base(file)] or list(found)
    return sorted(kept + [n for n, s in sources.items() if not s.is_parsed and _names_us(code[n])])


def _names_us(content: bytes) -> bool:
    return b"scrabble_ref" in content.replace(b"\0", b"")  # UTF-16 has null bytes in between


def _players_outside_tests(files: Files) -> list[str]:
    code = {n: c for n, c in python_in(files).items() if _TESTS.isdisjoint(n.lower().split("/"))}
    return _with_players(code, bases=False)


def _files_to_run(code: dict[str, bytes]) -> tuple[str, ...]:
    """Those with a player, so that an entry's scripts and tests never run.

    Failing that, a broken file is run for its error, and an only file as it would be on its own.
    """
    broken = [name for name, source in _sources(code).items() if not source.is_parsed]
    only = [name for name in code if len(code) == 1 and _names_us(code[name])]
    return tuple(_with_players(code) or broken[:1] or only)


def _is_spare(name: str, content: bytes) -> bool:
    """A file that is left over beside player.py need not work. One that builds on it must."""
    lines = [line.strip() for line in content.splitlines() if b"player" in line]
    parts = [content] if scan(content).is_parsed else lines
    modules = [found.module or found.member for part in parts for found in scan(part).imports]
    return name != PREFERRED and not any("player" in module.split(".") for module in modules)


def _code_folder(files: Files, own: PurePosixPath, label: str) -> PurePosixPath:
    """Where no player is found, the loader is left to say so."""
    whole = folder_of_all_code(files) or own
    inside = below(whole, files)
    if MANIFEST in inside or _with_players(_python_at_top(inside)):
        return whole
    if manifests := _manifests(inside):
        depth = min(name.count("/") for name in manifests)
        found = [name for name in manifests if name.count("/") == depth]
    else:
        found = _players_outside_tests(inside)
        found = [n for n in found if PurePosixPath(n).name == PREFERRED] or found
        found = [n for n in found if n.startswith("src/")] or found
    if len(folders_of(found)) > 1:
        refuse_misnamed_manifest(below(own, files))
        raise ScrabbleError(
            f"{label} has several players: {', '.join(sorted(found))}. Keep one, or choose one in "
            f"a {MANIFEST} at the top" + ("." if manifests else f': player = "{min(found)}"')
        )
    if not found:
        _refuse_other_kinds(inside)
    return whole / around(folders_of(found))


def _refuse_other_kinds(files: Files) -> None:
    has_python = bool(python_in(files))
    if not has_python:
        if REASON in files and (reason := files[REASON].content[:1000].strip()):
            raise ScrabbleError(reason.decode(errors="replace"))
        refuse_misnamed_manifest(files)
    for kind, name in product([OTHER_PYTHON] if has_python else NOT_PLAYABLE, sorted(files)):
        if name.lower().endswith(kind):
            raise ScrabbleError(f"{name} {NOT_PLAYABLE[kind]}")


def refuse_misnamed_manifest(files: Files) -> None:
    if misnamed := _misnamed_manifests(files):
        raise ScrabbleError(
            f"There is no {MANIFEST} at the top of the entry. "
            f"Rename {misnamed[0]} to {MANIFEST}, and keep just one."
        )


def _without_documents(files: Files, folder: PurePosixPath) -> Files:
    """Reports outside the code's folder are left out, so that editing one changes no entry.

    One that the code names is data.
    """
    code = BoundedSearch(b"".join(python_in(below(folder, files)).values()))
    return {
        name: file
        for name, file in files.items()
        if name.startswith(f"{folder}/")
        or not DOCUMENT.search(name.lower())
        or code.finds(PurePosixPath(name).name, after=b"[\"']")
    }


def _named_empty_folders(folders: set[PurePosixPath], files: Files) -> set[PurePosixPath]:
    """Those of the folders that are empty and that the code spells, as in `"../logs/run.log"`."""
    if not (empty := folders_of(tree.placeholders(folders, files))):
        return set()
    code = b"".join(python_in(files).values())
    spelt = set(re.findall(rb"""(?<=["'/\\])[^"'/\\\n]+(?=["'/\\])""", code))
    filled = {parent for name in files for parent in PurePosixPath(name).parents}
    return {
        folder
        for folder in empty
        for step in (folder, *folder.parents)
        if step not in filled and step.name.encode(errors="replace") in spelt
    }


def _outer_names_used(folder: PurePosixPath, files: Files) -> set[str]:
    """The folders around the code that it names, as in `import src.bot` or `"src/words.txt"`."""
    names = set(folder.parts) - _modules_in(folder, files)
    wanted = [name.encode(errors="replace") for name in names]
    code = {n: c for n, c in python_in(below(folder, files)).items() if any(w in c for w in wanted)}
    sources = _sources(code).values()
    paths = {
        text.removeprefix("./") for source in sources for text in source.strings if "/" in text
    }
    ends = (name[cut.end() :] for name in files if paths for cut in re.finditer("/", name))
    opened = {path.partition("/")[0] for path in paths.intersection(ends)}
    return names & (opened | {i.top for source in sources for i in source.imports if not i.level})


def _modules_in(folder: PurePosixPath, files: Files) -> set[str]:
    return {name.partition("/")[0].removesuffix(".py") for name in below(folder, files)}


def _package_of(folder: PurePosixPath, files: Files) -> PurePosixPath | None:
    """The outermost package around the code, if the code only works as a part of it.

    An `__init__.py` alone does not show that: editors add them, and a script never runs one.
    """
    package, neighbours = None, _modules_in(folder, files)
    for path in (folder, *folder.parents):
        if f"{path}/__init__.py" not in files or not path.name.isidentifier():
            break
        package = path
    sources = _sources(_python_at_top(below(folder, files))).values()
    is_needed = package and any(_needs_package(s, package.name, neighbours) for s in sources)
    return package if is_needed else None


def _needs_package(source: Source, package: str, neighbours: set[str]) -> bool:
    """Whether it reaches for more of its package than the modules beside it."""
    return source.names_its_package or any(
        found.level > 1
        or (not found.module and found.member not in neighbours)
        # In `bot/bot.py`, a plain `import bot` may mean either, and the file is nearer.
        or (not found.level and found.module == package and package not in neighbours)
        or (not found.level and found.module.startswith(f"{package}."))
        for found in source.imports
    )


def _start_folder(folder: PurePosixPath, files: Files) -> PurePosixPath:
    """Some editors run a file from its own folder, and some from the top of the project.

    The paths that the code spells out show which its author is used to. Files are a surer sign
    than empty folders.
    """
    code = b"".join(python_in(below(folder, files)).values())
    spelt = set(re.findall(rb"""["'](?:\./)?([^"'/\\\n]+)(?=["'/\\])""", code))
    for known, start in product((tree.real_files(files), files), (folder, *folder.parents)):
        names = {name.partition("/")[0] for name in below(start, known)} | {".."}
        if any(name.encode(errors="replace") in spelt for name in names):
            return start
    return folder


def _warning(folder: PurePosixPath, files: Files) -> str | None:
    """Say if a manifest is not read, and which player is taken if that leaves others out."""
    misnamed = sorted(_misnamed_manifests(files))
    warnings = [f"{name} is not read. Rename it to {MANIFEST}." for name in misnamed]
    found = _players_outside_tests(files)
    taken = [name for name in found if PurePosixPath(name).parent == folder]
    taken = [name for name in taken if name == str(folder / PREFERRED)] or taken
    if len(taken) == 1 and taken != found:  # the loader refuses several in one folder
        warnings.append(
            f"several files seem to hold a player: {', '.join(found)}. Of those that do, "
            f'{taken[0]} plays. To settle it, write player = "FILE" in a {MANIFEST}.'
        )
    return " Also, ".join(warnings) or None
