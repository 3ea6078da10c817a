"""The knockout that may end a tournament: seeding it, playing it, and what came of it.

Its games are stored with the others, but count in no standings. They are never struck out: a
bracket stays as it was played, and is out of date once the standings have changed.
"""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from scrabble_ref.errors import ScrabbleError, require_count
from scrabble_ref.formatting import count
from scrabble_ref.store.bracket import REPLAYS, KnockoutPlan, Match
from scrabble_ref.store.database import Store
from scrabble_ref.store.fixture import Fixture

BEST_OF = 5
MOST_BEST_OF = 99

_log = logging.getLogger("scrabble_ref")


@dataclass(frozen=True)
class Knockout:
    winner: str | None
    """None until the final has ended."""
    matches: list[Match]
    """Those whose players are known. A bye is no match."""
    seeds: list[str]
    byes: list[str]
    best_of: int
    out_of_date: bool
    replaced: int
    """How many other knockouts the tournament has had. An organiser could pick among them."""

    @property
    def rounds(self) -> list[str]:
        """Their names."""
        sizes = [2**n for n in range((len(self.seeds) - 1).bit_length(), 0, -1)]
        names = {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}
        return [names.get(size, f"Round of {size}") for size in sizes]

    @property
    def rules(self) -> str:
        return (
            f"Each match is the best of {self.best_of}. A drawn game is played again up to "
            f"{REPLAYS} times. Then the leader goes through or, if they are level, the higher seed."
        )

    @property
    def history(self) -> str | None:
        others = f"{count(self.replaced, 'other')}, with other seeds, entries or lengths of match"
        return f"This knockout has taken the place of {others}." if self.replaced else None

    def warnings(self) -> Iterator[str]:
        if self.history:
            yield self.history
        if self.out_of_date:
            yield (
                "The knockout is out of date: the standings have changed since it was seeded. "
                "Run the tournament with --knockout again to bring it up to date."
            )
        elif self.winner is None:
            yield "The knockout is not finished. Run its command again to resume."


def outcome_of(match: Match) -> str:
    """One sentence, for a terminal and a report alike."""
    if match.winner is None:
        return f"{' and '.join(match.players)} stand at {match.wins[0]}–{match.wins[1]}."
    [loser] = set(match.players) - {match.winner}
    score = f"{max(match.wins)}–{min(match.wins)}"
    if match.decided_by == "wins":
        return f"{match.winner} beats {loser} {score}."
    why = "the higher seed" if match.decided_by == "seed" else "the leader"
    return (
        f"{match.winner} goes through against {loser} at {score} as {why}, after "
        f"{REPLAYS + 1} drawn games in a row."
    )


def knockout_of(store: Store) -> Knockout | None:
    if not (plans := store.knockouts()):
        return None
    plan = plans[-1]
    matches = store.matches(plan)
    winner = next((match.winner for match in matches if match.round == plan.rounds), None)
    byes = plan.seeds[: 2**plan.rounds - len(plan.seeds)]
    is_stale = plan.counted != store.counted()
    return Knockout(winner, matches, plan.seeds, byes, plan.best_of, is_stale, len(plans) - 1)


def check_request(size: int | None, best_of: int | None) -> None:
    if size is not None:
        require_count("knockout", size, least=2)
    if best_of is None:
        return
    require_count("best_of", best_of, least=1)
    if size is None:
        raise ScrabbleError("--best-of is the length of a knockout's matches. Add --knockout N.")
    if best_of % 2 == 0 or best_of > MOST_BEST_OF:
        raise ScrabbleError(
            f"--best-of must be an odd number up to {MOST_BEST_OF}, so that one player wins most "
            f"of the games, not {best_of}."
        )


def require_seeds(size: int | None, names: Collection[str], able_to: str = "can play") -> None:
    if size is not None and size > len(names):
        raise ScrabbleError(
            f"--knockout {size} needs {size} entries, but only {len(names)} {able_to}. "
            "Give a smaller number."
        )


def seed(
    store: Store, order: Sequence[str], present: Collection[str], size: int, best_of: int | None
) -> KnockoutPlan:
    """Seed the first of `order` that are `present`. If that was done before, its games stand."""
    seeds = [name for name in order if name in present][:size]
    require_seeds(size, seeds, "have played a game")
    if absent := [name for name in order[: order.index(seeds[-1])] if name not in present]:
        _log.warning(f"Not entered this time, so not in the knockout: {', '.join(absent)}.")
    earlier, entries = store.knockouts(), store.entries()
    best_of = best_of or (earlier[-1].best_of if earlier else BEST_OF)
    plan = KnockoutPlan(seeds, [entries[name].cohort for name in seeds], best_of, store.counted())
    store.set_plan("knockouts", [*(each for each in earlier if each.id != plan.id), plan])
    return plan


def next_games(plan: KnockoutPlan, matches: Sequence[Match]) -> list[Fixture]:
    """One for each open match, as whether there is another depends on it."""
    still_open = [match for match in matches if match.winner is None]
    return [Fixture(match.table, len(match.games), knockout=plan.id) for match in still_open]


def fewest_left(plan: KnockoutPlan, matches: Sequence[Match]) -> int:
    """The games to come, if each match's leader wins them all."""
    needed = plan.best_of // 2 + 1
    won = sum(needed if match.winner else max(match.wins) for match in matches)
    return (len(plan.seeds) - 1) * needed - won
