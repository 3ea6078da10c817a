"""Each language's tiles, and how its spelling is folded into them."""

import json
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from scrabble_ref.bundled import bundled
from scrabble_ref.errors import ScrabbleError

_LIGATURES = {"Œ": "OE", "Æ": "AE", "ẞ": "SS"}


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    system_list: str
    """Its file in /usr/share/dict. The Debian package is that name with a w before it."""
    capitalises_nouns: bool = False

    @property
    def bag(self) -> str:
        """One tile set, without its blanks."""
        return tile_set(self.name)

    def fold(self, text: str) -> str:
        """Spell text as tiles do: in capitals, keeping only the accents that have a tile."""
        if text.isascii():
            return text.upper()
        text = unicodedata.normalize("NFC", text.upper())
        for letter in set(text):
            if not letter.isascii() and letter not in self.bag:
                text = text.replace(letter, _plain(letter))
        return text


def _plain(letter: str) -> str:
    """A Latin letter without its accent. Other scripts are left as they are."""
    if letter in _LIGATURES:
        return _LIGATURES[letter]
    parts = unicodedata.normalize("NFKD", letter)
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return bare if letter.isalpha() and bare.isascii() and bare.isupper() else letter


def beyond(letters: Iterable[str], text: str) -> str:
    """What is left of `text` without those letters. It is far quicker than making a set of it."""
    return text.translate(dict.fromkeys(map(ord, letters)))


@cache
def tile_set(name: str) -> str:
    """The tiles of a named set. A square holds one letter, so CH, LL and RR are left out."""
    text = (bundled("dictionaries") / "tile-sets.json").read_text(encoding="utf-8")
    counts: dict[str, int] = json.loads(text)[name]["counts"]
    return "".join(tile * count for tile, count in counts.items() if len(tile) == 1)


LANGUAGES = {
    language.code: language
    for language in (
        Language("en", "english", "american"),
        Language("fr", "french", "french"),
        Language("de", "german", "ngerman", capitalises_nouns=True),
        Language("es", "spanish", "spanish"),
        Language("nl", "dutch", "dutch"),
        Language("it", "italian", "italian"),
    )
}


def language_for(code: str) -> Language:
    if code not in LANGUAGES:
        raise ScrabbleError(
            f"Unknown language {code!r}. Choose from {', '.join(LANGUAGES)}.", settings=["language"]
        )
    return LANGUAGES[code]
