"""Running the command as a user does."""

import contextlib
import locale
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from unittest import mock

from scrabble_ref import cli
from scrabble_ref.isolation import host
from tests.platforms import IS_UNCONFINED

ROOT = Path(__file__).parent.parent
BAD_PLAYERS = ROOT / "tests" / "bad_players"
COMMAND = [sys.executable, "-m", "scrabble_ref"]


def trusting(arguments):
    """The arguments as they must be given on this machine, where a folder may need a flag."""
    is_refused = IS_UNCONFINED and arguments and arguments[0] in ("grade", "tournament")
    return [*map(str, arguments), *(["--unconfined"] if is_refused else [])]


def run(*arguments, status=0, process=False, trust=True, **options):
    """Run the command, check its exit status unless that is None, and return what it printed.

    It runs in this process, which saves a third of a second. Ask for a `process` if the test is
    about the process itself, or if a player in a thread never stops. `options` are those of
    `subprocess.run`, and any but `cwd` and `encoding` get a process too.
    """
    arguments = trusting(arguments) if trust else [*map(str, arguments)]
    if process or options.keys() - {"cwd", "encoding"} or _start_up_settings() != _AT_START_UP:
        done = subprocess.run(
            [*COMMAND, *arguments], capture_output=True, text=True, timeout=100, **options
        )
    else:
        done = call(cli.main, ["scrabble-ref", *arguments], **options)
    assert status in (None, done.returncode), done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def call(main, argv, cwd=None, encoding=None):
    """Call a program's `main` as if it had a process to itself, and undo what it does to ours."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.chdir(cwd or os.getcwd()))
        stack.enter_context(_own_imports())
        stack.enter_context(mock.patch.dict(os.environ))
        stack.enter_context(mock.patch.object(sys, "argv", argv))
        stack.enter_context(mock.patch.object(threading, "excepthook", threading.__excepthook__))
        host.say_once.cache_clear()
        stack.callback(host.say_once.cache_clear)
        stdout = stack.enter_context(_captured("stdout", 1, encoding))
        stderr = stack.enter_context(_captured("stderr", 2, encoding))
        try:
            main()
            status = 0
        except SystemExit as end:
            status = end.code or 0
        return subprocess.CompletedProcess(argv, status, stdout(), stderr())


def _start_up_settings():
    """The variables that Python reads only once, so that a change needs a new process."""
    prefixes = ("PYTHON", "LANG", "LC_", "TMP", "TEMP")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


_AT_START_UP = _start_up_settings()


@contextlib.contextmanager
def _own_imports():
    """Libraries stay imported, which is the saving. Modules from any new folder do not."""
    path, modules = list(sys.path), set(sys.modules)
    try:
        yield
    finally:
        sys.path[:] = path
        for name in [n for n in sys.modules.keys() - modules if _is_outside(sys.modules[n], path)]:
            del sys.modules[name]


def _is_outside(module, folders):
    attributes = getattr(module, "__dict__", {})
    file = attributes.get("__file__") or next(iter(attributes.get("__path__", ())), None)
    return file and not any(Path(file).is_relative_to(folder) for folder in folders if folder)


@contextlib.contextmanager
def _captured(name, descriptor, encoding):
    """Yields a function that reads what was written, also by child processes."""
    usual = locale.getpreferredencoding(False)
    with (
        tempfile.TemporaryFile(buffering=0) as file,
        open(os.dup(descriptor), "wb") as saved,
        open(file.fileno(), "w", buffering=1, encoding=usual, closefd=False) as stream,
        mock.patch.object(sys, name, stream),
    ):

        def read():
            stream.flush()
            file.seek(0)
            return file.read().decode(encoding or usual).replace("\r\n", "\n")

        os.dup2(file.fileno(), descriptor)
        try:
            yield read
        finally:
            os.dup2(saved.fileno(), descriptor)
