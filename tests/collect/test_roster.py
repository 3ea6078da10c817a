"""Everybody keeps their entry's name, whatever a spreadsheet has done to the roster."""

import os
from pathlib import Path

import pytest

from scrabble_ref.collect.aliases import ADJECTIVES, NOUNS, new_alias
from tests.collect.kit import PLAYER, ada, aliases, collect, command, moodle, roster

CANVAS = ada({"player.py": PLAYER}) | {"birchbo_LATE_1002_60000_player.py": PLAYER}


def gradescope(people):
    metadata = "".join(
        f"submission_{n}:\n  :submitters:\n  - :name: '{name}'\n    :sid: '{id}'\n"
        for n, (id, name) in enumerate(people.items())
    )
    players = {f"submission_{n}/player.py": PLAYER for n in range(len(people))}
    return players | {"submission_metadata.yml": metadata}


def save(text, encoding="utf-8"):
    Path("roster.csv").write_bytes(text.encode(encoding, "replace"))


def test_an_alias_is_drawn_at_random():
    assert len({new_alias("Ada Ashgrove", ()) for _ in range(10)}) > 1


def test_an_alias_is_never_taken_and_never_part_of_the_name():
    taken = {f"{a}-{b}" for a in ADJECTIVES for b in NOUNS} - {"merry-comet", "calm-harp"}
    assert new_alias("Merry Brandy", taken) == "calm-harp"
    assert new_alias("Merry Harp", taken).endswith("-2")


def test_somebody_who_misses_a_week_keeps_their_alias():
    collect(CANVAS, output="week1")
    first = aliases()
    assert first["1002"] in collect(ada({"player.py": PLAYER}), output="week2").stdout
    assert os.listdir("week2") == [first["1001"]]
    assert [row["late"] for row in roster()] == ["no", ""]
    collect(CANVAS, output="week3")
    assert aliases() == first


def test_moodle_is_followed_by_name_because_its_ids_change():
    collect(moodle({1: "Ada Ashgrove", 2: "Bo Birch", 3: "Cy Cedar"}), output="week1")
    first = aliases()
    collect(moodle({1: "Bo Birch", 3: "Di Dune", 9: "Ada Ashgrove"}), output="week2")
    names = {row["name"]: row["entry"] for row in roster()}
    assert [names[name] for name in ("Ada Ashgrove", "Bo Birch", "Cy Cedar")] == [*first.values()]
    assert names["Di Dune"] not in first.values()


def test_moodles_namesakes_are_kept_apart_and_never_guessed():
    collect(moodle({1: "Sam Lee", 2: "Sam Lee"}))
    first = aliases()
    assert collect(moodle({1: "Sam Lee", 2: "Sam Lee"})).stderr == ""
    assert aliases() == first
    assert "same name" in collect(moodle({8: "Sam Lee"}), output="week2").stderr
    assert aliases()["8"] not in first.values()
    save(f"entry,id,name\n{first['1']},1,Sam Lee\n{first['2']},8,Sam Lee\n")
    collect(moodle({8: "Sam Lee"}), output="mended")
    assert os.listdir("mended") == [first["2"]]


def test_where_ids_last_a_new_name_is_the_same_person_and_a_new_id_is_not():
    save("entry,id,name\none,1,Sam Lee\ntwo,2,Ada Ashgrove\n")
    collect(gradescope({"3": "Sam Lee", "2": "Ada Birch"}))
    assert aliases()["2"] == "two"
    assert aliases()["3"] != "one"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "windows-1252", "utf-16"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_roster_keeps_the_teachers_edits(separator, encoding):
    text = "Mark|Name|ID|Entry\r\n=1+1|Łukasz Elm|2|Équipe 2\r\n|||\r\n9|düne di|1| first \r\n"
    save(text.replace("|", separator), encoding)
    collect(moodle({11: "Dí Düne", 12: "Łukasz Elm"}))
    assert roster(separator) == [
        {"Mark": "=1+1", "Name": "Łukasz Elm", "ID": "12", "Entry": "Équipe 2", "late": ""},
        {"Mark": "9", "Name": "düne di", "ID": "11", "Entry": "first", "late": ""},
    ]


@pytest.mark.parametrize(
    ("ids", "saved_as"),
    [
        (["007", "0012"], ["7", "12"]),
        (["007", "7"], ["7", "7"]),
        (["1001", "1002"], ["1001.0", '"1,002"']),
        (["123456789012", "123456789013"], ["1.23457E+11", '"1,23457E+11"']),
        (["1", "2"], ["", ""]),
    ],
)
def test_an_id_that_a_spreadsheet_took_for_a_number_is_put_right(ids, saved_as):
    save(f"entry,id,name\ntwo,{saved_as[1]},Bo Birch\none,{saved_as[0]},Ada Ashgrove\n")
    collect(gradescope({ids[0]: "Ada Ashgrove", ids[1]: "Bo Birch"}))
    assert aliases() == {ids[0]: "one", ids[1]: "two"}


def test_a_name_that_looks_like_a_formula_stays_text():
    collect(moodle({1: "=SUM(A1)", 2: "@bo"}), output="week1")
    first = [row["entry"] for row in roster()]
    collect(moodle({3: "=SUM(A1)", 4: "@bo"}), output="week2")
    assert [(row["entry"], row["name"]) for row in roster()] == [
        (first[0], "'=SUM(A1)"),
        (first[1], "'@bo"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("entry,id,name\nOne,1001,a\none,1002,b\n", "rows 2 and 3"),
        ("entry,id,name\none,1001,a\ntwo,1001,b\n", "2 rows have the id 1001"),
        ("student,mark\nAda,9\n", "not a roster"),
        *(
            (f"entry,id,name\n{name},1001,a\n", "row 2")
            for name in ("../out", "/out", "a\\b", ".hidden", "NUL", "a.db", "a.", "a" * 61)
        ),
    ],
)
def test_a_bad_roster_is_refused_and_nothing_is_written(text, cause):
    save(text)
    assert cause in collect(CANVAS, status=2).stderr
    assert sorted(os.listdir()) == ["export.zip", "roster.csv"]
    assert Path("roster.csv").read_bytes() == text.encode()


def test_the_roster_lies_beside_the_folder_and_never_in_it():
    collect(CANVAS, output=".", status=2)
    inside = ["collect", "export.zip", "-o", "entries", "--roster", "entries/roster.csv"]
    assert "real names" in command(*inside, status=2).stderr
    command("collect", "export.zip", "-o", "entries")
    assert list(roster()[0]) == ["entry", "id", "name", "late"]


def test_the_roster_outranks_real_names_with_a_warning():
    collect(moodle({1: "Ada Ashgrove"}), "--real-names")
    assert "real names: Ada Ashgrove" in collect(moodle({1: "Ada Ashgrove", 2: "Bo Birch"})).stderr
    assert aliases()["2"] in collect("export.zip", "--real-names").stderr


def test_a_changed_name_on_moodle_is_known_in_the_same_assignment_and_warned_of_in_the_next():
    save("entry,id,name\none,1,Nickname\ntwo,2,Bo Birch\n")
    collect(moodle({1: "Ada Ashgrove", 2: "Bo Birch"}))
    assert aliases() == {"1": "one", "2": "two"}
    done = collect(moodle({8: "Ada Ashgrove", 9: "Bo Birch"}), output="week2")
    assert f"no row for {aliases()['8']}" in done.stderr
