from collections import Counter

import pytest

from scrabble_ref import Draw, Rules, ScrabbleError
from scrabble_ref.game.seeds import derive, seed_or_new, shuffled
from scrabble_ref.game.tiles import bag_for, deal, draws


def test_the_default_bag_is_the_languages_without_blanks():
    bag = bag_for(Rules(), "en")
    assert (len(bag), bag.count("E"), bag.count("?")) == (98, 12, 0)
    assert "Ä" in bag_for(Rules(), "de")


def test_a_shared_deal_takes_every_rack_from_one_bag():
    racks = deal(Rules(), "en", 6, seed=1)
    assert [len(rack) for rack in racks] == [15] * 6
    assert Counter("".join(racks)) <= Counter(bag_for(Rules(), "en"))


def test_a_shared_bag_is_topped_up_with_whole_sets():
    racks = deal(Rules(bag="AAB?C"), "en", 2, seed=1)
    assert Counter("".join(racks)) == Counter("AAB?C" * 6)


def test_a_mirrored_deal_is_the_same_for_every_seat_and_size_of_table():
    rules = Rules(deal="mirrored")
    assert deal(rules, "en", 20, seed=1) == deal(rules, "en", 1, seed=1) * 20


@pytest.mark.parametrize("kind", ["shared", "mirrored"])
def test_the_seed_decides_the_deal(kind):
    first, again, other = (deal(Rules(deal=kind), "en", 2, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_tiles_are_cut_into_draws_as_far_as_they_reach():
    rules = Rules(start_tiles=2, final_tiles=5, tiles_per_go=2)
    whole = [Draw(1, "AB", "AB"), Draw(2, "CD", "ABCD"), Draw(3, "E", "ABCDE")]
    assert draws("ABCDE", rules) == whole
    assert draws("ABC", rules) == whole[:1]


def test_a_seed_is_kept_even_when_zero_and_a_new_one_is_long():
    assert seed_or_new(0) == 0
    assert seed_or_new(None).bit_length() > 64


@pytest.mark.parametrize("seed", ["1.0", "", "١", 1.0, True])
def test_a_seed_is_a_whole_number(seed):
    with pytest.raises(ScrabbleError, match="seed must be a whole number"):
        seed_or_new(seed)


def test_a_seed_may_be_given_as_json_holds_it():
    assert seed_or_new(str(2**127 + 1)) == 2**127 + 1


def test_each_purpose_has_a_seed_of_its_own():
    assert (
        len({derive(1, "seat", 0), derive(1, "seat", 1), derive(1, "bag"), derive(2, "bag")}) == 4
    )


def test_a_shuffle_reaches_every_order():
    assert len({"".join(shuffled("ABC", seed, "bag")) for seed in range(100)}) == 6
