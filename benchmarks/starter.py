"""How the starters, and the player of docs/tutorials/first-player.md, do against `greedy`."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import click
from common import report

from scrabble_ref import Dictionary, Referee
from scrabble_ref.authors.starter import write_starter
from scrabble_ref.bundled import STYLES
from scrabble_ref.contest.terms import TOURNAMENT_RULES

TUTORIAL = Path(__file__).resolve().parents[1] / "docs" / "tutorials" / "first-player.md"
DEFAULTS = {"tournament": {"rules": TOURNAMENT_RULES, "isolation": "process"}, "play": {}}


def write_improved(folder: Path) -> Path:
    [code] = re.findall(r"^# ada2\.py\n(.*?)^```", TUTORIAL.read_text("utf-8"), re.M | re.S)
    path = folder / "improved.py"
    path.write_text(code, encoding="utf-8")
    return path


def against_greedy(referee: Referee, player: Path, games: int) -> tuple[float, str]:
    """The player's share of the decided games. It takes each seat in turn."""
    tables = [player, "greedy"], ["greedy", player]
    wins = Counter(referee.play(tables[game % 2]).winner for game in range(games))
    decided = games - wins[None]
    share = wins[player.stem] / decided
    return share, f"wins {share:.1%} of {decided} decided games"


@click.command(help=__doc__)
@click.option("--dictionary", "word_list", default="english", show_default=True)
@click.option("--games", type=click.IntRange(min=10), default=200, show_default=True)
def main(word_list: str, games: int) -> None:
    dictionary = Dictionary.load(word_list)
    with tempfile.TemporaryDirectory() as folder:
        starters = {style: write_starter(f"{folder}/as_{style}", style)[0] for style in STYLES}
        improved = write_improved(Path(folder))
        for command, defaults in DEFAULTS.items():
            with Referee(dictionary, **defaults) as referee:
                for style, starter in starters.items():
                    share, measured = against_greedy(referee, starter, games)
                    report(f"{command}: the {style} starter", measured, "at most 30%", share <= 0.3)
                share, measured = against_greedy(referee, improved, games)
                report(f"{command}: the tutorial's player", measured, "over 50%", share > 0.5)


if __name__ == "__main__":
    main()
