"""Word lists: reading them, folding them into tiles, and looking words up."""
