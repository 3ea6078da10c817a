"""The seccomp filter. Every file, process and socket here is the test's own."""

import errno
import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from scrabble_ref.isolation import host
from scrabble_ref.isolation.linux import seccomp
from tests.classroom import QUICK, hand_in
from tests.isolation.kit import isolated, linux_only, printed, write_player
from tests.toys import won_cleanly

pytestmark = [
    linux_only,
    pytest.mark.skipif(
        host.landlock_support().version < 3 or not host.landlock_support().listens,
        reason="needs a Landlock that can imitate older ones, and a seccomp listener",
    ),
]


@pytest.fixture
def machine(request, monkeypatch):
    """Imitates the machine that the test's parameter describes."""
    for description, version in (("no Landlock", 0), ("first Landlock", 1)):
        if description in request.param:
            monkeypatch.setattr("landlockpy.abi_version", lambda version=version: version)
    install = seccomp.install

    def refuse_a_listener(program, listen):
        if listen:
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        return install(program, listen)

    if "no listener" in request.param:
        monkeypatch.setattr(seccomp, "install", refuse_a_listener)
    host.landlock_support.cache_clear()
    yield request.param
    host.landlock_support.cache_clear()


def on(*machines):
    return pytest.mark.parametrize("machine", machines, indirect=True)


HELPERS = """
import array, asyncio, ctypes, fcntl, resource, shutil
from scrabble_ref.isolation.linux import syscalls

def call(name, *arguments):
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    number = ctypes.c_long(syscalls.NUMBERS.get(name, name))
    if ctypes.CDLL(None, use_errno=True).syscall(number, *words) < 0:
        raise OSError(ctypes.get_errno(), name)
"""


def play_once(folder, code):
    """Run `code` in the first round of a game, and return what it printed."""
    set_up = f"{HELPERS}\nCODE = [{code!r}]"
    with isolated() as referee:
        result = referee.play(
            [write_player(folder, "if CODE: exec(CODE.pop(), globals())", set_up)]
        )
    assert (result.winner, result.faults) == ("ada", {})
    return printed(result)


def not_refused(folder, attempts, first=""):
    loop = (
        f"for attempt in {attempts!r}:\n try: exec(attempt); print(attempt)\n except OSError: ..."
    )
    return play_once(folder, f"{first}\n{loop}").splitlines()


@on("this one", "first Landlock", "no Landlock", "no listener")
def test_a_player_changes_nothing_about_a_file_outside_its_folder(machine, tmp_path, monkeypatch):
    # In a folder that every player may read, so that it can get a real descriptor.
    library = hand_in(tmp_path / "tools", {"lib/results.db": "standings"}) / "lib"
    monkeypatch.setenv("PATH", str(tmp_path / "tools" / "bin"), prepend=":")
    results = library / "results.db"
    first = f"""
path = {str(results)!r}
os.symlink(path, "link"); os.symlink(os.path.dirname(path), "folder")
reading, naming = os.open(path, os.O_RDONLY), os.open(path, os.O_PATH)
"""
    files = ["path", "'link'", "'folder/results.db'", "'folder'", "os.path.relpath(path)"]
    files += ["reading", "f'/proc/self/fd/{naming}'"]
    changes = ["os.chmod(%s, 0o500)", "os.chown(%s, -1, os.getgid())", "os.utime(%s, (1, 1))"]
    changes += ["os.utime(%s)", "os.setxattr(%s, 'user.note', b'x')"]
    attempts = [change % file for change in changes for file in files]
    attempts += [
        "os.chmod('results.db', 0o500, dir_fd=os.open('folder', os.O_PATH))",
        "os.utime('link', (1, 1), follow_symlinks=False)",
        "os.chown('link', -1, os.getgid(), follow_symlinks=False)",
        "call('fchownat', naming, b'', -1, os.getgid(), 0x1000)",
        "call('utimensat', naming, b'', None, 0x1000)",
        "call(452, naming, b'', 0o500, 0x1000)",  # fchmodat2
        "for old in {'utime', 'utimes'} & {*syscalls.NUMBERS}: call(old, path.encode(), None)",
        "flags = array.array('l', [0]); fcntl.ioctl(reading, 0x80086601, flags);"
        "flags[0] |= 0x40; fcntl.ioctl(reading, 0x40086602, flags)",  # chattr +d
    ]

    def status():
        """Any change to a file moves its ctime."""
        return [(s.st_mode, s.st_mtime_ns, s.st_ctime_ns) for s in map(os.stat, (results, library))]

    before = status()
    not_refused(tmp_path, attempts, first)
    assert status() == before


HOUSEKEEPING = """
def facts(path): return oct(os.stat(path).st_mode)[-3:], os.stat(path).st_mtime_ns
os.mkdir("a"); Path("a/file").write_text("text"); os.symlink("file", "a/link")
os.chmod("a/link", 0o750); os.utime("a/file", ns=(1, 2_000_000_000))
os.utime("a/link", (7, 7), follow_symlinks=False)
assert os.lstat("a/link").st_mtime == 7
shutil.copy("a/file", "copy"); shutil.copy2("a/file", "copy2"); shutil.copytree("a", "b", True)
subprocess.run("cp -p a/file cp; mkdir t; tar cf - a | tar xpf - -C t", shell=True, check=True)
assert facts("copy")[0] == "750"
assert {*map(facts, ["copy2", "b/file", "cp", "t/a/file"])} == {("750", 2_000_000_000)}
with open("copy") as file:
    os.fchmod(file.fileno(), 0o640); os.fchown(file.fileno(), -1, os.getgid())
    os.utime(file.fileno(), ns=(0, 5_000))
assert facts("copy") == ("640", 5_000)
try: os.chmod("absent", 0o600)
except FileNotFoundError: print("done")
"""


@on("this one", "first Landlock")
def test_a_player_sets_permissions_and_times_in_its_own_folder(machine, tmp_path):
    assert play_once(tmp_path, HOUSEKEEPING) == "done\n"


@on("no listener")
def test_files_can_be_copied_where_the_listener_is_refused(machine, tmp_path):
    play_once(tmp_path, "shutil.copy2(__file__, 'a'); subprocess.check_call('cp -p a b'.split())")
    assert "mirrored networking" in host.warning()
    assert host.why_files_are_exposed() is None


def test_a_build_runs_a_script_that_it_has_made_executable(tmp_path):
    line = "echo 'echo SIZE = 1 > made.py' > make.sh && chmod +x make.sh && ./make.sh"
    files = {
        "player.toml": f'player = "bot.py"\nbuild = "{line}"',
        "bot.py": f"import made\n{QUICK}",
    }
    with isolated() as referee:
        won_cleanly(referee.play([hand_in(tmp_path / "ada", files)]), "ada")


CHANGES_TO_A_PROCESS = [
    "resource.prlimit(pid, resource.RLIMIT_NOFILE, (99, 99))",
    "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "os.sched_setscheduler(pid, os.SCHED_BATCH, os.sched_param(0))",
    "os.sched_setparam(pid, os.sched_param(0))",
    "os.sched_setaffinity(pid, os.sched_getaffinity(0))",
    "call('sched_setattr', pid, array.array('i', [48, 3, 0, 0, 19] + [0] * 7).tobytes(), 0)",
    "call('ioprio_set', 1, pid, 3 << 13)",
]


@on("this one", "no Landlock", "no listener")
def test_a_player_changes_no_other_process(machine, tmp_path):
    # The kernel itself would guard a process of root's that has more capabilities than the player.
    plain = ["setpriv", "--bounding-set=-all"] if os.getuid() == 0 else []
    command = [*plain, "sh", "-c", "echo; read line"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, start_new_session=True) as other:
        other.stdout.readline()
        nice = psutil.Process(other.pid).nice()
        targets = [other.pid, "os.getppid()", "os.getsid(0)"]  # its fork server and its supervisor
        attempts = [f"pid = {pid}; {change}" for pid in targets for change in CHANGES_TO_A_PROCESS]
        attempts += [
            f"os.setpriority(os.PRIO_PGRP, {other.pid}, 19)",
            f"call('ioprio_set', 2, {other.pid}, 3 << 13)",
            "os.setpriority(os.PRIO_PGRP, 0, 19)",
        ]
        assert not_refused(tmp_path, attempts) == []
        assert psutil.Process(other.pid).nice() == nice


def test_a_player_changes_itself_and_its_children(tmp_path):
    first = "child = subprocess.Popen(['cat'], stdin=subprocess.PIPE)"
    targets = [0, "os.getpid()", "child.pid"]
    attempts = [f"pid = {pid}; {change}" for pid in targets for change in CHANGES_TO_A_PROCESS]
    attempts += ["assert os.getpriority(os.PRIO_PROCESS, child.pid) == os.nice(0) == 19"]
    assert not_refused(tmp_path, attempts, first) == attempts


@on("first Landlock", "no Landlock")
def test_a_player_has_no_socket_but_a_connected_pair(machine, tmp_path):
    families = ["AF_INET", "AF_INET6", "AF_UNIX"]
    kinds = ["SOCK_STREAM", "SOCK_DGRAM"]
    attempts = [f"socket.socket(socket.{f}, socket.{kind})" for f in families for kind in kinds]
    attempts += [f"socket.socketpair(type={int(t)})" for t in (socket.SOCK_DGRAM, socket.SOCK_RAW)]
    attempts += [
        "socket.socketpair()[0].bind('name')",
        "call('io_uring_setup', 1, ctypes.create_string_buffer(120))",
    ]
    allowed = ["asyncio.run(asyncio.sleep(0))", "socket.socketpair(type=socket.SOCK_SEQPACKET)"]
    assert not_refused(tmp_path, attempts + allowed) == allowed


def test_a_player_has_no_system_v_ipc_queues_or_keyrings(tmp_path):
    # Unfiltered, each of these fails with another error, so nothing is ever made.
    code = """
for name in "shmget shmat semget semop msgget msgsnd mq_open mq_unlink add_key keyctl".split():
    try: call(name, -1, 0, 0, 0, 0)
    except OSError as error: print(error.errno)
"""
    assert play_once(tmp_path, code).split() == [str(errno.EPERM)] * 10


def test_a_player_holds_no_listener_and_can_make_none(tmp_path):
    code = """
for number in range(100):
    if os.path.exists(link := f"/proc/self/fd/{number}"): assert "seccomp" not in os.readlink(link)
try: call("seccomp", 1, 8, None)
except PermissionError: print("denied")
"""
    assert play_once(tmp_path, code) == "denied\n"


MOVES = """
os.makedirs("a/deep"); os.mkdir("b"); Path("one").write_text("1"); Path("b/two").write_text("old")
os.rename("one", "a/one"); os.replace("a/one", "b/two"); Path("b/two").rename("a/deep/three")
os.rename("a/", os.path.abspath("b/c"))
assert Path("b/c/deep/three").read_text() == "1" and not os.path.exists("a")
assert os.listdir("b") == ["c"]
try: os.mkdir("d"); os.rename("b/c/deep/three", "d")
except IsADirectoryError: print(*sorted(os.listdir()), *os.listdir("b/c/deep"))
"""


@on("first Landlock", "first Landlock, no listener")
def test_a_player_moves_its_files_between_folders_before_linux_5_19(machine, tmp_path):
    assert play_once(tmp_path, MOVES) == "ada.py b d three\n"


@on("first Landlock")
def test_any_program_moves_and_links_without_copying_before_linux_5_19(machine, tmp_path):
    code = f"""
os.mkdir("a"); Path("one").touch(); os.link("one", "a/two")
subprocess.check_call([{sys.executable!r}, "-Sc", "import os; os.rename('a/two', 'three')"])
subprocess.check_call([{shutil.which("mv")!r}, "three", "a"])
assert os.path.samefile("one", "a/three")
"""
    play_once(tmp_path, code)


@on("first Landlock", "first Landlock, no listener")
def test_nothing_moves_in_or_out_before_linux_5_19(machine, tmp_path):
    outside = hand_in(tmp_path / "outside", {"results.db": "standings"})
    first = f"Path('own').touch(); os.symlink({str(outside)!r}, 'out')"
    first += "; os.symlink('out/results.db', 'link')"
    attempts = [
        *(f"os.{how}('out/results.db', 'taken')" for how in ("rename", "link")),
        *(f"os.{how}('own', 'out/new')" for how in ("rename", "link")),
        "call('linkat', -100, b'link', -100, b'taken', 0x400)",
        "os.replace('own', 'out/results.db')",
        "os.rename('own', '../own')",
        "os.rename(os.getcwd(), os.getcwd() + '2')",
    ]
    assert not_refused(tmp_path, attempts, first) == []
    assert [path.read_text() for path in outside.iterdir()] == ["standings"]
