import pytest

from scrabble_ref import Dictionary, ScrabbleError


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("aardvark\nhouse\naqzxjqzxv\nthe\nzqxjvq\n")
    return path


@pytest.mark.parametrize(
    ("count", "kept"),
    [
        (1, "THE"),
        (2, "HOUSE THE"),
        (3, "AARDVARK HOUSE THE"),
        (4, "AARDVARK HOUSE THE ZQXJVQ"),
        (1000, "AARDVARK AQZXJQZXV HOUSE THE ZQXJVQ"),
    ],
)
def test_common_keeps_the_lists_most_frequent_words_and_adds_none(path, count, kept):
    assert list(Dictionary.load(path, common=count)) == kept.split()


def test_common_ranks_in_the_lists_language_with_accents_folded(path):
    path.write_text("the\nêtre\nhouse\n", encoding="utf-8")
    assert list(Dictionary.load(path, language="fr", common=1)) == ["ETRE"]


@pytest.mark.parametrize("count", [0, -1, 2.5, "10", True])
def test_common_is_a_positive_whole_number(path, count):
    with pytest.raises(ScrabbleError, match="common must be"):
        Dictionary.load(path, common=count)
