# Bug (lost_wake_up): a rack added just before the runner marks itself inactive gets no runner.
import threading
from collections import Counter
from itertools import islice

from scrabble_ref import PlayScrabble


def add_teeth(cells, spine, column, left, words, cancelled):
    """Cross the spine with words in every second column, until no tile is left."""
    if not left:
        return cells
    if column >= len(spine) or cancelled():
        return None
    letter = spine[column]
    pool = left + Counter(letter)
    teeth = (w for w in words if letter in w and all(w.count(c) <= pool[c] for c in w))
    for word in islice(teeth, 3):
        top = -word.index(letter)
        grown = cells | {(top + i, column): c for i, c in enumerate(word)}
        if done := add_teeth(grown, spine, column + 2, pool - Counter(word), words, cancelled):
            return done
    return add_teeth(cells, spine, column + 1, left, words, cancelled)


def comb(tiles, dictionary, rules, cancelled):
    words = [
        w for w in dictionary.words_from(tiles.replace("?", "")) if len(w) >= rules.min_word_length
    ]
    words.sort(key=lambda w: len(w) + 4 * len(set(w) & set("QZXJV")), reverse=True)
    for spine in words[:15]:
        cells = {(0, i): c for i, c in enumerate(spine)}
        if done := add_teeth(cells, spine, 0, Counter(tiles) - Counter(spine), words, cancelled):
            return done
    return None


class OnDemand(PlayScrabble):
    """Has a thread only while there is something to solve."""

    def __init__(self):
        self.mutex = threading.Lock()
        self.backlog = []
        self.active = False
        self.ended = False

    def start_competition(self, seat):
        while True:
            with self.mutex:
                self.backlog.append((seat.round, seat.tiles))
                needs_runner = not self.active
                self.active = True
            if needs_runner:
                threading.Thread(target=self.runner, args=(seat,)).start()
            seat.queue.latest()

    def newest(self):
        with self.mutex:
            job = self.backlog[-1] if self.backlog else None
            self.backlog.clear()
        return job

    def outdated(self):
        return self.ended or bool(self.backlog)

    def runner(self, seat):
        while job := self.newest():
            round, tiles = job
            cells = comb(tiles, seat.dictionary, seat.rules, self.outdated)
            if cells:
                seat.submit(cells, round=round)
        with self.mutex:
            self.active = False

    def stop_playing(self):
        self.ended = True
