"""Standings to show, without playing for them."""

from dataclasses import replace

from scrabble_ref.contest.standings import Standing, Standings


def row(name, **changes):
    plain = Standing(1, name, 100.0, -20.5, 210.0, 40, 31, 2, 0, 0.00025, False, False)
    return replace(plain, **changes)


def standings(*rows, **changes):
    return replace(Standings(60, list(rows), [], [], [], 7, "my class.db"), **changes)
