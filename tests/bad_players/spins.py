"""Never looks at its queue, and swallows whatever is raised in it."""

import contextlib
import time

from scrabble_ref import PlayScrabble


class Spins(PlayScrabble):
    def start_competition(self, seat):
        print("spinning", flush=True)
        end = time.monotonic() + 100
        while time.monotonic() < end:
            with contextlib.suppress(BaseException):
                while time.monotonic() < end:
                    pass
