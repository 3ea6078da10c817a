"""Recording what each thread of a game does. It is imported only for `play --timeline`.

Each thread reports on itself, into a lane that only it writes to, so recording takes no lock.

lanes.py keeps the lanes within bounds. hooks.py and stand_ins.py catch the calls in which a thread
waits or hands something on, and causes.py says what such a wait is for. A player's process records
its own threads (isolation/child/tracer.py). running/tracer.py records the referee's process and
checks what the others send, and report/lanes.py makes the page.
"""
