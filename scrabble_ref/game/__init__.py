"""The rules of the game as pure code: no thread, clock or I/O."""
