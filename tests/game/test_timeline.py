"""The CPU clock's ordering, against a sequential model, under generated interleavings.

A script is one player's plan: for each step, how long it works and what it does then. The model
plays all scripts on a single timeline. The real thing runs them in a random
order, with the Timeline between them. Times are whole numbers, so that ties are common.
"""

import math
from bisect import bisect_right
from random import Random

from scrabble_ref import Board, Fault, Rules
from scrabble_ref.game.moves import Leave, Pass, Submission, TimeOut
from scrabble_ref.game.state import Game
from scrabble_ref.game.timeline import Answer, Position, Timeline

DELAY = 2
RULES = Rules(start_tiles=2, final_tiles=5, round_timeout=20)
ACTIONS = ["submit", "submit", "poll", "wait", "nap", "crash"]


def random_table(random):
    """For each seat, whether it is a function player, and its script."""

    def script():
        return [
            (random.randint(1, 12), random.choice(ACTIONS)) for _ in range(random.randint(0, 9))
        ]

    return [(random.random() < 0.5, script()) for _ in range(random.randint(1, 4))]


def new_game(seats):
    game = Game([f"p{seat}" for seat in range(seats)], ["AAAAA"] * seats, RULES, DELAY)
    game.start()
    return game


class Played(Timeline):
    """Applies each move to the game as soon as it is due, as the Referee thread does."""

    def __init__(self, game, precedence):
        super().__init__(game, precedence)
        self.game = game
        self.finished = False

    def play(self, move):
        self.add(move)
        events = []
        while not self.finished and (due := self.next_move()):
            events += self.game.apply(due)
            self.finished = self.game.over and (not self.game.winner or isinstance(due, TimeOut))
        return events


def player(seat, interruptible, script, seen):
    """Yields moves and positions; a position that asks is sent its answer."""
    time, round, turn = 0, 1, 0

    def position(until, asking=True):
        return Position(seat, turn if interruptible else time, round, until, asking)

    for work, action in script:
        yield position(time + work // 2, asking=False)
        time += work
        answer = yield position(time)
        time = answer.time
        if action == "crash" and not (interruptible and answer.round > round):
            yield Leave(seat, time, round, Fault("exception", ""))
            return
        if answer.round == round and action == "submit":
            yield Submission(seat, time, round, Board())
        elif answer.round == round and action in ("wait", "nap"):
            if action == "wait":
                yield Pass(seat, time, round)
            answer = yield position(math.inf if action == "wait" else time + 5)
            time = answer.time
        if answer.round > round and (action != "submit" or interruptible):
            round, turn = answer.round, time
            seen.append((time, seat, round))
    while interruptible:  # a function player never leaves
        time, visible, _ = yield Position(seat, turn, round, time + 1, asking=True)
        if visible == round:
            yield Pass(seat, time, round)
            time, visible, _ = yield position(math.inf)
        round = visible
        turn = time
    yield Leave(seat, time + 1, round)


def sequentially(table, precedence):
    """Step through time one unit at a time, with every player in step."""
    game, events, seen = new_game(len(table)), [], []
    players = {seat: player(seat, *table[seat], seen) for seat in precedence}
    pending = {seat: next(players[seat]) for seat in precedence}
    for now in range(1000):
        for seat in precedence:
            while (move := pending[seat]) is not None:
                answer, visible = None, bisect_right(game.visible_at, now)
                if not isinstance(move, Position):
                    if move.time > now:
                        break
                    events += game.apply(move)
                elif move.asking:
                    if not (now >= move.until or (visible > move.round and now >= move.time)):
                        break
                    answer = Answer(now, visible, now)
                pending[seat] = advance(players[seat], answer)
        if not game.over and now == game.deadline:
            events += game.time_out(now)
        if game.over and (not game.winner or now == game.deadline):
            return events, seen
    raise AssertionError("the model's game did not end")


def concurrently(table, precedence, random):
    game, events, seen = new_game(len(table)), [], []
    timeline = Played(game, precedence)
    players = {seat: player(seat, *table[seat], seen) for seat in precedence}
    runnable, promises = dict.fromkeys(precedence), []
    while not timeline.finished:
        assert runnable, "deadlock"
        seat = random.choice(sorted(runnable))
        move = advance(players[seat], runnable.pop(seat))
        if move is not None:
            events += timeline.play(move)
            if not getattr(move, "asking", False):
                runnable[seat] = None
            if not isinstance(move, Position):  # its own move voids what it was promised
                promises = [promise for promise in promises if promise[0] != seat]
            answers = timeline.answers()
            runnable |= answers
            promises += answers.items()
        for _, answer in promises:
            assert all(at >= answer.quiet_until for at in game.visible_at[answer.round :])
    return events, seen


def advance(script, answer):
    try:
        return script.send(answer)
    except StopIteration:
        return None


def test_any_interleaving_gives_the_game_of_the_sequential_model():
    for seed in range(600):
        random = Random(seed)
        table = random_table(random)
        precedence = random.sample(range(len(table)), len(table))
        expected, expected_seen = sequentially(table, precedence)
        events, seen = concurrently(table, precedence, random)
        assert events == expected, seed
        in_time = [
            sorted(s for s in each if s[0] < events[-1].time) for each in (seen, expected_seen)
        ]
        assert in_time[0] == in_time[1], seed


def test_a_board_is_held_until_the_rival_is_past_its_time():
    timeline = Played(new_game(2), [0, 1])
    timeline.play(Position(0, 9, 1, 9))
    assert timeline.play(Submission(0, 9, 1, Board())) == []
    assert timeline.play(Position(1, 8, 1, 8)) == []
    go, _ = timeline.play(Submission(1, 8, 1, Board()))
    assert (go.player, go.time) == ("p1", 8)


def test_a_tie_goes_by_precedence_not_by_arrival():
    timeline = Played(new_game(2), [1, 0])
    moves = [Position(0, 5, 1, 5), Submission(0, 5, 1, Board())]
    moves += [Position(1, 5, 1, 5), Submission(1, 5, 1, Board())]
    events = [event for move in moves for event in timeline.play(move)]
    assert [event.player for event in events if event.kind == "go"] == ["p1"]


def test_players_are_answered_by_precedence_not_by_seat():
    timeline = Timeline(new_game(3), [2, 0, 1])
    for seat in range(3):
        timeline.add(Position(seat, 0.0, 1, 0.0, asking=True))
    assert list(timeline.answers()) == [2, 0, 1]


def test_an_interrupted_player_starts_again_at_the_deal_however_far_it_overshot():
    timeline = Played(new_game(2), [0, 1])
    timeline.play(Position(0, 0, 1, 15))
    timeline.play(Position(1, 3, 1, 3))
    timeline.play(Submission(1, 3, 1, Board()))
    timeline.play(Position(1, 4, 1, math.inf))
    timeline.play(Position(0, 0, 1, 19, asking=True))
    assert timeline.answers()[0][:2] == (3 + DELAY, 2)
