"""The `build` of a player.toml: once, confined, limited, and explained when it fails."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from scrabble_ref import Referee, ScrabbleError
from scrabble_ref.isolation import build, host
from tests.built_entries import STAMP, built_entry, stamps
from tests.classroom import QUICK, hand_in, tournament, toy_flags
from tests.commands import run
from tests.isolation.kit import is_alive, isolated, printed, until
from tests.platforms import linux_only, needs_symlinks, posix_only
from tests.toys import RULES, WORDS, won_cleanly

FAILING = "print('KeyError: secret\\x1b[2J'); raise SystemExit('second line')"


def failure_of(entry):
    with isolated() as referee, pytest.raises(ScrabbleError) as raised:
        referee.play([entry])
    return str(raised.value)


def test_one_build_serves_every_seat_and_game(either_launcher, tmp_path, temp, monkeypatch):
    monkeypatch.setattr("scrabble_ref.running.referee.KEPT_WARM", 0)
    ada = built_entry(tmp_path / "ada")
    with isolated() as referee:
        results = [referee.play(table) for table in ([ada, ada], [ada])]
    first, *others = stamps(results)
    assert len(first) == 32 and others == [first] * 2
    assert not (ada / "stamp").exists() and not list(temp.iterdir())


def test_the_workers_of_a_tournament_share_one_build(tmp_path, temp):
    built_entry(tmp_path / "class" / "ada")
    results = []
    tournament(hand_in(tmp_path / "class", bob=QUICK), games=4, workers=2).run(results.append)
    assert len(stamps(results)) == 4 and len(set(stamps(results))) == 1
    assert not list(temp.iterdir())


def test_a_python_player_finds_the_files_and_empty_folders_that_its_build_left(tmp_path):
    script = "import os; os.rename('old', 'logs'); open('src/made.py', 'w').write('SIZE = 1')"
    manifest = f'player = "src/bot.py"\nbuild = {json.dumps([sys.executable, "-Sc", script])}'
    source = "import os\nassert os.listdir('logs') == [] and not os.path.exists('old')\n"
    source += "from made import SIZE\n" + QUICK
    files = {"player.toml": manifest, "src/bot.py": source, "old/.gitkeep": ""}
    with Referee(WORDS, rules=RULES) as referee:
        won_cleanly(referee.play([hand_in(tmp_path / "ada", files)]), "ada")


@posix_only
def test_a_line_that_needs_a_shell_gets_one(tmp_path):
    ada = hand_in(built_entry(tmp_path / "ada"), {"a.in": "A", "b.in": "B", "go": "#!/bin/sh\ncat"})
    command = (ada / "player.toml").read_text().splitlines()[1]
    (ada / "player.toml").write_text(f'{command}\nbuild = "cat *.in | ./go > stamp"')
    with isolated() as referee:
        assert printed(referee.play([ada])) == "AB"


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_builds_a_handed_in_program_again_from_its_source(tmp_path):
    files = {"Makefile": "stamp: source\n\tcp source stamp", "source": "new", "stamp": "\0old"}
    ada = hand_in(built_entry(tmp_path / "ada"), files)
    command = (ada / "player.toml").read_text().splitlines()[1]
    (ada / "player.toml").write_text(f'{command}\nbuild = "make"')
    with isolated() as referee:
        assert printed(referee.play([ada])) == "new"


def test_a_build_is_not_held_to_the_limits_of_set_up(tmp_path):
    ada = built_entry(tmp_path / "ada", f"x = b'x' * 2**27; {STAMP}")
    with isolated(memory="64MB") as referee:
        won_cleanly(referee.play([ada]), "ada")


@needs_symlinks
def test_a_link_out_of_the_entry_is_not_followed(either_launcher, tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    ada = built_entry(tmp_path / "ada", f"import os; os.symlink({str(secret)!r}, 'stamp')")
    with isolated() as referee:
        result = referee.play([ada])
    assert "FileNotFoundError" in printed(result) and "hidden" not in printed(result)


@linux_only
def test_a_build_reaches_no_rival_build_and_no_credentials(tmp_path, temp, monkeypatch):
    if not host.landlock_support().hides_files:
        pytest.skip("needs Landlock")
    home = hand_in(tmp_path / "home", {".cargo/credentials.toml": "", ".cargo/bin/cargo": ""})
    hand_in(home, {".rustup/settings.toml": "", ".rustup/other": "", ".ssh/key": ""})
    (home / ".cargo/bin/cargo").chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("RUSTUP_HOME", raising=False)
    monkeypatch.setenv("PATH", str(home / ".cargo/bin"), prepend=":")
    entries = hand_in(tmp_path / "class", bob=QUICK)
    files = [*filter(lambda path: path.is_file(), home.rglob("*")), entries / "bob.py"]
    script = f"""
import os
def opens(path, flags):
    try:
        return os.open(path, flags)
    except PermissionError:
        return False
seen = [os.path.basename(p) for p in {[*map(str, files), str(temp)]} if opens(p, os.O_RDONLY)]
seen += ["written"] if opens({str(temp / "new")!r}, os.O_CREAT | os.O_WRONLY) else []
open("stamp", "w").write(" ".join(sorted(seen)))
"""
    with isolated() as referee:
        assert (
            printed(referee.play([built_entry(entries / "ada", script)])) == "cargo settings.toml"
        )


@pytest.mark.parametrize(
    ("limit", "value", "script", "cause"),
    [
        ("build.MOST_SECONDS", 0.3, "import time; time.sleep(30)", "did not finish within 0.3 s"),
        ("build.MEMORY", 2**27, "import time; x = b'x' * 2**28; time.sleep(30)", "limit of 128 MB"),
        ("scratch.MOST_BYTES", 2**20, "open('x', 'wb').write(bytes(2**21))", "its 1 MB of scratch"),
    ],
)
def test_a_build_is_kept_to_its_limits(
    limit, value, script, cause, either_launcher, tmp_path, temp, monkeypatch
):
    monkeypatch.setattr(f"scrabble_ref.isolation.{limit}", value)
    assert cause in failure_of(built_entry(tmp_path / "ada", script))
    assert not list(temp.iterdir())


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("open('x', 'wb').truncate(101 * 2**20)", "5,000 files and 100 MB"),
        ("import os; [os.remove(name) for name in os.listdir()]", "removed the entry's own files"),
    ],
)
def test_a_build_must_leave_an_entry(script, cause, tmp_path):
    assert cause in failure_of(built_entry(tmp_path / "ada", script))


def test_both_ends_of_a_long_output_are_kept(either_launcher, tmp_path):
    script = """print('first', '{"type": "built"}' * 10**5, 'last', sep='\\n'); 1 / 0"""
    failure = failure_of(built_entry(tmp_path / "ada", script))
    assert failure.startswith("ada: Its build exited with status 1\nIt printed:\nfirst\n")
    assert "last\n" in failure and len(failure) < 5000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('"no-such-compiler x.c"', "Its build cannot run: there is no program 'no-such-compiler'"),
        ('"gcc \'x.c"', "build cannot be read: No closing quotation"),
        ("[1]", "a build that cannot be run"),
    ],
)
def test_a_build_that_cannot_start_is_explained(line, cause, tmp_path):
    ada = hand_in(tmp_path / "ada", {"player.toml": f'command = "./bot"\nbuild = {line}'})
    assert cause in failure_of(ada)


@linux_only
@pytest.mark.parametrize("victim", ["build", "part", "supervisor"])
def test_a_build_that_is_killed_is_run_again_and_leaves_no_process(victim, tmp_path, temp):
    script = f"""
import os, subprocess, time
part = subprocess.Popen(["sleep", "60"])
open(f"waiting-{{part.pid}}", "w").close()
while not os.path.exists({str(tmp_path / "go")!r}):
    if part.poll():
        raise SystemExit("gcc: fatal error: Killed signal terminated program cc1")
    time.sleep(0.01)
{STAMP}"""

    def part(other_than=None):
        def find():
            try:
                return {int(mark.name[8:]) for mark in temp.rglob("waiting-*")} - {other_than}
            except FileNotFoundError:  # a folder is being removed
                return None

        return psutil.Process(until(find).pop())

    with isolated() as referee, ThreadPoolExecutor() as pool:
        game = pool.submit(referee.play, [built_entry(tmp_path / "ada", script)])
        try:
            first = part()
            supervisor = next(each for each in first.parents() if each.ppid() == os.getpid())
            {"part": first, "build": first.parent(), "supervisor": supervisor}[victim].terminate()
            second = part(other_than=first.pid)
        finally:
            (tmp_path / "go").touch()
        won_cleanly(game.result(), "ada")
        assert not is_alive(first) and not is_alive(second)


@posix_only
def test_a_build_that_is_killed_every_time_fails(tmp_path):
    failure = failure_of(built_entry(tmp_path / "ada", "import os; os.kill(os.getpid(), 9)"))
    assert f"was killed {build.ATTEMPTS} times" in failure


def test_a_build_that_fails_only_on_resuming_stops_the_run_and_loses_no_game(tmp_path):
    (compiler := tmp_path / "compiler").touch()
    built_entry(tmp_path / "class" / "ada", f"import os; os.stat({str(compiler)!r}); {STAMP}")
    entries, db = hand_in(tmp_path / "class", bob=QUICK), tmp_path / "t.db"
    tournament(entries, db=db, games=1).run()
    compiler.unlink()
    with pytest.raises(ScrabbleError, match=r"(?s)ada has been built before.*FileNotFoundError"):
        tournament(entries, db=db).run()
    compiler.touch()
    rows = tournament(entries, db=db).run().standings
    assert [(row.games, row.faults) for row in rows] == [(2, 0)] * 2


def test_what_a_failure_printed_reaches_its_author_and_not_the_class(tmp_path):
    entries = hand_in(tmp_path / "class", eve=QUICK, fay=QUICK)
    built_entry(entries / "ada", FAILING)
    hand_in(built_entry(entries / "bob"), run=FAILING)
    hand_in(entries, cat="print('KeyError: secret')\nimport no_such_module\n" + QUICK)
    hand_in(entries, dan="import os; print('KeyError: secret'); os._exit(1)\n" + QUICK)
    db, page = tmp_path / "t.db", tmp_path / "report.html"
    standings = tournament(entries, db=db, isolation="process", games=1).run()
    assert [e.name for e in standings.set_aside if "\nKeyError: secret" in e.reason] == [
        *("ada", "bob", "cat", "dan")
    ]
    checked = run("check", entries / "ada", entries / "bob", *toy_flags(tmp_path), status=1).stdout
    for shown in (checked, run("standings", db).stdout):
        assert shown.count("  KeyError: secret\\x1b[2J\n") == shown.count("  second line\n") == 2
    run("report", db, "-o", page)
    assert not [word for word in ("secret", "KeyError") if word in page.read_text("utf-8")]
    run("report", db, "-o", page, "--player", "ada")
    assert page.read_text("utf-8").count("KeyError: secret") == 1
