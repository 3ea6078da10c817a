"""Finding, loading and snapshotting a player's files.

An `Entry` says where a player is. `loader` imports it into this process. A `Snapshot` is a copy of
all that it needs, for another process or machine; taking one runs none of its code.

For a folder or zip, `files` reads it, `layout` finds the player with the help of `manifest` and
`sources`, and it plays from a `working_copy`. `namespace` keeps its modules apart from others'.
"""
