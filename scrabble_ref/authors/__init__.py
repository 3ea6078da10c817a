"""Help for those who write players: a starter to begin from, and a check of their entry."""
