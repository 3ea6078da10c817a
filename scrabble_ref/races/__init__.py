"""The race finder: it plays one unchanged player under many schedules, and can repeat any of them.

    finder.py      starts a confined process, and gives up on one that hangs. In that process,
        |          child.py answers with what findings.py describes.
        |
    explorer.py    tries the schedules (schedule.py) that choosing.py picks, and shrinks each that
        |          goes wrong. baselines.py has played the plain ones first.
        |
    trial.py       plays one short game under one schedule, with the real seat. judge.py says what
        |          is a bug, with the help of stuck.py and spins.py, and traces.py tells the story.
        |
    scheduler.py   lets one thread run at a time, on a virtual clock

The scheduler gets its say in two ways. switch_points.py rewrites the author's code so that it calls
the scheduler before each line. library.py gives the standard library the scheduler's locks, threads
and clocks. So nothing depends on the machine's timing, and a schedule always has the same result.
"""
