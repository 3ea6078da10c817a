"""Everything around `core/` that a game needs: the public Referee, runners, the CPU clock."""
