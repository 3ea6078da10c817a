"""Never gets as far as defining a player."""

import time

END = time.monotonic() + 100
while time.monotonic() < END:
    pass
