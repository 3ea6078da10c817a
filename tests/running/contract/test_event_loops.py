"""Players that use asyncio."""

import asyncio

from scrabble_ref import PlayScrabble
from tests.running.contract.modes import in_threads_and
from tests.toys import Quick, of_kind, won_cleanly


@in_threads_and("cpu")
def test_game_over_in_a_task_that_nobody_awaits_is_not_logged(play, caplog):
    class Forgetful(PlayScrabble):
        def start_competition(self, seat):
            asyncio.run(self.main(seat))

        async def main(self, seat):
            async def compete():
                Quick().start_competition(seat)

            self.task = asyncio.create_task(compete())
            await asyncio.wait([self.task])

        def stop_playing(self):
            self.task.__del__()  # as the garbage collector would, which could take too long

    result = play(Forgetful)
    won_cleanly(result, "Forgetful")
    assert of_kind(result, "output") == []
    assert "GameOver" not in caplog.text
