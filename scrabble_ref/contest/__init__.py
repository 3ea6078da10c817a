"""Many games: who plays, who plays whom, and what comes of it.

`intake` reads the entries, and a `contest` tries them and plays their games on its `terms`, through
one of the `executors`. `stored` keeps a contest in a database, and `run` adds each game to it.
A `tournament` chooses its games by a `schedule`, in a `playing_order`, or by `pairing`. It gives
`standings` with `ratings`, and may end in a `knockout`. A `grading` gives `grades`, which a
`gradebook` joins with the roster.
"""
