"""The only reader of a hand-in: finding, copying and loading a player's files.

An `Entry` says where a player is. A `Snapshot` is a copy of all that it needs, for another process
or machine. To take one, `unpack` reads a folder or zip, and `layout` finds the player in it with
the help of `manifest` and `imports`. `screening` holds it to a contest's `policy`. None of that
runs the entry's code.

`loader` does run it, from a `working_copy`: among plain `modules` in a process of its own, or in a
private `namespace` in a thread.
"""
