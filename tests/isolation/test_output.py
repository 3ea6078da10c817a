from tests.isolation.kit import isolated, write_player
from tests.toys import of_kind


def test_output_is_only_text_and_is_kept_for_each_player_and_capped(
    either_launcher, tmp_path, capfd
):
    play = """
        print('first')
        os.write(1, b'{"type": "leave"}\\n\\xff')
        print('x' * 2**21)
        print('last', file=sys.stderr)
        """
    ada = write_player(tmp_path, play)
    bob = write_player(tmp_path, "return None", set_up="print('from bob')", name="bob")
    with isolated() as referee:
        result = referee.play([ada, bob])
    texts = {event.player: event.text for event in of_kind(result, "output")}
    assert (result.winner, texts["bob"].split()) == ("ada", ["from", "bob"])
    assert texts["ada"].startswith("first") and texts["ada"].rstrip().endswith("last")
    assert "bytes left out" in texts["ada"] and len(texts["ada"]) < 20_000
    assert capfd.readouterr().out == ""
    assert not result.faults and '{"type": "leave"}' in texts["ada"]
