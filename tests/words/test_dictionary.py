import copy
import hashlib
import pickle
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrabble_ref import Dictionary, ScrabbleError


@pytest.fixture
def words():
    return Dictionary(["dog", "Cat", "CAT", " at\n", "", "cats"])


def test_words_are_capitals_sorted_and_unique(words):
    assert (list(words), len(words)) == (["AT", "CAT", "CATS", "DOG"], 4)


def test_look_ups_ignore_case(words):
    assert "cAt" in words
    assert not any(other in words for other in ["CA", "", None, 3, ["CAT"]])


def test_a_prefix_starts_a_word_or_is_one(words):
    assert all(map(words.has_prefix, ["", "c", "CAT", "cats", "DO"]))
    assert not any(map(words.has_prefix, ["AA", "B", "CATSS", "Z"]))


def test_words_from_uses_each_tile_once(words):
    assert words.words_from("tac") == ["AT", "CAT"]
    assert words.words_from(["?", "O", "T", "?"]) == ["AT", "CAT", "DOG"]
    assert Dictionary(["AA"]).words_from("AB") == []


def spelled(words, tiles):
    return sorted(
        w for w in set(words) if (Counter(w) - Counter(tiles)).total() <= tiles.count("?")
    )


@pytest.mark.parametrize(
    ("language", "letters"),
    [
        ("en", "AB"),
        ("en", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        ("de", "AÄOÖS"),
        ("es", "NÑA"),
        ("en", "ДЖИЙ"),
        ("en", "あいう"),
    ],
)
@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(data=st.data())
def test_words_from_agrees_with_brute_force(language, letters, data):
    words = data.draw(st.lists(st.text(letters, min_size=2, max_size=6), max_size=30))
    tiles = data.draw(st.text(letters + "Z", max_size=10)) + "?" * data.draw(st.integers(0, 4))
    assert Dictionary(words, language=language).words_from(tiles.lower()) == spelled(words, tiles)


def test_the_bundled_list_agrees_with_brute_force():
    english = Dictionary.load("english")
    short = [word for word in english if len(word) <= 6]
    assert english.words_from("QEEZ??") == spelled(short, "QEEZ??") != []


def test_a_dictionary_cannot_be_changed(words):
    for name in ("language", "digest", "words_from", "anything"):
        with pytest.raises(AttributeError):
            setattr(words, name, None)
        with pytest.raises(AttributeError):
            delattr(words, name)
    words.words_from("CAT").clear()
    assert words.words_from("CAT") == ["AT", "CAT"]


def test_a_dictionary_does_not_follow_its_source():
    source = ["CAT"]
    words = Dictionary(source)
    source.append("DOG")
    assert list(words) == ["CAT"]


def test_the_digest_depends_only_on_the_words():
    expected = hashlib.sha256(b"AT\nCAT").hexdigest()
    assert Dictionary(["cat", "at", "AT"]).digest == expected
    assert Dictionary(iter(["AT", "CAT"]), language="fr").digest == expected


def test_equal_dictionaries_have_the_same_words_and_language(words):
    assert len({words, Dictionary(words), Dictionary(words, language="fr"), Dictionary([])}) == 3


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_dictionary_survives_pickling(clone, indexed):
    words = Dictionary(["año", "no"], language="es")
    if indexed:
        words.words_from("")
    twin = clone(words)
    assert twin in {words}
    assert twin.words_from("oña") == ["AÑO"]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("english", r"Dictionary\.load"),
        (Path("words.txt"), r"Dictionary\.load"),
        ([1], "made of strings"),
        (None, "made of strings"),
        (["cat", "don't"], "DON'T.* cannot be spelled"),
    ],
)
def test_what_is_not_a_list_of_words_is_refused(source, advice):
    with pytest.raises(ScrabbleError, match=advice):
        Dictionary(source)


def test_a_file_is_loaded_without_its_unplayable_entries(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("café\r\na\r\ndon't\r\n\r\ncat\r\n", encoding="utf-8-sig")
    assert list(Dictionary.load(path)) == list(Dictionary.load(str(path))) == ["CAFE", "CAT"]


def test_a_missing_or_empty_file_is_named(tmp_path):
    (tmp_path / "empty.txt").touch()
    for name in ("missing.txt", "empty.txt"):
        with pytest.raises(ScrabbleError, match=name):
            Dictionary.load(tmp_path / name)
