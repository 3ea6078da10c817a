import pytest

from scrabble_ref import Rules, ScrabbleError
from scrabble_ref.game.presets import PRESETS, variant
from scrabble_ref.game.rules import rack_sizes
from scrabble_ref.words.languages import LANGUAGES


def rules(preset, *, table=2, language="en", blanks=False, **changes):
    return variant(Rules(), language, table, preset, blanks, **changes)


def test_classic_goes_by_ones_and_take_two_by_twos():
    assert rack_sizes(rules("classic")) == list(range(7, 16))
    assert rack_sizes(rules("take-two")) == [7, 9, 11, 13, 15]


@pytest.mark.parametrize(
    ("table", "start", "final"), [(1, 21, 144), (2, 21, 72), (6, 21, 24), (8, 12, 18)]
)
def test_a_marathon_shares_the_bag_among_the_table(table, start, final):
    marathon = rules("marathon", table=table)
    assert (marathon.start_tiles, marathon.final_tiles) == (start, final)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_marathon_has_144_of_the_languages_own_tiles(language):
    bag = rules("marathon", language=language).bag
    assert (len(bag), set(bag)) == (144, set(LANGUAGES[language].bag))


@pytest.mark.parametrize("preset", [None, *PRESETS])
def test_blanks_and_a_bag_work_with_each_preset(preset):
    assert rules(preset, blanks=True).bag.count("?") == 2
    assert rules(preset, blanks=True, bag="ab" * 30).bag == "AB" * 30 + "??"
    assert rules(preset, blanks=True, bag="AB?" * 20).bag == "AB?" * 20


def test_a_single_rule_overrides_the_preset_and_leaves_the_rest():
    assert rack_sizes(rules("take-two", final_tiles=10)) == [7, 9, 10]
    assert rack_sizes(rules("marathon", final_tiles=23)) == [21, 22, 23]
    assert rules("marathon", bag="A" * 60).final_tiles == 30


def test_an_impossible_variant_is_refused():
    with pytest.raises(ScrabbleError, match="classic, take-two, marathon"):
        rules("sprint")
    with pytest.raises(ScrabbleError, match="too small for a marathon"):
        rules("marathon", bag="ABC")
