"""Why a player misses rounds, in the words that `check` and a report share."""

from scrabble_ref.formatting import duration


def about_set_up(took: float, allowed: float, games: str = "every game") -> str:
    late = f" It starts {games} {duration(took - allowed)} late." if took > allowed else ""
    return f"Set-up takes {duration(took)} of the {allowed:g} s allowed.{late}"


def about_lag(seconds: float) -> str:
    return f"It does not notice a new tile for up to {duration(seconds)}."
