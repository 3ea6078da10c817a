"""Collecting into a folder that already holds something."""

import os
import shutil
from pathlib import Path

import pytest

from tests.collect.kit import (
    NEWER,
    PLAYER,
    ada,
    aliases,
    collect,
    edit_roster,
    entries,
    files_in,
    save,
    taken_in,
    write,
    zipped,
)
from tests.commands import ROOT
from tests.platforms import needs_symlinks

BO = {"birchbo_1002_60000_player.py": PLAYER}


@pytest.fixture
def adas():
    collect(ada({"a.zip": zipped({"player.py": PLAYER, "lib/old.py": ""})}) | BO)
    return Path("entries", aliases()["1001"])


def test_the_same_files_handed_in_again_keep_their_digest(adas):
    before = taken_in()
    again = ada({"b-1.zip": zipped({"ada/player.py": PLAYER, "ada/lib/old.py": ""})})
    done = collect(again | BO | {"cedarcy_LATE_1003_70000_player.py": PLAYER})
    assert "1 new, 2 unchanged" in done.stdout
    assert taken_in().items() > before.items()


def test_a_new_hand_in_replaces_the_old_and_keeps_the_teachers_files(adas):
    write({"feedback.txt": "Good"}, adas)
    write({"rival.py": PLAYER}, "entries")
    assert "feedback.txt" in collect(ada({"player-1.py": NEWER}) | BO).stderr
    assert files_in(adas) == {"player.py": NEWER, "feedback.txt": "Good"}
    assert not (adas / "lib").exists()
    assert sorted(os.listdir("entries")) == sorted([*aliases().values(), "rival.py"])


def test_a_teachers_edit_stays_while_the_hand_in_is_the_same(adas):
    write({"player.py": "mended"}, adas)
    collect("export.zip")
    assert files_in(adas)["player.py"] == "mended"


@pytest.mark.parametrize("path", ["player.py", "lib/old.py", "new.py", "data", "new.py/notes.txt"])
def test_a_teachers_file_in_the_way_stops_the_whole_run(adas, path):
    write({path: "mine"}, adas)
    newer = ada({"a.zip": zipped({"player.py": NEWER, "new.py": "", "data/w.txt": ""})})
    Path("export.zip").write_bytes(zipped(newer | {"aa_1003_40000_player.py": PLAYER}))
    before = files_in(".")
    assert "Nothing was changed" in collect("export.zip", status=2).stderr
    assert files_in(".") == before


@needs_symlinks
def test_nothing_is_written_through_a_link(adas):
    (adas / "data").symlink_to(Path(write({"w.txt": "mine"}, "outside")).absolute())
    collect(ada({"a.zip": zipped({"player.py": NEWER, "data/w.txt": ""})}), status=2)
    assert files_in("outside") == {"w.txt": "mine"}


def test_somebody_elses_folder_of_the_same_name_is_refused(adas):
    write({"notes.txt": "mine"}, Path("other", adas.name))
    assert "not written by collect" in collect("export.zip", output="other", status=2).stderr
    assert files_in("other") == {f"{adas.name}/notes.txt": "mine"}


def test_an_entry_that_is_not_in_the_download_stays_with_a_warning(adas):
    before = entries()
    assert adas.name in collect(BO).stderr
    assert entries() == before


@pytest.mark.parametrize("download", ["export.zip", BO], ids=["present", "absent"])
def test_an_entry_that_the_roster_renames_is_moved(adas, download):
    write({"feedback.txt": "Good"}, adas)
    before, roster = entries(), Path("roster.csv")
    roster.write_bytes(roster.read_bytes().replace(adas.name.encode(), b"Winner"))
    collect(download)
    assert sorted(os.listdir("entries")) == ["Winner", aliases()["1002"]]
    assert entries() == before


def test_a_lost_roster_does_not_rename_everybody(adas):
    os.remove("roster.csv")
    assert "another roster" in collect("export.zip", status=2).stderr
    assert adas.exists()


@pytest.mark.parametrize("version", [1, 2])
def test_an_entry_and_a_roster_of_each_version_are_still_known(version):
    shutil.copytree(ROOT / "tests" / "formats" / f"collected-{version}", ".", dirs_exist_ok=True)
    collect(ada({"player.py": NEWER}))
    assert files_in("entries") == {"merry-comet/player.py": NEWER}


@pytest.mark.parametrize("download", [ada({"player.py": NEWER}) | BO, {"cy_7_70000_a.py": ""}])
def test_entries_whose_names_are_swapped_in_the_roster_are_not_mixed_up(adas, download):
    before, bos = files_in("entries"), aliases()["1002"]
    for old, new in [(adas.name, "swap"), (bos, adas.name), ("swap", bos)]:
        edit_roster(old, new)
    assert "may be a classmate's" in collect(download, status=2).stderr
    assert files_in("entries") == before


def test_an_entry_is_not_replaced_for_a_row_that_has_only_taken_its_name(adas):
    save(f"entry,id,name\n{adas.name},1003,Cy Cedar\n")
    assert "may be a classmate's" in collect({"cedarcy_1003_70000_a.py": ""}, status=2).stderr
