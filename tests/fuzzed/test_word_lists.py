from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Dictionary, ScrabbleError
from scrabble_ref.words.languages import LANGUAGES, language_for
from scrabble_ref.words.reading import files, reader

SAMPLES = [path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("words/samples/*"))]
PIECES = [text.encode() for text in [*'\n\t ,;|"#[]{}:/ßŉ\u0301\u2028', "word", "\\ud800"]]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("lists") / "list.txt"


@settings(max_examples=150)
@given(
    data=st.sampled_from(SAMPLES),
    edits=st.lists(
        st.tuples(st.integers(0, 80), st.sampled_from(PIECES) | st.binary()), max_size=4
    ),
    language=st.sampled_from(list(LANGUAGES)),
    column=st.none() | st.sampled_from([0, 1, 2, "word", "all", ""]),
    encoding=st.none() | st.sampled_from(["utf-16", "latin-1", "utf-7", "hex"]),
)
def test_a_damaged_list_is_read_or_clearly_refused(path, data, edits, language, column, encoding):
    for place, piece in edits:
        data = data[:place] + piece + data[place + 1 :]
    path.write_bytes(data)
    try:
        words = Dictionary.load(path, language=language, column=column, encoding=encoding)
    except ScrabbleError as error:
        assert str(path) in str(error)
    else:
        assert min(map(len, words)) >= 2
        assert set("".join(words)) <= set(language_for(language).bag)


def test_a_definition_that_has_lost_its_word_is_dropped(path):
    path.write_text("cat: a pet\ndog: a pet\n: a spread\nox: a beast\n")
    assert list(Dictionary.load(path)) == ["CAT", "DOG", "OX"]


@pytest.mark.parametrize("exclude", [7, [3], ["cat", None], b"cat"])
def test_exclude_must_be_a_file_or_words(path, exclude):
    path.write_text("cat\ndog\n")
    with pytest.raises(ScrabbleError, match="exclude takes a file or a collection of words"):
        Dictionary.load(path, exclude=exclude)


def test_an_encoding_with_a_nul_in_its_name_is_unknown(path):
    path.write_text("cat\ndog\n")
    with pytest.raises(ScrabbleError, match="no such encoding"):
        Dictionary.load(path, encoding="utf\0")


def test_only_so_many_quotes_are_removed_as_each_costs_a_copy(path):
    path.write_text("\n".join(["ant", "bee", '"""cat"""', '"' * 1000 + "dog" + '"' * 1000]))
    assert list(Dictionary.load(path)) == ["ANT", "BEE", "CAT"]


def test_a_long_run_of_accents_is_cut_short_as_sorting_it_is_quadratic(path):
    path.write_text("cafe\u0301\nb" + "\u0301\u0316" * 1000 + "\ndog\n", encoding="utf-8")
    reading = reader.read_list(path, language_for("en"))
    assert reading.words == ["CAFE", "DOG"]
    assert [len(entry) for [entry] in reading.dropped.values()] == [1 + files.MOST_MARKS]


@pytest.mark.parametrize("code", [code for code in LANGUAGES if code != "en"])
def test_a_languages_name_needs_its_tiles(code, tmp_path, monkeypatch):
    language = LANGUAGES[code]
    monkeypatch.setattr(reader, "SYSTEM_LISTS", tmp_path)
    (tmp_path / language.system_list).write_text("mare\n")
    with pytest.raises(ScrabbleError, match=f'language="{code}"'):
        Dictionary.load(language.name)
    assert Dictionary.load(language.name, language=code) == Dictionary(["mare"], language=code)


def test_a_file_may_have_a_languages_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("french").write_text("fries\n")
    assert list(Dictionary.load("french")) == ["FRIES"]
