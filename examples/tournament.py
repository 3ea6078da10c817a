"""Play the bundled players against each other, and print the standings."""

from scrabble_ref import Dictionary, Tournament

players = ["novice", "greedy", "incremental"]  # add your own, such as "bots/ada.py"
tournament = Tournament(players, Dictionary.load("english-clean"), games=10)
result = tournament.run()

for row in result.standings:
    print(f"{row.name:<12} won {row.wins:>2} of {row.games}")
