"""Keeps the rules now, but hands in the longest word even if tiles are left over."""

from scrabble_ref import Board, player


@player
def hopeful(turn):
    words = turn.dictionary.words_from(turn.tiles)
    return Board().across(max(words, key=len)) if words else None
