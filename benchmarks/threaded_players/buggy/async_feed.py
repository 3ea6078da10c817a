# Bug (wrong_rack): the feeder can take a tile just before the loop gives up on the old rack.
import asyncio
import queue
import threading
from collections import Counter
from contextlib import suppress
from itertools import islice

from scrabble_ref import GameOver, PlayScrabble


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


class AsyncFeed(PlayScrabble):
    def start_competition(self, seat):
        asyncio.run(self.main(seat))

    def feed(self, seat, loop, racks):
        try:
            while True:
                try:
                    draw = seat.queue.latest(timeout=60)  # with a time-out, this is not a pass
                except queue.Empty:
                    continue
                loop.call_soon_threadsafe(racks.put_nowait, (draw.round, draw.tiles))
        except GameOver:
            with suppress(RuntimeError):  # the loop has closed already
                loop.call_soon_threadsafe(racks.put_nowait, None)
        except RuntimeError:  # the loop has closed already
            return

    async def main(self, seat):
        racks = asyncio.Queue()
        racks.put_nowait((seat.round, seat.tiles))
        args = (seat, asyncio.get_running_loop(), racks)
        threading.Thread(target=self.feed, args=args, daemon=True).start()
        while rack := await racks.get():
            round, tiles = rack
            cells = await asyncio.to_thread(
                comb, tiles, seat.dictionary, seat.rules, lambda: not racks.empty()
            )
            if cells:
                seat.submit(cells, round=round)
            elif racks.empty():
                seat.give_up()
