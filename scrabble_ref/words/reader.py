"""Reading a word list from a file."""

from os import PathLike
from pathlib import Path

from scrabble_ref.bundled import bundled
from scrabble_ref.errors import ScrabbleError
from scrabble_ref.words.languages import Language


def read_words(source: str | PathLike[str], language: Language) -> list[str]:
    """The playable words of a UTF-8 file with one word a line."""
    path = bundled("dictionaries") / "english.txt" if source == "english" else Path(source)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ScrabbleError(
            f"{source}: {error.strerror}. Give the path of a word list, or 'english'."
        ) from None
    except UnicodeDecodeError:
        raise ScrabbleError(f"{source} is not UTF-8 text. Save it as UTF-8.") from None
    letters = frozenset(language.bag)
    lines = map(str.strip, language.fold(text).splitlines())
    words = [word for word in lines if len(word) > 1 and letters.issuperset(word)]
    if not words:
        raise ScrabbleError(f"{source} has no playable words. Give one word a line.")
    return words
