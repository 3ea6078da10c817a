"""What a player's process is given: its environment, and the paths that it may read.

Landlock denies every path that is not listed, so these lists must hold all that Python or another
runtime needs in order to start, and no folder in which a rival or the results are likely to lie.
"""

import glob
import importlib.util
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from scrabble_ref.bundled import PACKAGE, bundled
from scrabble_ref.core.faults import site_folders
from scrabble_ref.entries.entry import Entry

# Named one by one, because /usr/src, /opt and /etc also hold people's own files and secrets.
_SYSTEM = [
    *("/usr/share", "/usr/local/share", "/usr/lib32", "/nix/store", "/sys/devices/system/cpu"),
    *("/usr/include", "/usr/local/include"),
    *("/etc/ld.so*", "/etc/java*", "/etc/python*", "/etc/ssl/openssl.cnf", "/etc/localtime"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/crypto-policies"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/dev/zero", "/dev/random", "/dev/urandom"),
]
_INSTALLATION = ["bin", "sbin", "lib", "lib64", "libexec", "conf", "pyvenv.cfg"]
_COMPILERS = ["gcc", "g++", "cc", "c++", "clang", "rustc", "cargo", "javac", "java"]
_VERSION_MANAGER = ["shims", "versions", "version", "installs", "plugins", "pyenv.d"]
_INHERITED = ["PATH", "LD_LIBRARY_PATH", "JAVA_HOME", "PYENV_VERSION", "RUSTUP_TOOLCHAIN"]
_INHERITED += ["SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT"]  # Windows needs these
_SCRIPTS = {".sh", ".py", ".js", ".mjs", ".cjs", ".java", ".jar", ".rb", ".pl", ".lua", ".php"}
_SITE_FOLDERS = {
    **dict.fromkeys(["lib", "lib64"], "python*/*-packages"),
    "versions": "*/lib/python*/*-packages",  # pyenv's
    "installs": "python/*/lib/python*/*-packages",  # asdf's and mise's
}
"""Where packages are installed below a readable folder of each name."""


def environment(scratch: Path, cores: int = 1) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"], str(scratch)),
        # More threads than cores gain nothing, and a fork server that has any is of no use.
        **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(cores)),
        # Free-threaded Python would commit 1 GB at once, and 32 MB more for each thread.
        **dict.fromkeys(["MIMALLOC_EAGER_COMMIT", "MIMALLOC_ARENA_EAGER_COMMIT"], "0"),
        # The HOME above holds no toolchain. CARGO_HOME is left there, as the real one has secrets.
        **({"RUSTUP_HOME": str(rustup)} if (rustup := _rustup_home()) else {}),
        "RUSTUP_AUTO_INSTALL": "0",
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONUNBUFFERED": "1",
    }


def grants(entry: Entry, workspace: Path) -> tuple[list[str], list[str]]:
    """The paths that the entry may read, and the folders that it may only list."""
    readable, split = [str(workspace), *runtime_paths()], list[str]()
    if entry.command and entry.path is None:
        readable += _command_paths(entry.command)
    if entry.command and (entry.path is None or "/" not in entry.command[0]):
        readable += _program_paths(entry.command[0])
    if is_solver_withheld(entry):
        readable, split = without_the_solver(readable)
    return readable, _toolchains() + split


@cache
def libraries() -> list[str]:
    """The folders to import from: the site folders, and wherever our own dependencies are."""
    specs = map(importlib.util.find_spec, ["wordfreq", "cloudpickle", "landlockpy"])
    ours = [Path(spec.origin).parent.parent for spec in specs if spec and spec.origin]
    return [str(path) for path in dict.fromkeys([*site_folders(), *ours]) if os.path.isdir(path)]


def python_folders() -> list[str]:
    """What a Python player imports from."""
    return [*libraries(), sysconfig.get_path("stdlib"), str(PACKAGE)]


def runtime_paths() -> list[str]:
    """Python, this package, the system's libraries, and the programs on the PATH."""
    programs = [Path(folder) for folder in os.get_exec_path() if os.path.isabs(folder)]
    prefixes = [Path(p) for p in ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)]
    prefixes += [folder.parent for folder in programs if folder.name in ("bin", "shims")]
    paths = [path for pattern in _SYSTEM for path in glob.glob(pattern)]
    paths += [str(path) for prefix in prefixes for path in _installed_at(prefix)]
    paths += [*python_folders(), os.path.realpath(sys.executable)]
    paths += map(str, [bundled("players"), bundled("dictionaries")])
    paths += _compiler_paths()
    return [path for path in dict.fromkeys(paths) if os.path.exists(path)]


def _compiler_paths() -> list[str]:
    """Any entry may run any of these, as a script or a Makefile hides which it needs."""
    paths = [sysconfig.get_path("include")]
    for found in filter(None, map(shutil.which, _COMPILERS)):
        paths += _program_paths(found)
        if (folder := Path(found).resolve().parent).name == "bin":
            # conda keeps its compilers' headers and libraries in x86_64-conda-linux-gnu.
            paths += map(str, [folder.parent / "include", *folder.parent.glob("*-linux-gnu")])
    if rustup := _rustup_home():
        paths += map(str, [rustup / "settings.toml", rustup / "toolchains"])
    return paths + [str(path) for each in _toolchains() for path in _installed_at(Path(each))]


def _toolchains() -> list[str]:
    """The folders of rustup's toolchains, which it must be allowed to open.

    One may be a link to a folder such as /usr, so only what is installed there may be read.
    """
    rustup = _rustup_home()
    return [str(p) for p in _matches(rustup, "toolchains/*") if os.path.isdir(p)] if rustup else []


def _rustup_home() -> Path | None:
    home = os.path.abspath(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup"))
    return Path(home) if os.path.isdir(home) else None


def _installed_at(prefix: Path) -> list[Path]:
    # Path.is_dir would raise for a folder that this user may not enter.
    parts = _INSTALLATION + (_VERSION_MANAGER if os.path.isdir(prefix / "shims") else [])
    return [prefix / part for part in parts]


def is_readable_by_all(path: Path) -> bool:
    """Whether every player may read `path`, confined or not."""
    return any(path.resolve().is_relative_to(os.path.realpath(p)) for p in runtime_paths())


def _program_paths(program: str) -> list[str]:
    """An installed program and its libraries, wherever its link on the PATH leads."""
    found = shutil.which(program)
    if found is None:
        return []
    paths = [Path(found).resolve()]
    for file in (Path(found).absolute(), Path(found).resolve()):
        paths += _installed_at(file.parent.parent) if file.parent.name == "bin" else []
    return [str(path) for path in paths if os.path.exists(path)]


def _command_paths(command: Iterable[str]) -> list[str]:
    """What an organiser's `exec:COMMAND` names, and the scripts that those scripts name."""
    named = [path for word in command for path in _paths_in(word, [Path.cwd()]) if path.name]
    for script in named:  # scripts appended below are read in their turn
        if script.is_file() and script.stat().st_size < 2**16 and os.access(script, os.R_OK):
            text = script.read_text(encoding="utf-8", errors="ignore")
            mentioned = _paths_in(text, [Path.cwd(), script.parent])
            named += {p for p in mentioned if p.suffix in _SCRIPTS or _is_program(p)} - {*named}
    return [str(p) for p in named] + [
        path for p in named if _is_program(p) for path in _program_paths(str(p))
    ]


def _is_program(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _paths_in(text: str, bases: list[Path]) -> Iterator[Path]:
    for word in {text, *re.findall(r"[\w./+@~-]+", text)}:
        candidates = [base / word for base in bases] + [b / word.lstrip("/") for b in bases[1:]]
        yield from (Path(os.path.abspath(p)) for p in candidates if word and os.path.exists(p))


def is_solver_withheld(entry: Entry) -> bool:
    """A player that was passed as an object is the organiser's own."""
    return bool(entry.policy and entry.policy.forbid_solver) and entry.pickled is None


def without_the_solver(readable: Iterable[str]) -> tuple[list[str], list[str]]:
    """What may be read of `readable`, and the folders that may now only be listed.

    Landlock has only rules that allow, and a rule for a folder covers all that is below it. So a
    folder above the solver is granted as its other children, one by one. It may still be listed, as
    imports need that, and a file's name gives nothing away.
    """
    paths = list(dict.fromkeys(Path(os.path.realpath(path)) for path in readable))
    hidden = _solver_files(paths)
    above = {folder for path in hidden for folder in path.parents}
    granted, split = [], []
    for path in paths:  # what is appended below is visited in its turn
        if path in above:
            if str(path) not in split:
                split.append(str(path))
                # A rule for a link would grant its target, which the folder's rule did not.
                paths += [child for child in _matches(path, "*") if not os.path.islink(child)]
        elif hidden.isdisjoint([path, *path.parents]):
            granted.append(str(path))
    return granted, split


def _solver_files(readable: list[Path]) -> set[Path]:
    """In this installation, and in those of the other Pythons that a player may run."""
    copies = [
        package
        for folder in filter(os.path.isdir, readable)
        for package in _matches(folder, f"{_SITE_FOLDERS.get(folder.name, '.')}/scrabble_ref")
    ]
    found = [package / "solver" for package in [PACKAGE, *copies]]
    for players in [bundled("players"), *(package / "players" for package in copies)]:
        found += [players / "champion.py", players / "__pycache__"]
    return {Path(os.path.realpath(path)) for path in found}


def _matches(folder: Path, pattern: str) -> list[Path]:
    """Unlike `Path.glob`, this passes over every folder that it may not enter."""
    return [folder / name for name in glob.glob(pattern, root_dir=folder, include_hidden=True)]
