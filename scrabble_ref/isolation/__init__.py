"""Players in processes of their own: starting, limiting, timing and speaking to them.

A runner borrows a `Launcher` for its entry from the `Pool`. The launcher copies the entry into a
`Workspace`, and starts one `PlayerProcess` for each game, which speaks the wire `protocol`.
`host` tells which launcher this machine supports: the one in `linux/`, or else `portable`.
`access` lists what a player may read, `scratch` bounds its use of disk, and `capacity` tells how
many cores and how much memory there are. An entry's `build` runs as a player does.
All of that runs in the referee. `child/` is what runs at the other end of the pipes.
"""
