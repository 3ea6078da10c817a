"""A game of one round, whose rack is AA, and source code for players that win it."""

from textwrap import dedent

from scrabble_ref import Dictionary, Referee, Rules

WORDS = Dictionary(["AA", "AAA", "AAAA"])
ONE_ROUND = Rules(start_tiles=2, final_tiles=2, bag="A", round_timeout=60)

IMPORTS = "from scrabble_ref import Board, PlayScrabble, player\n"
FUNCTION = IMPORTS + "@player\ndef mine(turn):\n    return Board().across(turn.tiles)\n"
CLASS = (
    IMPORTS + "class Mine(PlayScrabble):\n"
    "    def start_competition(self, seat):\n"
    "        seat.submit(Board().across(seat.tiles))\n"
)


def play(*players, rules=ONE_ROUND, **options):
    with Referee(WORDS, rules=rules) as referee:
        return referee.play(players, seed=1, **options)


def write(path, *sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(map(dedent, sources)), encoding="utf-8")
    return path
