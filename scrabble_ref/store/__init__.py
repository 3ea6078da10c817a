"""What is kept on disk: a contest's database, and a game's log."""
