"""`report --each`."""

import pytest

from scrabble_ref import ScrabbleError
from scrabble_ref.report.files import file_names, write_each
from tests.commands import run
from tests.reports import GAMES, HOSTILE, page_of, store_games


@pytest.fixture
def db(tmp_path):
    return store_games(tmp_path / "class.db", GAMES)


def test_everyone_gets_the_report_that_they_would_get_alone(db, tmp_path):
    folder = tmp_path / "new" / "feedback"
    write_each(db, folder)
    paths = write_each(db, folder)  # which replaces its own files
    assert set(paths) == {"ada", "bob", "cy", HOSTILE}
    assert set(folder.iterdir()) == set(paths.values())
    for name, path in paths.items():
        assert path.read_bytes().startswith(page_of(db, name).encode())


def test_every_name_gets_a_safe_file_of_its_own():
    odd = ["Ada", "ada", "../up", "a/b", "a:b", "CON", ".hid", "-f", "end.", "é" * 300, "a\nb", ""]
    files = file_names(["Zoë Ash", "sam#2", *odd])
    assert (files["Zoë Ash"], files["sam#2"]) == ("Zoë Ash.html", "sam#2.html")
    assert len({file.casefold() for file in files.values()}) == len(files)
    for file in files.values():
        assert not set(file) & set("/:\n") and file[0] not in ".-" and len(file.encode()) < 256
    assert files["CON"].startswith("_CON")


@pytest.mark.parametrize("kind", ["another file", "an edited report", "a folder"])
def test_nothing_is_written_if_something_else_is_in_the_way(db, tmp_path, kind):
    paths = write_each(db, tmp_path / "out")
    report = paths["cy"].read_bytes()
    for path in paths.values():
        path.unlink()
    if kind == "a folder":
        paths["cy"].mkdir()
    else:
        edited = report.replace(b"<h1>", b"<h1>Well done. ")
        paths["cy"].write_bytes(b"marks" if kind == "another file" else edited)
    with pytest.raises(ScrabbleError, match=r"cy\.html was not written by"):
        write_each(db, tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == [paths["cy"]]


def test_two_players_need_a_folder(db, tmp_path):
    both, folder = ["--player", "ada", "--player", "bob"], tmp_path / "out"
    assert "give --each FOLDER" in run("report", db, *both, "-o", folder, status=2).stderr
    run("report", db, *both, "--each", folder)
    assert sorted(path.name for path in folder.iterdir()) == ["ada.html", "bob.html"]
