"""A player that passes its scratch space is at fault. Nobody is for the state of TMPDIR."""

import os
import subprocess

import pytest

from scrabble_ref.entries import folders
from tests.built_entries import built_entry
from tests.classroom import QUICK, hand_in
from tests.isolation.kit import COMMAND, isolated, linux_only, write_player
from tests.platforms import WINDOWS, posix_only
from tests.toys import won_cleanly

FILL = "for n in range(7): Path(f'{n}').write_bytes(bytes(10 * 2**20))"
WAIT = "\ntime.sleep(30)"


def fault_of(player, memory=None):
    with isolated(memory) as referee:
        [fault] = referee.play([player]).faults.values()
    return fault


@pytest.mark.parametrize("stage", ["play", "set_up"])
def test_a_player_that_passes_its_total_is_at_fault(stage, either_launcher, tmp_path, monkeypatch):
    monkeypatch.setattr("scrabble_ref.isolation.scratch.MOST_BYTES", 2 * 2**20)
    fill = "for name in 'abc': Path(name).write_bytes(bytes(2**20))"
    fault = fault_of(write_player(tmp_path, **{stage: fill + WAIT}))
    assert (fault.kind, fault.message) == ("scratch", "used up its 2 MB of scratch space")


@linux_only
@pytest.mark.parametrize(
    "code",
    [
        "with open('log', 'wb') as file: [file.write(bytes(2**20)) for _ in range(70)]",
        "import tempfile\nfiles = [tempfile.TemporaryFile() for _ in range(7)]\n"
        "for file in files: file.write(bytes(10 * 2**20))",
        "for n in range(10_001): os.link('0', f'{n}') if n else Path('0').touch()",
    ],
    ids=["one file", "files with no name", "many files"],
)
def test_every_way_of_using_scratch_space_counts(code, tmp_path):
    assert fault_of(write_player(tmp_path, code + WAIT), memory="64MB").kind == "scratch"


def test_the_total_is_for_one_game(tmp_path, monkeypatch):
    monkeypatch.setattr("scrabble_ref.isolation.scratch.MOST_BYTES", 64 * 2**20)
    ada = write_player(tmp_path, "Path('cache').write_bytes(bytes(40 * 2**20)); time.sleep(0.06)")
    with isolated(final_tiles=2) as referee:
        assert [referee.play([ada]).faults for _ in range(2)] == [{}] * 2


@posix_only
def test_folders_deeper_than_the_longest_path_and_any_recursion_are_removed(tmp_path, temp):
    dig = "for _ in range(1100): os.mkdir('deep'); os.chdir('deep')"
    with isolated(final_tiles=2) as referee:
        won_cleanly(referee.play([write_player(tmp_path, dig)]), "ada")
    assert not os.listdir(temp)


def test_read_only_files_are_removed(tmp_path, monkeypatch):
    def unlink_as_windows_does(path, unlink=os.unlink):
        if not os.stat(path).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path)

    top = hand_in(tmp_path / "top", {"inner/file": ""})
    (top / "inner" / "file").chmod(0o444)
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", unlink_as_windows_does)
        folders.remove(top)
    assert not top.exists()


@pytest.mark.skipif(not WINDOWS, reason="only Windows has junctions")
def test_a_junction_is_removed_and_what_it_leads_to_is_kept(tmp_path):
    (top := tmp_path / "top").mkdir()
    outside = hand_in(tmp_path / "outside", {"results": ""})
    subprocess.run(["cmd", "/c", "mklink", "/J", top / "link", outside], capture_output=True)
    if not (top / "link" / "results").exists():
        pytest.skip("cannot make junctions")
    folders.remove(top)
    assert not top.exists() and (outside / "results").exists()


@pytest.fixture
def run_on_own_disk(tmp_path, temp):
    """Run a command whose TMPDIR is a file system that only it sees, mounted with `options`."""

    def run(options, *command):
        mount = f'mount -t tmpfs -o {options} tmpfs "$TMPDIR" && exec "$@"'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh", *command]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    try:
        run("size=1m", "true").check_returncode()
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("cannot mount a file system in a user namespace")
    (tmp_path / "words.txt").write_text("\n".join("a" * n for n in range(2, 6)))
    return run


PLAY = [*COMMAND, "play", "--isolation", "process", "--dictionary", "words.txt"]


@pytest.mark.parametrize(
    ("stage", "code"),
    [
        ("play", FILL),
        ("set_up", FILL),
        ("play", f"try:\n    {FILL}\nexcept OSError:\n    time.sleep(30)"),
    ],
    ids=["it fails in play", "it fails in set-up", "it goes on"],
)
def test_a_full_disk_stops_the_run_and_is_nobodys_fault(code, stage, run_on_own_disk, tmp_path):
    ada = write_player(tmp_path, **{stage: code})
    bob = write_player(
        tmp_path, "for _ in range(3000): Path('a').write_text('a'); time.sleep(0.01)", name="bob"
    )
    done = run_on_own_disk("size=20m", *PLAY, ada, bob)
    assert done.returncode == 2 and "TMPDIR" in done.stderr and "Traceback" not in done.stderr
    assert "No space left" not in done.stdout


def test_a_disk_that_was_full_a_moment_ago_is_nobodys_fault(run_on_own_disk, tmp_path):
    code = f"try:\n    {FILL}\nfinally:\n    os.remove('0')"
    done = run_on_own_disk("size=20m", *PLAY, write_player(tmp_path, code))
    assert done.returncode == 2 and "ran out of space while ada had" in done.stderr


def test_an_entry_that_there_is_no_room_for_is_not_at_fault(run_on_own_disk, tmp_path):
    ada = hand_in(tmp_path / "ada", {"data.txt": "a" * 2**21}, player=QUICK)
    done = run_on_own_disk("size=1m", *PLAY, str(ada))
    assert done.returncode == 2 and "Error: Cannot copy ada" in done.stderr
    assert "Free some space" in done.stderr


def test_a_build_that_fills_the_disk_is_nobodys_fault(run_on_own_disk, tmp_path):
    ada = built_entry(tmp_path / "ada", "open('big', 'wb').write(bytes(30 * 2**20))")
    done = run_on_own_disk("size=20m", *PLAY, str(ada))
    assert done.returncode == 2 and "ran out of space while ada had" in done.stderr


def test_a_noexec_tmpdir_is_named_as_the_cause(run_on_own_disk, tmp_path):
    (entry := tmp_path / "ada").mkdir()
    (entry / "player.toml").write_text('command = ["./run"]')
    (entry / "run").write_text("#!/bin/sh\n")
    done = run_on_own_disk("noexec", *PLAY, str(entry))
    assert done.returncode == 2 and "mounted noexec. Set TMPDIR" in done.stderr
