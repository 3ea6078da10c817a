"""The data for each player's page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy

from scrabble_ref.tournament.store import Store
from scrabble_ref.views.report.missed import Missed
from scrabble_ref.views.report.packing import Budget, in_turns, packed
from scrabble_ref.views.report.privacy import Audience
from scrabble_ref.views.report.survey import MOST_EXAMPLES, Notes

MOST_SIZES = 60
MOST_RIVALS = 300
SECTIONS = ("faults", "illegal", "missed", "printed")

Data = dict[str, Any]


def figures(notes: Notes, missed: Missed, places: Mapping[str, int]) -> Data:
    """A player's page with no examples in it yet."""
    return {
        "times": times([notes]),
        "rivals": sorted(
            [places[rival], notes.beat[rival], games]
            for rival, games in notes.met.most_common(MOST_RIVALS)
        ),
        "totals": {
            "faults": notes.faults.total,
            "illegal": notes.illegal.total,
            "givenUp": notes.given_up,
            "solvable": len(missed.boards),
            "impossible": missed.impossible,
        },
        **{section: [] for section in SECTIONS},
    }


def times(players: Iterable[Notes]) -> list[list[int]]:
    """For each rack size: its boards, and their median and 90th percentile in microseconds."""
    by_size = defaultdict(list)
    for notes in players:
        for size, seconds in notes.seconds.items():
            by_size[size].append(seconds)
    rows = []
    for size in sorted(by_size)[:: len(by_size) // (MOST_SIZES + 1) + 1]:
        pooled = numpy.concatenate(by_size[size], dtype=float) * 1e6
        rows.append([size, len(pooled), *map(round, numpy.percentile(pooled, [50, 90]))])
    return rows


def examples(
    name: str, notes: Notes, missed: Missed, store: Store, audience: Audience
) -> Iterator[tuple[str, Data]]:
    """Each example with its section, the ones that matter most first."""
    own = name == audience.author
    faults: Iterable[Data] = (
        {
            "game": game,
            "message": audience.fault(name, fault),
            "traceback": audience.text(fault.traceback) if own else "",
            "command": audience.command(store.row(game).fixture),
        }
        for game, fault in notes.faults.varied()
    )
    illegal = (
        {
            "game": game,
            "round": event.round,
            "rack": rack,
            "board": packed(event.board, event.squares),
            "message": audience.verdict(event),
        }
        for game, (event, rack) in notes.illegal.varied()
    )
    smallest = sorted(missed.boards, key=lambda found: len(found[1].rack))[:MOST_EXAMPLES]
    boards = (
        {"game": game, "round": m.round, "rack": m.rack, "how": m.how, "board": packed(board)}
        for game, m, board in smallest
    )
    printed = (
        {"game": game, "text": audience.text(text)} for game, text in notes.printed.varied() if own
    )
    sections = zip(SECTIONS, (faults, illegal, boards, printed), strict=True)
    return in_turns([(title, item) for item in items] for title, items in sections)


def fill(pages: Iterable[tuple[Data, Iterable[tuple[str, Data]]]], budget: Budget) -> None:
    """Put the examples on their pages, one for each player in turn, while there is room."""
    queues = ([(page[title], item) for title, item in offered] for page, offered in pages)
    for section, example in in_turns(queues):
        if budget.admits(example):
            section.append(example)


def cited(page: Data) -> list[int]:
    """The games that a page's examples come from."""
    return [example["game"] for example in in_turns(page[section] for section in SECTIONS)]
