"""The points of `contest.toml`, and the marks that `grade` and `check` make of them."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrabble_ref import ScrabbleError
from scrabble_ref.command_lines import for_shell
from scrabble_ref.contest.contest_file import read_contest
from scrabble_ref.contest.marks import Against, Evidence, mark_of
from scrabble_ref.game.attempts import Attempt
from scrabble_ref.races.finder import Effort
from scrabble_ref.races.findings import SEQUENTIAL, Exploration, Finding
from scrabble_ref.store.points import Points
from tests.classroom import IDLE, QUICK, hand_in, sql, toy_flags
from tests.commands import run
from tests.races.kit import NO_ROUND, SOUND, written

SOLVED = Attempt(1, "AA", "solved", True, 0.01)
PASSED = Attempt(1, "AA", "passed", True)
RACE, ADVICE = (Finding(kind, "a1", "", []) for kind in ("deadlock", "slow_to_cancel"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch, no_workers):
    monkeypatch.chdir(tmp_path)
    for module in ("contest.grading", "authors.check"):
        monkeypatch.setattr(f"scrabble_ref.{module}.Effort", lambda: Effort(80))


def set_points(lines):
    Path("contest.toml").write_text(f'isolation = "thread"\n[points]\n{lines}\n')


def grade(*flags, status=0):
    flags = [*toy_flags(Path()), "--games", 2, "--db", "g.db", "--json", *flags]
    done = run("grade", "entries", *flags, status=status)
    return done.stderr if status else {g["name"]: g for g in json.loads(done.stdout)["grades"]}


def marks(grades):
    return {name: grade["mark"] for name, grade in grades.items()}


def test_the_feedback_accounts_for_each_rack_that_was_lost():
    lost = [Attempt(1, "AA", outcome, True) for outcome in ("passed", "timeout", "left", "left")]
    illegal = Attempt(1, "AA", "passed", True, was_illegal=True)
    alone = [SOLVED, *lost, illegal, Attempt(1, "QQ", "passed", False)]
    [part] = mark_of(Evidence(alone=alone), Points(solved=20)).parts
    assert (part.points, part.out_of) == (3.33, 20)
    assert part.feedback == (
        "It solved 1 of 6 solvable racks. It handed in an illegal board for 1 rack. It passed on 1 "
        "rack. It ran out of time on 1 rack. It never tried 2 racks, as it had a fault or returned "
        "early."
    )


@pytest.mark.parametrize(
    ("attempt", "races", "points"),
    [
        (SOLVED, Exploration(80, threads=1), 5),
        (SOLVED, Exploration(80, [ADVICE], threads=1), 5),
        (SOLVED, Exploration(80, [ADVICE, RACE], threads=1), 0),
        (SOLVED, SEQUENTIAL, 0),
        (SOLVED, Exploration(80, threads=0), 0),
        (PASSED, Exploration(80, threads=1), 0),
        (PASSED, Exploration(inconclusive="It forks."), 0),
        (SOLVED, Exploration(9, [RACE], "It forks.", 1), 0),
        (SOLVED, Exploration(9, [ADVICE], "It forks.", 1), None),
        (SOLVED, Exploration(inconclusive="It forks."), None),
        (SOLVED, None, None),
    ],
)
def test_who_earns_the_points_for_concurrency(attempt, races, points):
    assert mark_of(Evidence(alone=[attempt], races=races), Points(concurrency=5)).points == points


@pytest.mark.parametrize(
    ("alone", "target", "points"),
    [([SOLVED], 0.02, 8), ([SOLVED], 0.005, 4), ([SOLVED, PASSED], 0.005, 2), ([PASSED], 1, 0)],
)
def test_speed_goes_by_the_target_and_the_share_solved(alone, target, points):
    assert mark_of(Evidence(alone=alone), Points(speed=8, speed_target=target)).points == points


def test_one_lucky_win_does_not_earn_all_the_points_against_a_rival():
    against = {"b": Against.of("a", "b", Counter(["a", None, None]))}
    evidence = Evidence(alone=[SOLVED, PASSED, PASSED, PASSED], against=against)
    assert mark_of(evidence, Points(against={"b": 8})).points == 2


@given(
    st.lists(st.integers(1, 10**5), min_size=3, max_size=3),
    st.lists(st.sampled_from([SOLVED, PASSED]), min_size=1),
    st.lists(st.sampled_from(["a", "b", None]), min_size=1),
)
def test_the_parts_add_up_and_none_passes_its_worth(cents, alone, winners):
    solved, speed, wins = (each / 100 for each in cents)
    points = Points(solved, 0, speed, 0.007, {"b": wins})
    against = {"b": Against.of("a", "b", Counter(winners))}
    mark = mark_of(Evidence(alone=alone, against=against), points)
    assert all(0 <= part.points <= part.out_of for part in mark.parts)
    assert mark.points == pytest.approx(sum(part.points for part in mark.parts))
    assert mark.points <= points.total


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("points = 20", "points is a heading"),
        ("solved = 20", "solved belongs under the heading [points]"),
        ("[points]\nsolved = 20\ncommon = 100", "common is under the heading [points]. Move it"),
        ("[points]\nsolve = 20", "no key solve. It has solved, concurrency"),
        ("[points]", "nothing under [points] has any"),
        ("[points]\nsolved = true", "solved takes a number, not True"),
        ('[points]\nsolved = "20%"', "solved takes a number"),
        *((f"[points]\nsolved = {n}", "Give from 0 to") for n in (-1, "nan", "inf", 0.333)),
        *(
            (f"[points]\n{keys}", "Give both")
            for keys in ("speed = 5", "solved = 1\nspeed-target = nan")
        ),
        ("[points]\nagainst = 5", "as in against.greedy = 10"),
        ("[points]\nagainst.mine.py = 5", "with no folder or ending"),
    ],
)
def test_points_that_will_not_do_are_refused(text, message):
    Path("contest.toml").write_text(text)
    with pytest.raises(ScrabbleError) as error:
        read_contest(Path("contest.toml"))
    assert message in str(error.value)


def test_new_points_play_only_a_new_rivals_games():
    hand_in(Path("entries"), quick=QUICK, idle=IDLE, broken="def oops(:")
    assert marks(grade("--isolation", "thread")) == {"broken": 0, "idle": 0, "quick": 100}
    alone = sql("g.db", "SELECT * FROM games")
    set_points("solved = 7.5\nagainst.mine = 2")
    assert "Put mine.py beside the contest file" in grade(status=2)
    Path("mine.py").write_text(IDLE)
    assert marks(grade()) == {"broken": 0, "idle": 0, "quick": 9.5}
    assert sql("g.db", "SELECT * FROM games WHERE players NOT LIKE '%mine%'") == alone

    Path("contest.toml").unlink()
    assert marks(grade("--isolation", "thread"))["quick"] == 9.5
    rows = run("standings", "g.db", "--csv", encoding="utf-8").stdout.split()
    assert rows[0].endswith(",mark,points_solved,points_against_mine")
    assert rows[-1].endswith(",9.5,7.5,2")
    assert "quick 7.5 2 9.5" in " ".join(run("standings", "g.db").stdout.split())


def test_check_gives_the_mark_that_grade_does_and_leaves_a_secret_rival_open():
    set_points("solved = 10\nconcurrency = 5\nagainst.mine = 2")
    Path("mine.py").write_text(IDLE)
    for name, source in {"sound": SOUND, "racy": NO_ROUND}.items():
        written(Path("entries"), source, name)
    graded, flags = grade(), [*toy_flags(Path()), "--games", 2]
    said = run("check", "entries/sound.py", "entries/racy.py", *flags, "--json").stdout
    checked = {player["name"]: player for player in json.loads(said)["players"]}
    assert marks(checked) == marks(graded) == {"sound": 17, "racy": 12}
    assert checked["racy"]["parts"] == graded["racy"]["parts"]
    assert "wrong_rack" in graded["racy"]["parts"][1]["feedback"]
    Path("mine.py").unlink()
    Path("quick.py").write_text(QUICK)
    assert "10 of 17 so far, with 2 still open" in run("check", "quick.py", *flags).stdout


def test_an_inconclusive_run_waits_for_the_teacher_whose_word_holds_until_the_entry_changes():
    hand_in(Path("entries"), quick=QUICK)
    assert "decides nothing" in grade("--concurrency", "quick=no", status=2)
    set_points("solved = 10\nconcurrency = 5")
    assert marks(grade()) == {"quick": 10}
    sql("g.db", "UPDATE explorations SET result = json_set(result, '$.inconclusive', 'It forks.')")
    assert marks(grade()) == {"quick": None}
    shown = run("standings", "g.db")
    assert "is for you to decide. It forks." in shown.stdout

    Path("roster.csv").write_text("entry,id,name\nquick,1,Ada\n")
    done = run("hand-back", "g.db", "--roster", "roster.csv", "-o", ".")
    assert Path("grades.csv").read_text(encoding="utf-8").split()[1] == "1,Ada,"
    assert "no mark yet" in done.stdout and for_shell(["--concurrency", "quick=yes"]) in done.stderr

    assert "no entry of that name" in grade("--concurrency", "nobody=yes", status=2)
    assert "=yes, =no or =auto" in grade("--concurrency", "quick", status=2)
    assert marks(grade("--concurrency", "quick=no")) == {"quick": 10}
    assert marks(grade("--concurrency", "quick=yes")) == marks(grade()) == {"quick": 15}
    assert marks(grade("--concurrency", "quick=auto")) == {"quick": None}
    grade("--concurrency", "quick=yes")
    assert marks(grade("--replay", "quick")) == {"quick": 15}
    hand_in(Path("entries"), quick=f"{QUICK}# changed")
    assert marks(grade("--replay-changed")) == {"quick": 10}
