"""Many games: who plays whom, and who came first."""
