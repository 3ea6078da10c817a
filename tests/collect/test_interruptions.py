"""Nothing is lost to a second `collect`, to the teacher's spreadsheet, or to a kill."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from scrabble_ref.collect import collection
from scrabble_ref.contest.intake import take_in
from scrabble_ref.errors import ScrabbleError
from tests.collect.kit import aliases, collect, files_in, moodle, save, write, zipped

# It dies, with no cleaning up, before its nth change to the disk.
DYING = """
import os, shutil, sys
from pathlib import Path
from scrabble_ref.collect import collection, folder
import filelock

def die(event, arguments):
    global steps
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "ctypes.dlopen"):
        if (steps := steps - 1) < 0:
            os._exit(9)

if sys.argv[1] == "two renames":
    folder._exchange = lambda *_: False
for limit in range(1000):
    if not (child := os.fork()):
        steps = limit
        os.chdir(shutil.copytree("start", f"killed{limit}"))
        sys.addaudithook(die)
        collection.collect(*map(Path, ["export.zip", "entries", "roster.csv"]), real_names=False)
        os._exit(0)
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 9:
        break
"""


def meanwhile(monkeypatch, act):
    """Do something while the next `collect` is between reading the roster and saving it."""
    original = collection.contents_of

    def contents_of(*arguments):
        monkeypatch.setattr(collection, "contents_of", original)
        act()
        return original(*arguments)

    monkeypatch.setattr(collection, "contents_of", contents_of)


@pytest.mark.parametrize(("output", "roster"), [("other", "roster.csv"), ("entries", "other.csv")])
def test_a_second_collect_is_refused_while_the_first_runs(monkeypatch, output, roster):
    Path("second.zip").write_bytes(zipped(moodle({2: "Bo Birch"})))

    def second():
        with pytest.raises(ScrabbleError, match="in use by another collect"):
            collection.collect(Path("second.zip"), Path(output), Path(roster), real_names=False)

    meanwhile(monkeypatch, second)
    collect(moodle({1: "Ada Ashgrove"}))
    assert sorted(os.listdir()) == ["entries", "export.zip", "roster.csv", "second.zip"]
    collect("second.zip")
    assert list(aliases()) == ["1", "2"]


def test_what_the_teacher_saves_meanwhile_is_not_overwritten(monkeypatch):
    meanwhile(monkeypatch, lambda: save("entry,id,name,note\n"))
    assert "was changed" in collect(moodle({1: "Ada Ashgrove"}), status=2).stderr
    assert Path("roster.csv").read_text() == "entry,id,name,note\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each kill is of a forked process")
@pytest.mark.parametrize("swap", ["one step", "two renames"])
def test_a_killed_collect_leaves_whole_entries_and_the_same_command_finishes(swap, monkeypatch):
    def download(version, people):
        return {
            f"{name}_{id}_assignsubmission_file/{file}": str(version)
            for id, name in people.items()
            for file in ("player.py", f"data/{version}.txt")
        }

    def whole(version):
        return {"player.py": str(version), f"data/{version}.txt": str(version)}

    home = Path.cwd()
    monkeypatch.chdir(write({"roster.csv": "entry,id,name\na,,Ada Ash\nb,,Bo Birch\n"}, "start"))
    collect(download(1, {1: "Ada Ash", 2: "Bo Birch"}))
    write({"a/notes.txt": "Good"}, "entries")
    Path("export.zip").write_bytes(zipped(download(2, {7: "Ada Ash", 8: "Bo Birch", 9: "Cy Fir"})))
    subprocess.run([sys.executable, "-c", DYING, swap], cwd=home, check=True, timeout=100)
    seen, notes = set(), {"notes.txt": "Good"}
    for place in home.glob("killed*"):
        monkeypatch.chdir(place)
        found = {name: files_in(f"entries/{name}") for name in "ab"}
        if {} in found.values():
            with pytest.raises(ScrabbleError, match="collect was stopped"):
                take_in("entries")
        assert found["a"] in (whole(1) | notes, whole(2) | notes, {})
        assert found["b"] in (whole(1), whole(2), {})
        seen.add("".join(files.get("player.py", "-") for files in found.values()))
        collect("export.zip")
        assert sorted(os.listdir("entries")) == sorted(["a", "b", aliases()["9"]])
        finished = [files_in(f"entries/{name}") for name in aliases().values()]
        assert finished == [whole(2) | notes, whole(2), whole(2)]
    assert seen == {"11", "21", "22"} | ({"-1", "2-"} if swap == "two renames" else set())
