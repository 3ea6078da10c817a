"""A list gives its words, or a warning says what was left out."""

import itertools

import pytest

from scrabble_ref import Dictionary, ScrabbleError
from tests.commands import run

LONG = ["".join(letters) for letters in itertools.product("abcdefghij", repeat=3)]
FORMS = "bake\n    baked, bakes,baking\ncat\n    cats\ndog\negg\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "list"


@pytest.fixture
def read(path):
    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(Dictionary.load(path, **options))

    return read


def spoiled(line, every):
    return "\n".join(w if n % every < every - 1 else line.format(w) for n, w in enumerate(LONG))


@pytest.mark.parametrize("header", ["", "[Header]\nVersion=1\nAuthor=Ada\n[Words]\n", "v=2\n"])
@pytest.mark.parametrize("every", [1, 2, 100])
@pytest.mark.parametrize(
    "definition", ["a kind of lava", "Fisch,Aal", "Fisch, Aal", "lava;1", "and/or", "", "it's"]
)
def test_a_definition_may_follow_an_equals_sign(read, caplog, definition, every, header):
    assert read(header + spoiled("{}=" + definition, every).upper()) == list(map(str.upper, LONG))
    assert not caplog.messages


def test_most_words_may_have_such_a_definition_and_a_phrase_is_still_dropped(read):
    lines = "ab=a muscle, flat\nad=a notice, paid\nax=to chop, hew\nice cream=a sweet, cold\n"
    assert read(lines) == ["AB", "AD", "AX"]


def test_the_first_column_ends_at_an_equals_sign(read):
    assert read("ab=a muscle\nabs\nad=a notice\n", column=1) == ["AB", "ABS", "AD"]


def test_a_header_of_two_rows_adds_no_word(read):
    rows = "".join(f"{word},7\n" for word in LONG)
    assert read("Details,Values\nword,count\n" + rows) == list(map(str.upper, LONG))


@pytest.mark.parametrize("column", [None, "term"])
def test_a_second_header_row_is_left_out_with_a_warning(read, caplog, column):
    table = "Term,Count,Count\nheadword,books,speech\noak,12,3\nelm,7,4\n"
    assert read(table, column=column) == ["ELM", "OAK"]
    [warning] = caplog.messages
    assert "second header row, 'headword books speech'" in warning


@pytest.mark.parametrize("rows", ["ash,many\noak,12\nelm,7", "mot,sens\noak,a tree\nelm,a tree"])
def test_a_row_that_only_may_be_one_is_kept_with_a_warning(read, caplog, rows):
    assert len(read("word,notes\n" + rows)) == 3
    [warning] = caplog.messages
    assert "was taken as a word" in warning


@pytest.mark.parametrize("line", ["{}", "{},noun", "{} - a thing"])
@pytest.mark.parametrize("others", [["oak"], LONG], ids=["short", "long"])
def test_two_spellings_with_a_slash_are_two_words(read, caplog, line, others):
    entries = ["colour/color", "inquire/enquire", *others]
    words = ["colour", "color", "inquire", "enquire", *others]
    assert read("\n".join(map(line.format, sorted(entries)))) == sorted(map(str.upper, words))
    assert not caplog.messages


def test_what_may_be_an_ending_after_a_slash_is_warned_of(read, caplog):
    assert read("oak\nwalk/ed\n") == ["ED", "OAK", "WALK"]
    [warning] = caplog.messages
    assert "'walk/ed'" in warning


@pytest.mark.parametrize(("line", "named"), [("{}..·", "mostly '.', '·')"), ("ø{}", "mostly 'Ø')")])
def test_a_warning_names_the_characters_that_caused_the_loss(read, caplog, line, named):
    read(spoiled(line, every=20))
    [warning] = caplog.messages
    assert named in warning


def test_a_note_in_brackets_ends_a_phrase_as_well_as_a_word(read):
    lines = (
        "ASH (n.) a tree\nELM (n.) a tree\nICE CREAM (n.) a sweet\nOAK (n.)\nYEW European tree\n"
    )
    assert read(lines) == ["ASH", "ELM", "OAK", "YEW"]


def test_an_equals_sign_in_a_table_is_text(read):
    assert read("clue,word\ntwo+two=?,four\na pet,cat\na beast,ox\n") == ["CAT", "FOUR", "OX"]


@pytest.mark.parametrize("counts", ["12", "12 0.5", "(1,200)", "3e-05"])
def test_a_phrase_with_a_count_is_dropped_whole(read, counts):
    lines = [f"{entry} {counts}" for entry in ("cat", "dog", "ice cream", "ox")]
    assert read("\n".join(lines)) == ["CAT", "DOG", "OX"]


@pytest.mark.parametrize(
    ("line", "example", "way_out"),
    [
        ("{0}, {0}s", "'abj, abjs'", "--column all"),
        ("{} a dog's toy", "abj a dog's toy", "--column 1"),
        ("{}1o", "'abj1o'", "spelled in letters"),  # as Spanish lists write CH, LL and RR
        ("{}ж", "'ABJЖ'", "--language"),
    ],
)
def test_a_noticeable_loss_is_warned_of_with_examples(read, caplog, line, example, way_out):
    assert len(read(spoiled(line, every=100))) == 990
    assert not caplog.messages
    assert len(read(spoiled(line, every=20))) == 950
    [warning] = caplog.messages
    assert warning.startswith("5% of") and example in warning and way_out in warning


def test_the_ways_out_read_the_whole_list_in_silence(read, caplog):
    assert read(FORMS, column="all") == [
        "BAKE",
        "BAKED",
        "BAKES",
        "BAKING",
        "CAT",
        "CATS",
        "DOG",
        "EGG",
    ]
    assert len(read(spoiled("{} a small thing", every=20), column=1)) == len(LONG)
    assert not caplog.messages


def test_the_command_line_gives_the_warning_once(path):
    path.write_text(FORMS)
    [warning] = run("words", path, "--list").stderr.splitlines()
    assert warning.startswith("Warning: 17% of") and "--column all" in warning


def test_mixed_encodings_are_warned_of(read, caplog):
    read(spoiled("{}é", every=10).encode() + "\nforêt\n".encode("latin-1"), language="fr")
    [warning] = caplog.messages
    assert "WINDOWS-1252" in warning and "save it all as UTF-8" in warning


def test_a_guess_that_passes_over_the_first_column_is_warned_of(read, caplog):
    content = "\n".join(f"{word.upper()}:thing,{word}s" for word in LONG)
    assert read(content) == read(content, column=2)
    [warning] = caplog.messages
    assert "'AAA:thing'" in warning and "--column" in warning


@pytest.mark.parametrize("line", ["{}'s", "{}-like", "X{}"])
def test_what_any_spelling_list_holds_is_warned_of_only_in_bulk(read, caplog, line):
    read(spoiled(line, every=8))
    assert not caplog.messages
    read(spoiled(line, every=4))
    [warning] = caplog.messages
    assert warning.startswith("25% of")


@pytest.mark.parametrize(
    ("language", "true", "false"), [("en", "TRUE", "FALSE"), ("de", "WAHR", "FALSCH")]
)
def test_the_words_that_a_spreadsheet_capitalises_are_no_acronyms(read, language, true, false):
    words = ["about", "don't", false, "house", "NASA", true, "water"]
    table = "word,count\n" + "".join(f"{word},7\n" for word in words)
    assert set(read(table, language=language)) == {"ABOUT", false, "HOUSE", true, "WATER"}


@pytest.mark.parametrize("last", ["Total,22", '"TOTALS",22', "Sum,22"])
def test_a_row_of_totals_is_warned_of_until_it_is_a_comment(read, caplog, last):
    table = "word,count\napple,12\nbanana,7\ncherry,3\n"
    assert read(f"{table}#{last}\n") == ["APPLE", "BANANA", "CHERRY"]
    assert "TOTAL" in read("apple\nbanana\ntotal\n")
    assert not caplog.messages
    read(table + last)
    [warning] = caplog.messages
    assert last in warning and "put # before it" in warning


@pytest.mark.parametrize(
    "code",
    [
        "const WORDS = ['about', 'brick'];",
        '// ours\nexport const words: string[] = ["about", "brick"];',
        "WORDS=('about', 'brick',\n 'crane')",
    ],
)
def test_source_code_is_refused_as_such(read, code):
    with pytest.raises(ScrabbleError, match=r"is source code\. Give one word a line"):
        read(code)


def test_an_array_with_one_word_a_line_is_read(read):
    assert read("const WORDS = [\n  'about',\n  'brick',\n  'crane',\n];") == [
        "ABOUT",
        "BRICK",
        "CRANE",
    ]


@pytest.mark.parametrize("content", ["", "# none yet\n", "word,count\n"])
def test_an_exclude_file_with_no_words_is_warned_of(read, tmp_path, caplog, content):
    (tmp_path / "unwanted").write_text(content)
    assert read("cat\ndog\n", exclude=tmp_path / "unwanted") == ["CAT", "DOG"]
    [warning] = caplog.messages
    assert "unwanted has no words" in warning


def test_the_bundled_list_is_whole_again_after_a_load_that_cut_it_down():
    assert "CAT" not in Dictionary.load("english-clean", exclude=["cat"])
    assert "KIWI" not in Dictionary.load("english-clean", language="it")
    assert {"CAT", "KIWI"} <= set(Dictionary.load("english-clean"))


def test_the_bundled_list_draws_no_warning(caplog):
    Dictionary.load("english", exclude=["cat"])
    assert not caplog.messages


def test_a_second_header_row_of_years_is_pointed_out(read, caplog):
    read("Term,Count,Count\nheadword,2019,2020\noak,12,3\nelm,7,4\n")
    assert "'headword', at the top" in caplog.text


@pytest.mark.parametrize("top", ["", "Word/Phrase,Meaning\n"])
def test_a_slash_at_the_top_parts_two_words_but_not_a_heading(read, caplog, top):
    rows = "grey / gray,a colour\noak,a tree\nelm,a tree\n"
    assert read(top + rows) == ["ELM", "GRAY", "GREY", "OAK"]
    assert not caplog.messages
