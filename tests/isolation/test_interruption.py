from tests.isolation.kit import isolated, write_player
from tests.platforms import posix_only

pytestmark = posix_only


def test_a_new_tile_interrupts_a_function_that_never_calls_checkpoint(either_launcher, tmp_path):
    ada = write_player(
        tmp_path,
        """
        end = time.monotonic() + 100
        while len(turn.tiles) == 2 and time.monotonic() < end:
            pass
        if len(turn.tiles) == 3:
            time.sleep(100)
        """,
    )
    dealer = write_player(
        tmp_path, "time.sleep(0.02)\nif len(turn.tiles) == 4: return None", name="bob"
    )
    with isolated(round_timeout=20) as referee:
        result = referee.play([ada, dealer])
    assert (result.winner, result.faults) == ("ada", {})
