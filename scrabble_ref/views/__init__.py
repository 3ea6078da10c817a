"""Games and standings, shown to people."""
