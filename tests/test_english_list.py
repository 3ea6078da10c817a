"""The bundled word list, and the script that builds it."""

import codecs
import re
import shutil
import string
import subprocess
import sys
from itertools import filterfalse
from pathlib import Path

import pytest

from scrabble_ref import Dictionary

DICTIONARIES = Path(__file__).resolve().parents[1] / "dictionaries"


def reviewed(name: str) -> list[str]:
    return re.sub(r"#.*", "", (DICTIONARIES / name).read_text(encoding="utf-8")).split()


@pytest.fixture(scope="module")
def english() -> set[str]:
    return set((DICTIONARIES / "english.txt").read_text(encoding="ascii").split())


def test_the_list_is_sorted_lower_case_words_one_to_a_line(english: set[str]) -> None:
    lines = (DICTIONARIES / "english.txt").read_bytes().decode("ascii").split("\n")
    assert list(filterfalse(re.compile("[a-z]{2,}").fullmatch, lines)) == [""]
    assert lines == [*sorted(lines[:-1]), ""] and len(lines) == len(english) + 1


def test_the_readme_gives_the_true_counts(english: set[str]) -> None:
    readme = (DICTIONARIES / "README.md").read_text(encoding="utf-8")
    assert f"{len(english):,} words" in readme
    assert f"Remove the {len(reviewed('english-remove.txt'))} " in readme
    assert f"Add the {len(reviewed('english-add.txt'))} " in readme


def test_both_reviewed_lists_have_been_applied(english: set[str]) -> None:
    assert english.isdisjoint(reviewed("english-remove.txt"))
    assert english.issuperset(reviewed("english-add.txt"))


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("qi za ok blog selfie", id="newer words"),
        pytest.param("aa aw hm op bot intro max app", id="filed as abbreviations"),
        pytest.param("color colour realize realise", id="every spelling"),
        pytest.param("cafe naive jalapeno", id="folded accents"),
        pytest.param("cwm nth tsk", id="no vowel"),
        pytest.param("mi mix xi", id="like Roman numerals"),
    ],
)
def test_ordinary_words_are_in(english: set[str], words: str) -> None:
    assert set(words.split()) - english == set()


@pytest.mark.parametrize(
    "words",
    [
        pytest.param("kb lm csc hhd kg mph", id="units"),
        pytest.param("etc dept govt", id="abbreviations"),
        pytest.param("ii iv lx xiv", id="Roman numerals"),
        pytest.param("london tuesday", id="names"),
        pytest.param("didnt youre", id="contractions"),
    ],
)
def test_what_no_word_game_allows_is_out(english: set[str], words: str) -> None:
    assert english & set(words.split()) == set()


def test_no_letter_has_a_plural_unless_that_is_a_word(english: set[str]) -> None:
    plurals = {f"{letter}s" for letter in string.ascii_lowercase}
    assert english & plurals == {"as", "es", "is", "os", "us"}


def test_the_notice_names_every_copyright_holder() -> None:
    notice = (DICTIONARIES / "SCOWL-LICENSE.txt").read_text(encoding="utf-8")
    for holder in ("Atkinson", "Princeton", "Beresford", "Titze", "Kuenning"):
        assert holder in notice


@pytest.fixture(scope="module")
def clean() -> set[str]:
    return {word.lower() for word in Dictionary.load("english-clean")}


def test_the_clean_list_is_english_less_the_omitted_words(english, clean):
    omitted = [codecs.decode(word, "rot13") for word in reviewed("english-clean-omits.txt")]
    assert clean < english
    assert sorted(english - clean) == sorted(omitted)
    assert f"without the {len(omitted)} words" in (DICTIONARIES / "README.md").read_text("utf-8")


@pytest.mark.parametrize("stem", ["shpx", "phag", "^avttre", "juber", "ovgpu", "^snttbg", "^xvxr"])
def test_the_clean_list_has_no_form_or_compound_of(english, clean, stem):
    pattern = re.compile(codecs.decode(stem, "rot13"))
    assert any(map(pattern.search, english))
    assert list(filter(pattern.search, clean)) == []


def test_the_clean_list_keeps_harmless_words_that_contain_an_omitted_one(clean):
    assert {"assess", "class", "cocktail", "raccoon", "shiitake", "spices", "title"} <= clean


def test_a_file_named_like_the_clean_list_is_read_instead(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "english-clean").write_text("cat\ndog\n")
    assert list(Dictionary.load("english-clean")) == ["CAT", "DOG"]


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """A copy of the script, with its own reviewed lists and a one-file SCOWL."""
    shutil.copy(DICTIONARIES / "build_english.py", tmp_path)
    (tmp_path / "english-remove.txt").write_text("")
    (tmp_path / "english-add.txt").write_text("")
    (tmp_path / "scowl").mkdir()
    (tmp_path / "scowl/english-words.10").write_text("dog\ncat\n")
    return tmp_path


def build(folder: Path, scowl: str = "scowl") -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "build_english.py", scowl]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=60, check=False
    )


def built(folder: Path) -> bytes:
    result = build(folder)
    assert result.returncode == 0, result.stderr
    return (folder / "english.txt").read_bytes()


def refusal(folder: Path, scowl: str = "scowl") -> str:
    result = build(folder, scowl)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert not (folder / "english.txt").exists()
    return result.stderr


def test_the_script_merges_the_word_files_up_to_size_80(folder: Path) -> None:
    (folder / "scowl/british-words.80").write_text("colour\ncat\n")
    for name in ("english-words.95", "english-abbreviations.10", "english-words.10.bak"):
        (folder / "scowl" / name).write_text("unwanted\n")
    assert built(folder) == b"cat\ncolour\ndog\n"


def test_the_script_skips_what_tiles_cannot_spell(folder: Path) -> None:
    (folder / "scowl/english-words.20").write_text("a\nParis\npH\ncat's\nx-ray\nad hoc\n\n")
    assert built(folder) == b"cat\ndog\n"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_the_script_folds_accents(folder: Path, encoding: str) -> None:
    (folder / "scowl/english-words.20").write_text("café\nsmørbrød\n", encoding=encoding)
    assert built(folder) == b"cafe\ncat\ndog\nsmorbrod\n"


def test_the_script_applies_both_reviewed_lists(folder: Path) -> None:
    (folder / "english-remove.txt").write_text("# not cat\ndog\n")
    (folder / "english-add.txt").write_text("max aa  # two on a line\n")
    assert built(folder) == b"aa\ncat\nmax\n"


@pytest.mark.parametrize("scowl", ["absent", ".", "english-add.txt"])
def test_a_missing_scowl_says_how_to_get_it(folder: Path, scowl: str) -> None:
    assert "apt-get install scowl" in refusal(folder, scowl)


def test_a_missing_reviewed_list_is_named(folder: Path) -> None:
    (folder / "english-add.txt").unlink()
    assert "english-add.txt" in refusal(folder)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("english-remove.txt", "emu", "english-remove.txt: not in SCOWL: emu."),
        ("english-add.txt", "cat", "english-add.txt: already in SCOWL: cat."),
        ("english-add.txt", "aa\nMax", "english-add.txt, line 2: 'Max' is not a word."),
    ],
)
def test_a_wrong_reviewed_word_is_named(folder: Path, name: str, text: str, message: str) -> None:
    (folder / name).write_text(text)
    assert message in refusal(folder)
