"""A knockout, as page/bracket.js reads it."""

from collections.abc import Mapping
from typing import Any

from scrabble_ref.contest.knockout import Knockout, outcome_of
from scrabble_ref.formatting import printable
from scrabble_ref.store.bracket import first_round


def bracket_of(knockout: Knockout) -> dict[str, Any]:
    """Names stand for themselves, as a seed may since have left the standings."""

    def shown(name: str | None) -> str | None:
        return name and printable(name)

    return {
        "winner": shown(knockout.winner),
        "seeds": list(map(shown, knockout.seeds)),
        "lines": list(map(shown, first_round(knockout.seeds))),
        "rounds": knockout.rounds,
        "rules": knockout.rules,
        "outOfDate": knockout.out_of_date,
        "matches": [
            {
                "round": match.round,
                "place": match.place,
                "players": list(map(shown, match.players)),
                "winner": shown(match.winner),
                "outcome": printable(outcome_of(match)),
                "games": [{"id": each.game, "winner": shown(each.winner)} for each in match.games],
            }
            for match in knockout.matches
        ],
        "replays": [],
    }


def games_to_replay(knockout: Knockout, author: str | None, places: Mapping[str, int]) -> list[int]:
    """The final's come first."""
    return [
        each.game
        for match in reversed(knockout.matches)
        if author in (None, *match.players) and places.keys() >= set(match.players)
        for each in match.games
    ]
