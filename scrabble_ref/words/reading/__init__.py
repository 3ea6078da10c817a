"""Reading word lists as people have them.

`reader` runs three steps. `files` turns a file into text. `formats` finds the entries in that text,
with the help of `tables` and `titles`. `filtering` keeps the entries that can be played. Each step
notes what it did in one `report.Reading`, which is what `scrabble-ref words` prints.
"""
