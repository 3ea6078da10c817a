"""Who plays a tournament's games: workers on this machine, or on a cluster."""
