"""The code that runs inside a player's processes. The referee trusts only the supervisor."""
