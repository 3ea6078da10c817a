"""`python -m scrabble_ref`."""

from scrabble_ref.cli import main

if __name__ == "__main__":
    main()
