import pytest

from scrabble_ref import Dictionary, ScrabbleError
from scrabble_ref.words.languages import LANGUAGES


@pytest.mark.parametrize(
    ("language", "word", "tiles"),
    [
        ("en", "naïve", "NAIVE"),
        ("en", "cafe\N{COMBINING ACUTE ACCENT}", "CAFE"),
        ("en", "йод", "ЙОД"),
        ("fr", "cœur", "COEUR"),
        ("de", "größe", "GRÖSSE"),
        ("es", "cañón", "CAÑON"),
        ("es", "an\N{COMBINING TILDE}o", "AÑO"),
        ("nl", "ĳs", "IJS"),
        ("it", "città", "CITTA"),
    ],
)
def test_only_accents_that_have_a_tile_are_kept(language, word, tiles):
    words = Dictionary([word], language=language)
    assert list(words) == [tiles]
    assert word in words and words.has_prefix(word)


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_every_tile_of_a_bag_is_a_letter_that_words_keep(language):
    assert language.bag.isalpha()
    assert language.fold(language.bag.lower()) == language.bag


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(ScrabbleError, match=r"'english'\. Choose from en, fr"):
        Dictionary(["cat"], language="english")
