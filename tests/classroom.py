"""Folders of entries for the toy game, and ways to look into the database that they fill."""

import sqlite3
from contextlib import closing

from scrabble_ref import Grading, Tournament
from tests.platforms import IS_UNCONFINED
from tests.toys import RULES, WORDS

QUICK = """\
from scrabble_ref import Board, player

@player
def mine(turn):
    return Board().across(turn.tiles)
"""
IDLE = QUICK.replace("Board().across(turn.tiles)", "None")
# In threads it passes its set-up check, and then has a fault before any rival can win.
FAULTY = """\
from scrabble_ref import PlayScrabble

chances = [1]

class Mine(PlayScrabble):
    def set_dictionary(self, dictionary):
        chances.pop()

    def start_competition(self, seat):
        pass
"""


def hand_in(folder, files=(), **sources):
    """`files` are by path; each keyword is a .py file."""
    folder.mkdir(exist_ok=True)
    for name, content in (dict(files) | {f"{n}.py": s for n, s in sources.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def tournament(players, **changes):
    """In threads unless told otherwise, as they start sooner."""
    keywords = {"rules": RULES, "games": 2, "isolation": "thread", "workers": 1}
    keywords |= {"unconfined": IS_UNCONFINED} | changes
    return Tournament(players, keywords.pop("dictionary", WORDS), **keywords)


def grading(folder, db=None, **changes):
    keywords = {"rules": RULES, "isolation": "thread", "workers": 1}
    keywords |= {"unconfined": IS_UNCONFINED, "db": db} | changes
    return Grading(folder, keywords.pop("dictionary", WORDS), **keywords)


def toy_flags(folder):
    words = folder / "toy words.txt"
    words.write_text("\n".join(WORDS))
    sizes = ["--start-tiles", "2", "--final-tiles", "4", "--round-timeout", "60"]
    return ["--dictionary", str(words), "--bag", "A", *sizes]


def sql(db, statement, *values):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def counted(db):
    return sorted(sql(db, "SELECT players, number FROM games WHERE void = 0"))


def games_of(standings):
    return {row.name: row.games for row in standings.standings}
