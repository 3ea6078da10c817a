"""Signs that a word list was misread, or does not suit the game."""

from collections.abc import Collection

from scrabble_ref.words.index import BLANK
from scrabble_ref.words.reading.account import INTENDED, Reading

MUCH = 0.2
ACCENTED = 0.1


def doubts_about(reading: Reading, language: str) -> list[str]:
    doubts = []
    lost = [drop for drop in reading.dropped if drop.reason not in INTENDED]
    total = len(reading.words) + sum(drop.entries for drop in reading.dropped)
    if (share := sum(drop.entries for drop in lost) / total) > MUCH:
        worst = max(lost, key=lambda drop: drop.entries)
        doubts.append(
            f"{share:.0%} of {reading.source} was dropped, most often as: {worst.reason} "
            f"({', '.join(worst.examples[:3])}). `scrabble-ref words` lists every reason."
        )
    if reading.unsure is not None:
        kept = reading.unsure not in reading.titles
        taken, mend = ("a word", "put # before it") if kept else ("a title", "move it down")
        doubts.append(
            f"{reading.unsure[:40]!r}, at the top of {reading.source}, was taken as {taken}. "
            f"If that is wrong, {mend}."
        )
    if reading.unexcluded:
        examples = [example for drop in reading.unexcluded for example in drop.examples]
        doubts.append(
            "Lines of the --exclude file that are not single words remove nothing, such as "
            f"{', '.join(map(repr, examples[:3]))}. Give one word a line."
        )
    if language == "en" and reading.accented > ACCENTED * total:
        doubts.append(
            f"Many words of {reading.source} have accents, and such letters do not fit the "
            "English bag. If it is in another language, give --language."
        )
    return doubts


def misfits(words: Collection[str], bag: str) -> list[str]:
    doubts, tiles = [], frozenset(bag) - {BLANK}
    text = "".join(words)
    if useless := sorted(tile for tile in tiles if tile not in text):
        doubts.append(
            f"The list's letters do not fit the bag: no word has {', '.join(useless)}, so a rack "
            "with such a tile has no board. Check --language, or give --bag."
        )
    if BLANK not in bag and (share := 1 - sum(map(tiles.issuperset, words)) / len(words)) > MUCH:
        doubts.append(
            f"The list's letters do not fit the bag: {share:.0%} of the words need a letter that "
            "it lacks. Check --language and --bag."
        )
    return doubts
