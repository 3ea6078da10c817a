"""What a player sees, and how a player is found and loaded."""
