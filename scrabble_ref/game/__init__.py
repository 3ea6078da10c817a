"""The rules of the game, with no thread or clock. Only game_log.py touches a file."""
