"""The threaded design: one Referee thread, and one CompetitorThread for each player.

    RefereeThread                         CompetitorThread, one for each player
    +-------------+                       +-------------------------------------------+
    |             | ------- go() -------> | hidden tiles                              |
    | the Game    |                       |      v                                    |
    | the Clock   |                       | tile queue (bounded)                      |
    |             |                       |      v                                    |
    | its queue   | <-- legal boards, --- | SolutionSubmitter <-> Seat <-> the player |
    +-------------+     passes, leaving   +-------------------------------------------+
           v
     events, for the caller's thread

A board's way to the win:

1. The player subclasses `PlayScrabble`, and calls `seat.submit(board)` (player.py).
2. Its `SolutionSubmitter` checks the board, still in the player's thread. A legal board goes on
   the Referee's queue as a `Submission`, and an illegal one never does (submitter.py).
3. The `RefereeThread` takes it off the queue, and the `Clock` says when it counts (clock.py).
4. The first legal board of a round ends that round. The Referee calls `go` on every
   `CompetitorThread`, which puts its player's next tile in the tile queue (competitor_thread.py).
5. The first legal board of the last round wins (referee_thread.py).

A player that has no board waits for the next tile, and that is a pass. A round also ends when
all have passed or its time has run out. If the last round ends so, nobody wins.

Who owns which queue:

- The Referee's queue has many writers, the players' threads, and one reader, the Referee thread.
  Each game has its own, so a player left over from one game cannot submit into the next.
- Only the Referee thread puts tiles in a tile queue, and only its own player takes them. It has
  room for a whole game, so dealing never waits for a slow player.
- A few illegal boards are kept for the record, in a deque that the Referee empties in passing.

Why the game needs no lock: only the Referee thread touches the `Game` and tells the `Clock` of
moves, everything that crosses a queue is immutable, and nobody can change the dictionary. The one
lock here is in the SolutionSubmitter, between the threads of a player that has started several.

Two files serve the others: function_player.py turns a plain function into a `PlayScrabble`, and
faults.py turns a player's exception into a message. The rules themselves, with no threads in
them, are `game.state.Game`. `running.referee.Referee` makes these threads and starts them.
"""
