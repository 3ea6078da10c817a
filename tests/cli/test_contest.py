import json
from pathlib import Path

import pytest

from scrabble_ref.cli import commands
from scrabble_ref.command_lines import split_command
from scrabble_ref.contest.contest_file import TYPES
from tests.commands import run

pytestmark = pytest.mark.usefixtures("no_workers")

TOY = {"dictionary": '"words.txt"', "bag": '"A"', "start-tiles": 2, "final-tiles": 3}
PLAYER = """from scrabble_ref import Board, player
@player
def play(turn):
    {}
    return Board().across(turn.tiles)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("aa\naaa\naaaa\n")
    Path("ada.py").write_text(PLAYER.format("pass"))


def write_contest(*lines, path="contest.toml", **changes):
    keys = TOY | {"isolation": '"thread"'} | {k.replace("_", "-"): v for k, v in changes.items()}
    text = [f"{key} = {value}" for key, value in keys.items() if value is not None]
    Path(path).write_text("\n".join([*text, *lines]), encoding="utf-8")


def command(line, status=0):
    return run(*line.split(), status=status)


def answer(line):
    return json.loads(command(f"{line} --json").stdout)


def rules_of(flags=""):
    return answer(f"play ada.py {flags}")["events"][0]["rules"]


@pytest.mark.parametrize(
    "line",
    [
        "play ada.py",
        "check ada.py --games 1",
        "compare ada.py greedy --games 1",
        "tournament ada.py greedy --games 1",
        "solve aa",
        "words",
    ],
)
def test_a_command_reads_the_file_and_says_so(line):
    write_contest()
    done = command(f"{line} --json")
    assert done.stderr.startswith("Using contest.toml.\n")
    assert json.loads(done.stdout)
    write_contest(dictionary='"gone.txt"')
    assert "contest.toml: dictionary is gone.txt" in command(line, status=2).stderr


def test_every_command_with_shared_flags_takes_a_contest():
    for each in commands.commands.values():
        names = {option.name for option in each.params}
        assert ("contest" in names) == bool(names & {"dictionary", "final_tiles", "isolation"})


def test_the_flags_that_the_game_commands_share_are_the_files_keys():
    names = ("play", "check", "compare", "grade", "tournament")
    flags = [{option.name: option for option in commands.commands[n].params} for n in names]
    only_typed = {"seed", "as_json", "contest", "no_contest"}
    assert set.intersection(*map(set, flags)) - only_typed == set(TYPES)
    for name, kind in TYPES.items():
        assert all(options[name].type.to_info_dict() == kind.to_info_dict() for options in flags)


def test_solve_follows_the_contests_shortest_word():
    write_contest(min_word_length=3, start_tiles=3)
    assert answer("solve aa")["board"] is None
    assert answer("solve aa --min-word-length 2")["words"] == ["AA"]


def test_words_compares_the_list_with_the_contests_bag():
    write_contest()
    assert "Warning" not in command("words").stderr
    assert "no word has B, so" in command("words --bag AB").stderr


def test_play_takes_the_tournaments_defaults_for_keys_that_are_left_out():
    write_contest(isolation=None)
    Path("pid.py").write_text(PLAYER.format("import os; print('pid', os.getpid())"))
    done = command("play pid.py --json")
    events = json.loads(done.stdout)["events"]
    assert (events[0]["rules"]["deal"], events[0]["rules"]["round_timeout"]) == ("mirrored", 1)
    assert "output" in [event["kind"] for event in events]  # only a process's is recorded
    assert "--isolation thread" in done.stderr


def test_no_contest_leaves_the_file_unread():
    write_contest("nonsense")
    done = command("words words.txt --no-contest")
    assert "contest.toml" not in done.stderr
    assert "either" in command("words --no-contest --contest contest.toml", status=2).stderr


@pytest.mark.parametrize("given", ["week/one.toml", "week"])
def test_paths_start_at_the_files_folder(given):
    Path("week/lists").mkdir(parents=True)
    Path("week/lists/ours.txt").write_text("cat\ndog\nemu\n")
    Path("week/words.txt").write_text("dog\n")
    write_contest("not read")
    for name in ("one", "contest"):
        write_contest(
            path=f"week/{name}.toml", dictionary=r"'lists\ours.txt'", exclude='"words.txt"'
        )
    assert answer(f"words --list --contest {given}")["words"] == ["CAT", "EMU"]


def test_a_lists_name_is_no_path():
    Path("week").mkdir()
    write_contest(path="week/contest.toml", dictionary='"english"')
    assert answer("words --contest week")["read_as"] == ["the bundled list"]


def test_a_flag_overrides_its_key_alone():
    write_contest(blanks="true", round_timeout=7)
    assert rules_of()["bag"] == "A??"
    rules = rules_of("--no-blanks --final-tiles 4")
    assert (rules["bag"], rules["final_tiles"], rules["round_timeout"]) == ("A", 4, 7)
    assert "override its final-tiles." in command("play ada.py --final-tiles 4").stderr


def test_a_flag_overrides_even_with_its_default():
    write_contest(isolation='"process"', deal='"mirrored"')
    done = command("play ada.py --isolation thread --deal shared --json")
    start = json.loads(done.stdout)["events"][0]
    assert (start["clock"], start["rules"]["deal"]) == ("wall", "shared")


def test_a_preset_as_a_flag_overrides_the_files_single_rules():
    write_contest(round_timeout=7)
    rules = rules_of("--preset take-two --final-tiles 9")
    assert (rules["start_tiles"], rules["final_tiles"], rules["tiles_per_go"]) == (7, 9, 2)
    assert rules["round_timeout"] == 7


def test_a_single_rule_as_a_flag_changes_the_files_preset():
    write_contest(preset='"take-two"')
    rules = rules_of("--final-tiles 4")
    assert (rules["start_tiles"], rules["final_tiles"], rules["tiles_per_go"]) == (2, 4, 2)


def test_another_word_list_is_not_read_as_the_files_own_is():
    Path("ours.csv").write_text("one,two\ncat,dog\nemu,fox\n", encoding="utf-16-le")
    Path("out.txt").write_text("aaaa\n")
    write_contest(
        dictionary='"ours.csv"', column='"two"', encoding='"utf-16-le"', exclude='"out.txt"'
    )
    assert answer("words ./ours.csv --list")["words"] == ["DOG", "FOX"]
    assert answer("words words.txt --list")["words"] == ["AA", "AAA"]


def test_a_named_list_as_a_flag_keeps_its_language():
    write_contest(language='"de"')
    assert answer("words words.txt")["language"] == "de"
    assert answer("words english")["language"] == "en"


def test_a_databases_word_list_is_used_as_it_is():
    write_contest()
    command("tournament ada.py greedy --games 1 --db old.db")
    write_contest(exclude='"words.txt"', language='"de"')
    assert answer("words old.db --list")["words"] == ["AA", "AAA", "AAAA"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("final_tiles = 12", "there is no key final_tiles. Did you mean final-tiles?"),
        ("Final-Tiles = 12", "Did you mean final-tiles?"),
        ("--final-tiles = 12", "Did you mean final-tiles?"),
        ("dictonary = 'a'", "Did you mean dictionary?"),
        ("solver = false", "Did you mean forbid-solver?"),
        ("games = 4", "Give any other flag on the command line."),
        ("seed = 1", "whoever knows the seed can work out every deal"),
        ("[rules]\nfinal-tiles = 12", "a section, [rules]"),
        ("version = 2\nnew-key = 1", "version 2, and this scrabble-ref reads up to version 1"),
        ("version = 'week 1'", "Write version = 1"),
        ("final-tiles = 'many'", "final-tiles: 'many' is not a valid integer"),
        ("final-tiles = 12.5", "final-tiles: '12.5' is not a valid integer"),
        ("final-tiles = 3", "final-tiles must be at least 7, not 3"),
        ("final-tiles = [12]", "final-tiles takes one value"),
        ("bag = true", "bag takes a value, not true or false"),
        ("dictionary = ''", "dictionary takes one value"),
        ("round-timeout = nan", "round-timeout must be a finite number"),
        ("common = 0", "common: 0 is not in the range"),
        ("deal = 'same'", "deal: 'same' is not one of"),
        ("blanks = 2", "blanks: '2' is not a valid boolean"),
        ("memory = '1MB'", "memory must be at least 32MB"),
        ("memory = 512MB", "memory = 512MB. Write one key a line, with text in straight quotes"),
        ('dictionary = "lists\\words.txt"', "Write paths with /"),
        ('dictionary = "lists\\new.txt"', "Write paths with /"),
        ("forbid-solver = 'no'", "forbid-solver must be true or false"),
        ("allowed-packages = 'numpy'", "allowed-packages must be a list"),
        ("allowed-packages = ['numpy>=2']", "allowed-packages holds 'numpy>=2'"),
        pytest.param("#" * 70_000, "over 64 KB", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(line, said):
    Path("contest.toml").write_text(line)
    error = command("words", status=2).stderr
    assert error.startswith("Error: contest.toml: ")
    assert said in error


def test_an_error_about_a_flag_says_that_the_file_gave_it():
    write_contest(encoding='"klingon"')
    assert "Here contest.toml sets encoding." in command("words", status=2).stderr


def test_a_missing_misnamed_or_empty_file_is_not_passed_over():
    assert "gone.toml: it cannot be read" in command("words --contest gone.toml", status=2).stderr
    write_contest(path="contest.toml.txt")
    assert "Rename it to contest.toml" in command("words words.txt").stderr
    Path("contest.toml").touch()
    assert "contest.toml sets nothing" in command("words words.txt").stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_the_file_is_read_as_windows_saves_it(encoding):
    Path("wörter.txt").write_text("cat\n")
    text = 'version\N{NO-BREAK SPACE}= "1"\r\ndictionary = "wörter.txt"\r\n'
    Path("contest.toml").write_bytes(text.encode(encoding))
    assert answer("words --list")["words"] == ["CAT"]


def test_a_tournament_does_not_resume_under_a_changed_file():
    write_contest()
    line = "tournament ada.py greedy --db results.db --games"
    command(f"{line} 1")
    write_contest(final_tiles=4)
    error = command(f"{line} 2", status=2).stderr
    assert "--final-tiles was 3 and is now 4" in error
    assert "settings come from contest.toml" in error
    write_contest("# as it was")
    assert answer(f"{line} 2")["games"] == 2


def test_a_printed_command_plays_the_same_game_whatever_the_file_says():
    # No word has a B or a C, so ada cannot win before bob has had a turn.
    write_contest(bag='"BC"', deal='"shared"')
    Path("bob.py").write_text(PLAYER.format("raise KeyError"))
    fault = answer("tournament ada.py bob.py --games 1 --db results.db")["fault_reports"][0]
    stored = answer(f"replay results.db {fault['game']}")["events"]
    write_contest(blanks="true", tiles_per_go=2, exclude='"words.txt"', isolation='"process"')
    again = json.loads(run(*split_command(fault["command"])[1:], "--json").stdout)["events"]
    assert again[0] == stored[0]


def test_check_gives_the_reason_that_the_tournament_gives():
    write_contest(forbid_solver="true")
    Path("bob.py").write_text(PLAYER.format("from scrabble_ref.solver import Solver"))
    [aside] = answer("tournament ada.py bob.py champion --games 1")["set_aside"]
    assert aside["name"] == "bob"
    assert "forbids the solver" in aside["reason"]
    assert aside["reason"] in command("check bob.py", status=1).stdout
