"""The race finder: it plays one unchanged player under many schedules, and can repeat any of them.

    finder.py ---- starts a confined process, and gives up on one that hangs ----> findings.py
        |
    explorer.py    plays the plain schedule, then random ones, and shrinks each that goes wrong
        |
    trial.py       one short game under one schedule (schedule.py), with the real seat. It is
        |          judged with the help of stuck.py and spins.py, and told by traces.py.
        |
    scheduler.py   lets one thread run at a time, on a virtual clock

The scheduler gets its say in two ways. switch_points.py rewrites the author's code so that it calls
the scheduler before each line. library.py gives the standard library the scheduler's locks, threads
and clocks. So nothing depends on the machine's timing, and a schedule always has the same result.
"""
