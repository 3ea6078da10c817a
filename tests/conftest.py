import pytest
from hypothesis import settings

from scrabble_ref import Referee
from tests.toys import RULES, WORDS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def referee():
    """A referee in threads, for toy games."""
    with Referee(WORDS, rules=RULES) as referee:
        yield referee
