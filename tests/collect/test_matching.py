"""Each hand-in goes to its own author's row, or to a new one with a question for the teacher."""

import os
import random
import shutil
from pathlib import Path

import pytest

from tests.collect.kit import (
    aliases,
    canvas,
    collect,
    edit_roster,
    entries,
    gradescope,
    moodle,
    roster,
    save,
    signed,
)

ASKED = "may be the same person"


def alias_of(id, column="moodle_participant"):
    return aliases(column)[str(id)]


def answer_that_they_are_one(id, old_id, output="entries"):
    """As the warning says."""
    new = alias_of(id)
    lines = Path("roster.csv").read_bytes().decode().splitlines(keepends=True)
    save("".join(line.replace(f",{old_id}", f",{id}") for line in lines if new not in line))
    shutil.rmtree(Path(output, new))


def test_moodle_is_followed_by_name_because_its_ids_change():
    collect(moodle({1: "Ada Ashgrove", 2: "Bo Birch", 3: "Cy Cedar"}), output="week1")
    first = aliases("name")
    collect(moodle({1: "Bo Birch", 3: "Di Dune", 9: "Ada Ashgrove"}), output="week2")
    assert aliases("name").items() > first.items()
    assert [row["id"] for row in roster()] == ["9", "1", "3", "3"]


def test_an_earlier_weeks_download_can_be_collected_again():
    week1 = moodle({1: "Sam Lee", 2: "Sam Lee", 3: "Bo Birch"})
    collect(week1)
    first = entries()
    edit_roster(",1,Sam Lee,,1", ",11,Sam Lee,,11")
    edit_roster(",2,Sam Lee,,2", ",12,Sam Lee,,12")
    collect(moodle({11: "Sam Lee", 12: "Sam Lee", 13: "Bo Birch"}), output="week2")
    assert collect(week1).stderr == ""
    assert entries() == first


@pytest.mark.parametrize("output", ["entries", "week2"])
@pytest.mark.parametrize("name", ["Yang Wei", "wei yang", "Wéi Yang", "Wei J Yang", "Wei Yung"])
def test_a_near_match_gets_a_new_entry_until_the_teacher_answers(name, output):
    collect(moodle({101: "Wei Yang", 102: "Ann Alder"}))
    first, week2 = aliases("name"), moodle({207: name, 202: "Ann Alder"})
    for _ in range(2):
        said = collect(week2, output=output).stderr
        assert f"row 4: {name} has the new entry {alias_of(207)}, but {ASKED} as row 3" in said
    assert aliases("name").items() > first.items()
    assert entries()["101"] == {"player.py": signed(101)}
    edit_roster("yes", "")
    assert ASKED not in collect(week2, output=output).stderr


@pytest.mark.parametrize("name", ["Yang Wei", "Wei J Yang"])
def test_the_teachers_answer_is_remembered(name):
    collect(moodle({101: "Wei Yang", 102: "Ann Alder"}), output="week1")
    first = aliases("name")
    collect(moodle({207: name, 202: "Ann Alder"}))
    answer_that_they_are_one(207, 101)
    assert collect("export.zip").stderr == ""
    assert collect(moodle({301: name, 302: "Ann Alder"}), output="week3").stderr == ""
    assert aliases("name") == first


def test_moodles_namesakes_are_kept_apart_and_never_guessed():
    collect(moodle({1: "Sam Lee", 2: "Sam Lee"}), output="week1")
    first = aliases()
    assert collect(moodle({1: "Sam Lee", 2: "Sam Lee"}), output="week1").stderr == ""
    assert aliases() == first
    assert "as row 2 (Sam Lee" in collect(moodle({8: "Sam Lee"})).stderr
    assert aliases()["8"] not in first.values()
    answer_that_they_are_one(8, 2)
    collect("export.zip")
    assert os.listdir("entries") == [first["2"]]


@pytest.mark.parametrize("others", [{}, {2: "Bo Birch"}])
def test_a_namesake_in_the_same_assignment_does_not_replace_an_absent_students_work(others):
    collect(moodle({1: "Sam Lee"} | others))
    assert ASKED in collect(moodle({3: "Sam Lee"} | others)).stderr
    assert entries()["1"] == {"player.py": signed(1)}


@pytest.mark.parametrize("label", ["Participant", "Teilnehmerin", "参与者", "Người tham gia"])
@pytest.mark.parametrize(("first", "second"), [([1, 2, 3], [1, 2, 4]), ([1, 2], [4]), ([1], [4])])
def test_under_blind_marking_only_the_id_tells(label, first, second):
    collect(moodle(dict.fromkeys(first, label)))
    before = aliases()
    collect(moodle(dict.fromkeys(second, label)))
    assert aliases().items() > before.items()
    assert entries() == {str(id): {"player.py": signed(id)} for id in first + second}


def test_names_are_filled_in_once_blind_marking_ends():
    collect(moodle({1: "Participant", 2: "Participant"}))
    first = aliases()
    assert collect(moodle({1: "Ada Ashgrove", 2: "Bo Birch"})).stderr == ""
    assert aliases("name") == {"Ada Ashgrove": first["1"], "Bo Birch": first["2"]}


def test_a_blind_assignment_costs_nobody_the_alias_of_their_other_weeks():
    names = ["Ada Ash", "Bo Birch", "Cy Cole"]
    collect(moodle(dict(enumerate(names[:2], 1))), output="week1")
    blind = collect(moodle(dict.fromkeys([11, 12, 13], "Participant")), output="week2")
    assert "handed in nothing" not in blind.stdout
    for _ in range(2):
        assert collect(moodle(dict(enumerate(names, 11))), output="week2").stderr == ""
    assert [row["name"] for row in roster()] == names[:2] + names
    lasting = {*os.listdir("week1"), alias_of(13)}
    done = collect(moodle(dict(enumerate(names, 21))), output="week3")
    assert (done.stderr, set(os.listdir("week3"))) == ("", lasting)
    assert "handed in nothing" not in done.stdout


@pytest.mark.parametrize("first", [{1: "Teilnehmerin"}, {1: "Sam Lee", 2: "Sam Lee"}])
def test_a_label_that_was_taken_for_a_name_gives_way_in_the_same_assignment(first):
    collect(moodle(dict.fromkeys(first, "Teilnehmerin")))
    if len(first) > 1:  # as in version 1
        save("entry,id,name\n" + "".join(f"{alias_of(id)},{id},Teilnehmerin\n" for id in first))
    collect(moodle({1: "Ada Ash", 2: "Bo Birch"}))
    assert len(roster()) == len(os.listdir("entries")) == 2


def test_a_namesake_in_another_part_of_the_class_replaces_nothing():
    collect(moodle({1: "Sam Lee", 2: "Bo Birch", 3: "Ada Ash"}))
    assert ASKED in collect(moodle({4: "Sam Lee", 5: "Cy Cole", 6: "Di Doe"})).stderr
    assert entries() == {str(id): {"player.py": signed(id)} for id in range(1, 7)}


@pytest.mark.parametrize("output", ["entries", "section2"])
def test_namesakes_with_other_canvas_ids_take_no_rows_of_version_1(output):
    collect(canvas({11: "leesam", 12: "wangwei"}))
    save("entry,id,name\n" + "".join("{entry},{id},{name}\n".format(**row) for row in roster()))
    assert ASKED in collect(canvas({21: "leesam", 22: "wangwei"}), output=output).stderr
    assert len(roster()) == 4


def test_a_late_namesake_is_pointed_out():
    collect(moodle({1: "Sam Lee", 3: "Bo Birch"}), output="week1")
    collect(moodle({12: "Sam Lee", 13: "Bo Birch"}))
    done = collect(moodle({11: "Sam Lee", 12: "Sam Lee", 13: "Bo Birch"}))
    assert "row 4: Sam Lee is new, and has a namesake in row 3" in done.stderr


@pytest.mark.parametrize("second", [{4103: "owls", 4101: "foxes"}, {4102: "owls", 4101: "foxes"}])
def test_a_member_who_changes_groups_on_canvas_does_not_take_the_row_along(second):
    collect(canvas({4101: "owls", 4103: "foxes"}))
    first = aliases("name")
    assert collect(canvas(second)).stderr.count(ASKED) == 2
    assert Path("entries", first["owls"], "player.py").read_text() == signed(4101)
    assert Path("entries", first["foxes"], "player.py").read_text() == signed(4103)


def test_one_number_that_is_the_same_by_chance_does_not_link_the_next():
    save("entry,id,name\n,101,Ada Ash\n,103,Cy Cole\n,104,Di Q. Doe\n")
    assert ASKED in collect(canvas({101: "ashada", 103: "zhangwei", 104: "doedi"})).stderr
    assert [row["canvas_id"] or "" for row in roster()] == ["101", "", "104", "103"]
    assert [row["id"] for row in roster()] == ["101", "103", "104", ""]


def test_students_who_have_no_id_on_gradescope_are_not_one_person():
    collect(gradescope({"N/A": "Ada Ash"}))
    collect(gradescope({"N/A": "Cy Cole"}))
    assert len(roster()) == 2


def test_a_class_list_may_put_the_surname_first_with_a_comma():
    save('entry,id,name\n,1,"Birch, Bo"\n,2,"Yang, Wei"\n')
    assert collect(moodle({11: "Bo Birch", 12: "Yang Wei"})).stderr.count(ASKED) == 1
    assert [row["moodle_participant"] or "" for row in roster()] == ["11", "", "12"]


def test_a_name_that_is_in_no_row_is_pointed_out_while_somebody_is_missing():
    save("entry,id,name\none,1,Nickname\ntwo,2,Bo Birch\n")
    done = collect(moodle({8: "Ada Ashgrove", 9: "Bo Birch"}))
    assert f"no row for {alias_of(8)}, now in row 4" in done.stderr


def test_where_ids_last_a_new_name_is_the_same_person_and_a_new_id_is_not():
    save("entry,id,name\none,1,Sam Lee\ntwo,2,Ada Ashgrove\nthree,4,Cy Cedar\n")
    assert ASKED in collect(gradescope({"3": "Sam Lee", "2": "Ada Birch", "4": "Cy Cedar"})).stderr
    assert aliases()["2"] == "two"
    assert aliases()["3"] != "one"


@pytest.mark.parametrize(
    ("download", "column"),
    [
        (moodle({12: "Ann OAlder", 11: "Bo van Birch", 14: "Di Dune"}), "moodle_participant"),
        (canvas({12: "oalderann", 11: "vanbirchbo", 14: "dunedi"}), "canvas_id"),
        (gradescope({12: "Ann O'Alder", 11: "Bo van Birch", 14: "Di Dune"}), "gradescope_id"),
    ],
    ids=["Moodle", "Canvas", "Gradescope"],
)
@pytest.mark.parametrize("ids", [["20260041", "20260042", "20260043"], ["11", "12", "14"]])
def test_a_class_list_keeps_its_own_ids_even_if_the_site_has_them_for_others(download, column, ids):
    save("entry,id,name\n,{},Ann O'Alder\n,{},Bo van Birch\n,{},Cy Cedar\n".format(*ids))
    for _ in range(2):
        collect(download)
        assert [row["id"] for row in roster()] == [*ids, ""]
        assert [row[column] or "" for row in roster()] == ["12", "11", "", "14"]


@pytest.mark.parametrize("rows", [",1,Wei Yang\n,2,Yang Wei\n", ",1,Yang Wei\n"])
def test_canvas_runs_names_together_so_a_mirrored_one_is_not_guessed(rows):
    save(f"entry,id,name\n{rows}")
    assert ASKED in collect(canvas({4101: "yangwei"})).stderr
    assert [row["canvas_id"] for row in roster()][-1] == "4101"
    assert roster()[-1]["name"] == "yangwei"


def test_the_same_number_on_two_sites_is_not_one_person():
    collect(moodle({101: "Ann Alder"}), output="week1")
    collect(canvas({101: "birchbo"}), output="week2")
    assert len(roster()) == 2


@pytest.mark.parametrize(
    ("rows", "download"),
    [
        (
            "one,1001,ashgroveada\ntwo,1002,Nickname\n",
            canvas({1001: "ashgroveada", 1002: "birchbo"}),
        ),
        ("one,1,team\ntwo,2,team\n", canvas({4101: "team_1", 4102: "team_2"})),
        ("one,1,Participant\ntwo,2,Participant\n", moodle({1: "Participant", 2: "Participant"})),
        ("one,1,Jos├⌐ Ash\ntwo,2,Bo Birch\n", moodle({8: "José Ash", 9: "Bo Birch"})),
        ('one,1,José ASH\ntwo,2,"Birch, Bo"\n', moodle({8: "Jose Ash", 9: "Bo Birch"})),
        ("one,1,?ukasz Ash\ntwo,2,birch bo\n", moodle({1: "Łukasz Ash", 2: "Bo Birch"})),
        ("one,ada,Ada Ash\ntwo,bo,bo\n", {f"w-submissions/w-{u}/a.py": "" for u in ("ada", "bo")}),
    ],
)
def test_a_roster_of_version_1_keeps_its_aliases(rows, download):
    save(f"entry,id,name\n{rows}")
    assert collect(download).stderr == ""
    assert sorted(os.listdir("entries")) == ["one", "two"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("site", ["Moodle", "Canvas"])
def test_no_row_of_a_class_list_ever_gets_another_persons_work(site, seed):
    rng = random.Random(seed)
    names = [" ".join(rng.sample(["Wei", "Yang", "Sam", "Lee", "Ann"], 2)) for _ in range(12)]
    save("entry,id,name\n" + "".join(f",{who + 1},{name}\n" for who, name in enumerate(names)))
    for week in (1, 2, 3):
        first = 100 * week if site == "Moodle" else 100
        for _ in range(2):
            present = {first + who: names[who] for who in rng.sample(range(12), 8)}
            joined = {id: "".join(name.lower().split()[::-1]) for id, name in present.items()}
            collect(moodle(present) if site == "Moodle" else canvas(joined), output=f"week{week}")
            for who, row in enumerate(roster()[:12]):
                player = Path(f"week{week}", row["entry"] or "none", "player.py")
                assert not player.exists() or player.read_text() == signed(first + who)
