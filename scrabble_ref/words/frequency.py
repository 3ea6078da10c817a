"""Ranking words by how common they are.

wordfreq only ranks: its lists are full of names and abbreviations, so it never decides that
a word is legal. Its data may not be exported, so it is read at run time and never stored.
"""

from collections.abc import Collection

from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.languages import Language


def most_common(words: Collection[str], count: int, language: Language) -> list[str]:
    """The `count` most frequent of `words`. Those that wordfreq has never met come last."""
    if isinstance(count, bool) or not isinstance(count, int) or count < 1:
        raise ScrabbleError(f"common must be a whole number of words, 1 or more, not {count!r}.")
    import wordfreq  # slow to import

    kept: dict[str, None] = {}
    for word in map(language.fold, wordfreq.iter_wordlist(language.code)):
        if word in words:
            kept[word] = None
            if len(kept) == count:
                return list(kept)
    unranked = sorted((word for word in words if word not in kept), key=lambda w: (len(w), w))
    return [*kept, *unranked][:count]
