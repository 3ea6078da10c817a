"""Where entries cannot be kept from the user's files, a folder of them is not run unasked."""

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.isolation import access, host
from tests.classroom import QUICK, hand_in, tournament, toy_flags
from tests.commands import run
from tests.platforms import needs_confinement


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.delattr("os.fork", raising=False)  # as on Windows


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Its entries leave a mark as soon as they are imported or built."""
    monkeypatch.chdir(tmp_path)
    leaves_a_mark = f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"
    return hand_in(tmp_path / "class", ada=leaves_a_mark + QUICK, bob=QUICK)


def invoke(folder, *arguments, status=0):
    return run(*arguments, *toy_flags(folder.parent), status=status, trust=False)


@pytest.mark.parametrize("command", ["grade", "tournament"])
@pytest.mark.parametrize("isolation", ["process", "thread"])
def test_a_folder_is_refused_before_anything_runs(no_sandbox, folder, command, isolation):
    done = invoke(folder, command, folder, "--isolation", isolation, status=2)
    assert all(way in done.stderr for way in ("Linux", "container", "--unconfined"))
    assert sorted(path.name for path in folder.parent.iterdir()) == ["class", "toy words.txt"]


@pytest.mark.parametrize("command", ["grade", "tournament"])
def test_it_plays_when_the_organiser_says_so(no_sandbox, folder, command):
    invoke(folder, command, folder, "--isolation", "thread", "--games", 2, "--unconfined")
    assert (folder.parent / "ran").exists()


def test_players_that_are_named_play_as_before(no_sandbox, folder):
    assert tournament([folder / "bob.py", "greedy"], unconfined=False).run().games == 2


def test_python_callers_are_refused_too(no_sandbox, folder):
    with pytest.raises(ScrabbleError, match="cannot be kept from your files"):
        tournament(folder, unconfined=False).run()


def test_a_contest_file_cannot_say_so_for_the_organiser(folder):
    (folder.parent / "contest.toml").write_text("unconfined = true")
    assert "no key unconfined" in invoke(folder, "grade", folder, status=2).stderr


@needs_confinement
def test_a_database_that_every_player_could_read_is_refused(folder, monkeypatch):
    (installed := folder.parent / "lib").mkdir()
    granted = [*access.runtime_paths(), str(installed)]
    assert host.why_files_are_exposed() is None
    monkeypatch.setattr(access, "runtime_paths", lambda *_, **__: granted)
    with pytest.raises(ScrabbleError, match=r"Every player can read .*r\.db"):
        tournament(folder, db=installed / "r.db", isolation="process", unconfined=False).run()
    assert list(installed.iterdir()) == []
