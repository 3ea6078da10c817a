"""A limit on a tournament, in games or in time, and how it is written."""

import math
import re
from typing import NamedTuple

from scrabble_ref.contest.schedule import MOST_GAMES
from scrabble_ref.errors import ScrabbleError

_SECONDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
}
_GAMES = r"(\d{1,15}|\d{1,3}(?:,\d{3}){1,4}) *games?"
_TIME = rf"(\d{{1,9}}(?:\.\d+)?) *({'|'.join(_SECONDS)})(?![a-z]) *"


class Budget(NamedTuple):
    games: int = MOST_GAMES
    """For the whole tournament, so stored games count."""
    seconds: float = math.inf
    """For one run."""

    @classmethod
    def parse(cls, text: object) -> "Budget":
        plain = str(text).strip().lower()
        if found := re.fullmatch(_GAMES, plain):
            budget = cls(games=int(found[1].replace(",", "")))
        elif re.fullmatch(f"(?:{_TIME})+", plain):
            parts = re.findall(_TIME, plain)
            budget = cls(seconds=sum(float(number) * _SECONDS[unit] for number, unit in parts))
        else:
            raise ScrabbleError(
                "--budget must be a time, such as 90s, 20m or 1h30m, or a number of games, such as "
                f"3000games, not {text!r}."
            )
        if not (budget.games and budget.seconds):
            raise ScrabbleError(f"--budget must be more than nothing, not {text!r}.")
        if budget.games > MOST_GAMES:
            raise ScrabbleError(f"--budget can be at most {MOST_GAMES:,} games, not {text!r}.")
        return budget
