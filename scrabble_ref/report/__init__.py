"""A tournament as one HTML file that works offline.

tally.py reads every stored game once. From its tallies, players.py makes the data for each player's
page, and replays.py for the games that are included. render.py writes the front page and embeds
that data as JSON, for the scripts in page/ to draw. Any text that a player or a path could have
put there goes through privacy.py first. files.py saves the pages.
"""
