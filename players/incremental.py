"""Keeps its board: hooks each new tile on, and lifts its latest words only when it must."""

from collections import Counter
from functools import cache

from scrabble_ref import Dictionary, PlayScrabble, Seat

Square = tuple[int, int]
Cells = dict[Square, str]

PATIENCE = 400  # look-ups on one rack before passing
DIRECTIONS = [(0, 1), (1, 0)]


@cache  # set-up runs before every game
def rarities(dictionary: Dictionary) -> dict[str, float]:
    return {x: count**-0.5 for x, count in Counter("".join(dictionary)).items()}


class Incremental(PlayScrabble):
    def set_dictionary(self, dictionary: Dictionary) -> None:
        self.rarity = rarities(dictionary)

    def start_competition(self, seat: Seat) -> None:
        self.seat = seat
        self.boards: list[Cells] = [{}]  # the board after each word, so lifting one is easy
        while True:
            if self.mend():
                seat.submit(self.boards[-1])
            seat.queue.latest()

    def mend(self) -> bool:
        """Work until every tile is laid, patience runs out or a new tile arrives."""
        self.patience = PATIENCE
        while True:
            laid = Counter("?" if x.islower() else x for x in self.boards[-1].values())
            loose = list((Counter(self.seat.tiles) - laid).elements())
            if not loose or self.should_stop():
                return not loose
            if grown := self.grow(self.boards[-1], loose):
                self.boards.append(grown)
            elif not self.should_stop():
                lifted = self.seat.random.choice([1, 2, 2, 3, 5])
                del self.boards[max(1, len(self.boards) - lifted) :]

    def should_stop(self) -> bool:
        return self.patience <= 0 or not self.seat.queue.empty()

    def grow(self, cells: Cells, loose: list[str]) -> Cells | None:
        """A legal board with one more word, or with one word made longer."""
        random, shortest = self.seat.random, self.seat.rules.min_word_length
        # A whole large rack, or many blanks, would spell too many words to look through.
        letters = [tile for tile in loose if tile != "?"]
        hand = random.sample(letters, min(len(letters), shortest + 6))
        hand += "?" * min(loose.count("?"), max(1, shortest - len(hand)))
        stems = dict.fromkeys(run(cells, at, way) for at in cells or [(0, 0)] for way in DIRECTIONS)
        for stem, (row, column), (down, across) in sorted(
            stems, key=lambda found: (len(found[0]), random.random())
        ):
            if self.should_stop():
                break
            words = [w for w in self.seat.dictionary.words_from([*stem, *hand]) if stem in w]
            self.patience -= 1 + len(words) // 50
            # Rare letters go first, as they are the hardest to place. Noise varies the retries.
            words.sort(key=lambda word: -sum(self.rarity[x] for x in word) * random.uniform(1, 2))
            for word in words[:8]:
                grown, left = dict(cells), list(loose)
                for step, letter in enumerate(word, start=-word.index(stem)):
                    if (square := (row + step * down, column + step * across)) not in cells:
                        grown[square] = letter if letter in left else letter.lower()  # a blank
                        left.remove(letter if letter in left else "?")
                if len(grown) > len(cells) and self.is_legal(grown, grown.keys() - cells):
                    return grown
        return None

    def is_legal(self, cells: Cells, new: set[Square]) -> bool:
        """Whether every run of letters through the new tiles is a word."""
        texts = (run(cells, square, way)[0] for square in new for way in DIRECTIONS)
        shortest, dictionary = self.seat.rules.min_word_length, self.seat.dictionary
        return all(len(t) == 1 or (len(t) >= shortest and t in dictionary) for t in texts)


def run(cells: Cells, square: Square, direction: Square) -> tuple[str, Square, Square]:
    """The unbroken line of letters through a square: its text, first square and direction."""
    (row, column), (down, across) = square, direction
    while (row - down, column - across) in cells:
        row, column = row - down, column - across
    text = ""
    while letter := cells.get((row + len(text) * down, column + len(text) * across)):
        text += letter
    return text.upper(), (row, column), direction
