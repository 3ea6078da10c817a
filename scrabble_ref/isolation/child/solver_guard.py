"""Answering any import of the solver with the contest's rule, whichever function asks for it.

Landlock is what keeps the files shut. This gives a plain reason, also where there is no Landlock.
"""

from scrabble_ref.entries.policy import Policy


class SolverGuard:
    """For the front of `sys.meta_path`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if objection := Policy(forbid_solver=True).objection_to(name):
            raise ImportError(objection)
