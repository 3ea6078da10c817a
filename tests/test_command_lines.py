import shlex
from types import SimpleNamespace

import pytest

from scrabble_ref import ScrabbleError, command_lines
from scrabble_ref.command_lines import for_shell, split_command, through_shell
from scrabble_ref.entries.entry import entry_for
from scrabble_ref.entries.snapshot import take_snapshot
from tests.classroom import hand_in
from tests.isolation.kit import isolated
from tests.platforms import posix_only


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(command_lines, "sys", SimpleNamespace(platform="win32"))


def command_of(folder, value):
    files = {"player.toml": f"command = {value}", "bin/node.js": "", "lib/a.js": ""}
    return take_snapshot(entry_for(hand_in(folder, files))).command


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\class\zoë.py", r"C:\class\zoë.py"),
        ("--seed", "--seed"),
        (r"C:\my class\O'Neil.py", '"C:\\my class\\O\'Neil.py"'),
        ("a&b.py", '"a&b.py"'),
        ("$(a)”.py", '"`$(a)`”.py"'),
        ("my class\\", r'"my class\\"'),
        ('say "a"', '"say ""a"""'),
        ("", '""'),
    ],
)
def test_windows_gets_double_quotes_and_only_where_needed(windows, word, quoted):
    assert for_shell([word]) == quoted


def test_exec_on_windows_loses_its_quotes_and_keeps_its_backslashes(windows):
    entry = entry_for(r'exec:"C:\Program Files\node.exe" bin\a.js --name="a b" #1')
    assert entry.command == (r"C:\Program Files\node.exe", r"bin\a.js", "--name=a b", "#1")
    assert tuple(split_command(shlex.join(entry.command))) == entry.command


@pytest.mark.parametrize("value", [r"'node bin\node.js'", r'"node bin\\node.js"'])
def test_a_manifest_on_windows_keeps_its_backslashes(windows, tmp_path, value):
    assert command_of(tmp_path, value) == ("node", r"bin\node.js")


@pytest.mark.parametrize("value", [r'"node bin\node.js"', r'["node", ".\bin"]', r'"node .\lib"'])
def test_a_path_that_toml_reads_as_escapes_is_pointed_out(tmp_path, value):
    with pytest.raises(ScrabbleError, match="Write paths with /"):
        command_of(tmp_path, value)


def test_the_lines_of_a_build_stay_separate_commands_on_windows(windows):
    assert " ".join(through_shell("cc -c a.c\n\ncc a.o\n")) == "cmd /c cc -c a.c && cc a.o"


@posix_only
def test_on_windows_an_entrys_own_program_is_found_without_its_suffix(windows, tmp_path):
    files = {"player.toml": 'command = "./bot"', "bot.exe": "#!/bin/sh\nexit 7"}
    with isolated() as referee:
        [fault] = referee.play([hand_in(tmp_path / "ada", files)]).faults.values()
    assert fault.message == "exited with status 7"


@posix_only
def test_elsewhere_a_backslash_escapes_and_a_windows_path_is_pointed_out(tmp_path):
    assert command_of(tmp_path, r"'node my\ a.js'") == ("node", "my a.js")
    with pytest.raises(ScrabbleError, match="Write paths with /"):
        command_of(tmp_path, r"'node lib\a.js'")
