import io

from rich.console import Console

from scrabble_ref.game.result import GameResult
from scrabble_ref.views.progress import TournamentProgress


def shown(games, **terminal):
    console, done = Console(file=io.StringIO(), width=80, **terminal), []
    with TournamentProgress(console, lambda: (len(done), games)) as progress:
        for seed in range(games):
            done.append(GameResult(("bob", "[red]ada\a"), "[red]ada\a", {}, seed, ()))
            progress(done[-1])
    return console.file.getvalue()


def test_a_log_gets_one_line_for_each_tenth():
    lines = shown(200, force_interactive=False).splitlines()
    assert [line.split("/")[0] for line in lines] == [str(n) for n in range(20, 201, 20)]
    assert lines[0].endswith(" left")


def test_a_terminal_shows_the_leader_first(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    last = shown(3, force_terminal=True, force_interactive=True).rpartition("3/3 games")[2]
    assert last.index("[red]ada\\x07") < last.index("100%") < last.index("bob")
