"""Players in processes of their own: starting, limiting, timing and speaking to them.

A runner borrows a `Launcher` for its entry from the `Pool`. The launcher copies the entry into a
`Workspace`, and starts one `PlayerProcess` for each game, which speaks the wire `protocol`.
`host` tells which launcher this machine supports: the one in `linux/`, or else `portable`.
`capacity` tells how many cores and how much memory there are, and `scratch` bounds the use of disk.
All of that runs in the referee. `child/` is what runs at the other end of the pipes.
"""
