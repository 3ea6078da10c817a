import io
import os
import sys
import zipfile

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.contest.intake import take_in
from scrabble_ref.entries.limits import MOST_BYTES
from tests.classroom import QUICK, games_of, hand_in, tournament
from tests.platforms import WINDOWS, needs_symlinks


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def with_helper(value):
    return {
        "main.py": f"import helper\nassert helper.VALUE == {value!r}\n{QUICK}",
        "helper.py": "VALUE = open('v.txt').read()",
        "v.txt": value,
    }


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def test_entries_play_as_people_hand_them_in(tmp_path, caplog):
    mac = {"__MACOSX/work/._main.py": "\0", "work/venv/pyvenv.cfg": "", "work/venv/a.py": QUICK}
    files = {
        "Ada L. v1.2.py": QUICK,
        "Zoe\N{COMBINING DIAERESIS}.PY": "\ufeff" + QUICK.replace("\n", "\r\n"),
        **under("cy", with_helper("cy")),
        "di.zip": zipped(under("work", with_helper("di")) | mac),
        ".DS_Store": "\0",
        "__pycache__/x.pyc": "\0",
        "venv/pyvenv.cfg": "",
        "marks.pdf": "%PDF",
    }
    result = tournament(hand_in(tmp_path, files), games=1, isolation="process").run()
    assert games_of(result) == dict.fromkeys(["Ada L. v1.2", "Zoë", "cy", "di"], 3)
    assert result.set_aside == result.fault_reports == []
    assert "left out: marks.pdf, venv." in caplog.text


def test_broken_entries_are_set_aside_with_a_reason_and_the_rest_play(tmp_path):
    broken = {
        "borrower": (f"import ada\n{QUICK}", "No module named 'ada'"),
        "quitter": ("import os\nos._exit(3)\n", "In set-up"),
        "garbled": ("raise ValueError('\\ud800')\n", "line 1: \\ud800"),
    }
    hand_in(tmp_path, ada=QUICK, bob=QUICK, **{name: pair[0] for name, pair in broken.items()})
    result = tournament(tmp_path, isolation="process").run()
    assert games_of(result) == {"ada": 2, "bob": 2}
    assert {entry.name for entry in result.set_aside} == broken.keys()
    for entry in result.set_aside:
        assert broken[entry.name][1] in entry.reason


def test_a_zip_is_set_aside_only_where_its_names_cannot_be_written(tmp_path):
    names = {"ask": "a?.txt", "con": "con.py", "icon": "Icon\r", "space": "data /a.txt"}
    zips = {f"a-{entry}.zip": {"main.py": QUICK, name: ""} for entry, name in names.items()}
    zips["case.zip"] = {"main.py": QUICK, "Data": "", "data/a.txt": ""}
    hand_in(tmp_path, {name: zipped(files) for name, files in zips.items()}, ada=QUICK, bob=QUICK)
    reasons = dict.fromkeys(["case"] if sys.platform in ("win32", "darwin") else [], "capitals")
    if WINDOWS:
        reasons |= {f"a-{entry}": f"{name!r}, a name that Windows" for entry, name in names.items()}
    intake = take_in(tmp_path)
    assert intake.entries.keys() - intake.snapshots.keys() == reasons.keys()
    assert all(reasons[name] in intake.entries[name].set_aside.message for name in reasons)
    for name, snapshot in intake.snapshots.items():
        snapshot.unpack(tmp_path / "copies" / name)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("ada.zip", zipped({"../out.py": QUICK}), "would escape its folder"),
        ("ada.zip", b"PK half a download", "cannot be unzipped"),
        ("ada.rar", b"Rar!", "is not a zip"),
        ("ada.ipynb", b"{}", "as a .py file"),
        ("ada.js", b"", "player.toml"),
    ],
    ids=["escaping", "truncated", "rar", "notebook", "javascript"],
)
def test_what_cannot_be_an_entry_is_refused(tmp_path, name, content, reason):
    intake = take_in(hand_in(tmp_path, {name: content}))
    assert reason in intake.entries["ada"].set_aside.message
    assert not intake.snapshots


def test_a_zip_that_would_unpack_too_large_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "ada.zip", "w") as archive:
        archive.writestr("ada.py", QUICK)
        archive.getinfo("ada.py").file_size = MOST_BYTES + 1
    assert "100 MB" in take_in(tmp_path).entries["ada"].set_aside.message


@needs_symlinks
def test_a_broken_link_is_set_aside(tmp_path):
    (tmp_path / "ada.py").symlink_to("gone.py")
    assert "broken link" in take_in(tmp_path).entries["ada"].set_aside.message


def test_equal_names_are_numbered_and_an_entrys_tests_are_no_entry(tmp_path):
    intake = take_in(hand_in(tmp_path, {"ada/main.py": QUICK}, ada=QUICK, test_ada=""))
    assert list(intake.entries) == ["ada", "ada#2"]
    assert intake.ignored == ["test_ada.py"]


@pytest.mark.parametrize(
    ("line", "marked"),
    [
        ("import scrabble_ref.solver", True),
        ("from scrabble_ref import solver", True),
        ("from scrabble_ref.solver import Solver", True),
        ("importlib.import_module('scrabble_ref.solver')", True),
        ("# import scrabble_ref.solver", False),
        ("import solver", False),
        ("print('scrabble_ref.solver')", False),
    ],
)
def test_an_entry_that_imports_the_solver_is_marked(tmp_path, line, marked):
    hand_in(tmp_path, {"ada/main.py": QUICK, "ada/helper.py": line})
    assert take_in(tmp_path).entries["ada"].uses_solver is marked


def test_no_entrys_code_runs_in_the_organisers_process_or_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TOUCHED", "no")
    source = f"import os\nos.environ['TOUCHED'] = 'yes'\nopen('ada.log', 'w').close()\n{QUICK}"
    monkeypatch.chdir(hand_in(tmp_path, ada=source, bob=QUICK))
    assert tournament(tmp_path).run().games == 2
    assert os.environ["TOUCHED"] == "no"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ada.py", "bob.py"]


def test_too_few_entries_are_refused_with_their_reasons(tmp_path):
    entries = hand_in(tmp_path / "class", ada=QUICK, bob="def f(:")
    with pytest.raises(ScrabbleError, match=r"(?s)only 1 can play.*bob: SyntaxError"):
        tournament(entries, db=tmp_path / "r.db").run()
    assert list(tmp_path.iterdir()) == [entries]


def test_the_organiser_is_told_which_namesake_is_which(tmp_path, caplog):
    one, other = (hand_in(tmp_path / name, ada=QUICK) / "ada.py" for name in "ab")
    tournament([one, other], games=1).run()
    assert f"numbered: ada is {one}; ada#2 is {other}." in caplog.text


def test_one_entrys_folder_is_not_told_to_add_the_player_toml_that_it_has(tmp_path):
    folder = hand_in(tmp_path / "ada", {"bot.js": "", "player.toml": 'command = "node bot.js"'})
    assert "ada is read as a folder of entries" in take_in(folder).entries["bot"].set_aside.message
