"""How a player's memory is limited on Linux.

What counts is the memory that it has touched, which the referee reads from /proc. The kernel has no
limit on that for an ordinary user. Its RLIMIT_DATA counts what has been reserved, and so all 8 MB
of each idle thread's stack. That limit is therefore only a backstop, with room for stacks on top.
"""

MOST_THREADS = 512
STACK_SPACE = MOST_THREADS * 8 * 2**20
