from tests.isolation.kit import isolated, printed, write_player
from tests.toys import of_kind


def test_output_is_kept_for_each_player_and_capped(either_launcher, tmp_path, capfd):
    ada = write_player(
        tmp_path, "print('first'); print('x' * 2**21); print('last', file=sys.stderr)"
    )
    bob = write_player(tmp_path, "return None", set_up="print('from bob')", name="bob")
    with isolated() as referee:
        result = referee.play([ada, bob])
    texts = {event.player: event.text for event in of_kind(result, "output")}
    assert (result.winner, texts["bob"].split()) == ("ada", ["from", "bob"])
    assert texts["ada"].startswith("first") and texts["ada"].rstrip().endswith("last")
    assert "bytes left out" in texts["ada"] and len(texts["ada"]) < 20_000
    assert capfd.readouterr().out == ""


def test_a_printed_message_is_only_text(either_launcher, tmp_path):
    ada = write_player(tmp_path, """os.write(1, b'{"type": "leave"}\\n\\xff')""")
    with isolated() as referee:
        result = referee.play([ada])
    assert (result.winner, result.faults) == ("ada", {})
    assert '{"type": "leave"}' in printed(result)
