"""The threads that run one game."""
