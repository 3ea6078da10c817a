"""The examples in the manual run, in the order of their page, and its links lead somewhere.

They run in this process. A command that does not say otherwise gets a short word list, two games
and one worker, except that the README's keep the default list.
"""

import csv
import json
import os
import re
import runpy
import shlex
import shutil
import zipfile
from functools import partial

import pytest

from scrabble_ref import Dictionary
from scrabble_ref.cli import commands
from tests.classroom import counted, sql
from tests.commands import ROOT, call, run

README = ROOT / "README.md"
PAGES = [README, ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
COURSE = ROOT / "docs" / "tutorials" / "course.md"
COLLECT = ROOT / "docs" / "how-to" / "collect.md"
# The later pages use the database that the first one makes.
TOURNAMENT = [
    ROOT / "docs" / "how-to" / f"{name}.md" for name in ("tournaments", "appeals", "report")
]
BLOCK = re.compile(r"^```(python|sh|csv \S+|toml \S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
TESTED_ELSEWHERE = {
    "cluster.md": "test_cluster.py starts the scheduler and the workers",
    "other-languages.md": "test_other_languages.py plays the examples, where Node and Java are",
    "builds.md": "test_other_languages.py builds examples/c, where gcc is",
}


def examples(page):
    return [] if page.name in TESTED_ELSEWHERE else BLOCK.findall(page.read_text(encoding="utf-8"))


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.fixture(scope="module")
def short_list(tmp_path_factory):
    """With every short word, most racks have a board, and a search that succeeds ends soon."""
    words = {word for word in Dictionary.load("english-clean") if len(word) <= 4}
    words |= {*Dictionary.load("english-clean", common=5000)}
    path = tmp_path_factory.mktemp("words") / "short.txt"
    path.write_text("\n".join(sorted(words)))
    return path


def type_in(line, folder, savings):
    """Run one line as a shell would. The manual needs only quotes, comments and `> FILE`."""
    line, _, file = line.partition(" #")[0].partition(" > ")
    program, name, *arguments = shlex.split(line)
    assert program == "scrabble-ref" and not {"|", "&&", "<"} & {*arguments}, line
    open_flags = {option.opts[0] for option in commands.commands[name].params} - {*arguments}
    if "--budget" in arguments:
        open_flags.remove("--games")
    arguments += [f"{flag}={savings[flag]}" for flag in savings if flag in open_flags]
    if not file:
        return run(name, *arguments, cwd=folder).stdout
    printed = run(name, *arguments, cwd=folder, encoding="utf-8").stdout
    (folder / file.strip()).write_text(printed, encoding="utf-8")
    return ""


@pytest.fixture
def follow(short_list, tmp_path_factory):
    def follow(page, folder):
        """Run a page's examples in the folder, and return all that they printed."""
        printed, savings = "", {"--games": 2, "--workers": 1}
        if page != README:
            savings["--dictionary"] = short_list
        for language, code in examples(page):
            if saved := re.match(r"# (\w+\.py)\n", code):
                (folder / saved[1]).write_text(code, encoding="utf-8")
            elif language.startswith(("csv ", "toml ")):
                (folder / language.split()[1]).write_text(code, encoding="utf-8")
            elif language == "python":
                script = tmp_path_factory.mktemp("example") / "example.py"
                script.write_text(code, encoding="utf-8")
                main = partial(runpy.run_path, str(script), run_name="__main__")
                done = call(main, [str(script)], cwd=folder)
                assert done.returncode == 0, f"{code}\n{done.stderr}"
                printed += done.stdout
            elif not code.startswith("python3 -m venv"):  # .ci/run starts from these
                for line in filter(None, code.replace("\\\n", "").splitlines()):
                    printed += type_in(line, folder, savings)
        return printed

    return follow


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) and page not in [COURSE, COLLECT, *TOURNAMENT]],
    ids=lambda page: page.name,
)
def test_a_pages_examples_run(follow, page, tmp_path):
    printed = follow(page, tmp_path)
    assert "has a fault" not in printed
    assert "Set aside" not in printed


def test_the_pages_that_share_a_tournament_run(follow, tmp_path):
    assert "Set aside" not in "".join(follow(page, tmp_path) for page in TOURNAMENT)
    assert (tmp_path / "feedback" / "greedy.html").exists()


@pytest.fixture
def downloads(tmp_path):
    return shutil.copytree(ROOT / "examples" / "course", tmp_path / "course")


def test_collecting_says_how_to_go_on(follow, downloads):
    printed = follow(COLLECT, downloads)
    assert "scrabble-ref grade week1 --roster roster.csv" in printed
    assert "scrabble-ref tournament week1" in printed


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def racks_dealt(db, entry):
    query = "SELECT events FROM records JOIN games ON id = game WHERE players = ?"
    games = [json.loads(events) for (events,) in sql(db, query, json.dumps([entry]))]
    return {event["racks"][0] for game in games for event in game if event["kind"] == "deal"}


def test_the_course_goes_as_the_tutorial_promises(follow, downloads):
    follow(COURSE, downloads)
    alias = {row["name"]: row["entry"] for row in rows_of(downloads / "roster.csv")}
    one, two, three = alias["Student One"], alias["Student Two"], alias["Student Three"]
    assert {entry.name for entry in (downloads / "week1").iterdir()} == {one, two, three}
    assert {entry.name for entry in (downloads / "week2").iterdir()} == {one, three}

    stored = json.loads(run("standings", downloads / "grades1.db", "--json").stdout)
    grades = {row["name"]: row for row in stored["grades"]}
    assert [grades[name]["games"] for name in (one, two)] == [5, 5]
    assert "forbids the solver" in grades[three]["set_aside"]
    marks = [row["Grade"] for row in rows_of(downloads / "upload1" / "grades.csv")]
    assert marks == [*(f"{round(20 * grades[n]['solved'], 2):g}" for n in (one, two)), "0", ""]

    first_week = racks_dealt(downloads / "grades1.db", one)
    assert first_week == racks_dealt(downloads / "grades1.db", two)
    second_week = racks_dealt(downloads / "grades2.db", one)
    assert len(second_week - first_week) > len(second_week) / 2  # a rack may recur by chance

    assert len(counted(downloads / "tournament1.db")) == 20
    public = (downloads / "tournament1.html").read_text(encoding="utf-8")
    assert one in public
    assert "Student" not in public

    with zipfile.ZipFile(downloads / "upload1" / "feedback.zip") as archive:
        reports = {alias[n.split("_")[0]]: archive.read(n).decode() for n in archive.namelist()}
    assert set(reports) == {one, two, three}
    for entry, report in reports.items():
        assert [name for name in reports if name in report] == [entry]
    assert "forbids the solver" in reports[three]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    for path, heading in links:
        target = page.parent / path if path else page
        assert os.path.exists(target), path
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in map(anchor, headings), heading
