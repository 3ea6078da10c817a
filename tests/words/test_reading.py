import bz2
import gzip
import itertools
import json
import lzma
import unicodedata

import pytest

from scrabble_ref import Dictionary, ScrabbleError
from scrabble_ref.words.reading import files
from tests.commands import run

UNSORTED = ["moon", "cat", "word", "null", "apple", "ox", "river", "egg", "jam", "dog", "ink"]
SORTED = sorted(UNSORTED)
WORDS = [word.upper() for word in SORTED]
PLAIN = "\n".join(SORTED) + "\n"
LONG = ["".join(letters) for letters in itertools.product("abcdefghijk", repeat=3)]

SHAPES = {
    "plain": ("", "{word}"),
    "tab and definition": ("", "{word}\ta thing, of a kind"),
    "space and definition": ("", "{word} a thing, of a kind"),
    "tab and count": ("", "{word}\t{n}"),
    "space and count": ("", "{word} 1,{n:03}"),
    "quoted": ("", '"{word}",'),
    "marked": ("", "{word}+#$%!^&"),
    "one column": ("word\n", "{word}"),
    "spaced header": ("word count\n", "{word} {n}"),
    "commas": ("word,count\n", "{word},{n}"),
    "unknown labels": ("Nr;Item;Hits\n", "{n};{word};{n}"),
    "unknown labels above text": ("item,kind\n", "{word},noun"),
    "after a sentence": ("clue,answer\n", '"a thing, number {n}",{word}'),
    "beside parts of speech": ("id\tpos\tlemma\n", "{n}\tnoun\t{word}"),
}
TITLES = ["", "My club word list\n", "Club list, 2024 edition\n\n", "Words:\n", "CLUB LIST\n====\n"]


@pytest.fixture
def file(tmp_path):
    def write(content, name="list"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(file):
    return lambda content, **options: list(Dictionary.load(file(content), **options))


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_words_in_any_order_and_case(read, caplog, shape, title):
    header, line = SHAPES[shape]
    for words, case in itertools.product([SORTED, UNSORTED], [str.lower, str.upper, str.title]):
        body = "\n".join(line.format(word=case(word), n=n) for n, word in enumerate(words))
        caplog.clear()
        found = read(title + header + body)
        if shape == "space and definition" and "list" in title:  # it is like any other line
            assert "was taken as a word" in caplog.text
            found = read("#" + title + body)
        else:
            assert not caplog.messages
        assert found == WORDS, body


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_read_alike_when_the_list_is_long(read, shape):
    header, line = SHAPES[shape]
    body = "\n".join(line.format(word=word, n=n) for n, word in enumerate(LONG))
    assert read(header + body) == [word.upper() for word in LONG]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\n\n"),
        "# ours\n" + PLAIN + "cat # again\nCat\nDOG\n",
        "Animals\n-------\n" + PLAIN,
        "Word - Definition\n" + PLAIN.replace("\n", " - a thing\n"),
        "| word | n |\n|---|--:|\n" + "".join(f"| {word} | 1 |\n" for word in SORTED),
        "Word,,\n" + PLAIN.title().replace("\n", ",,\n"),
        "".join(f"word,count\n{word},1\n" for word in SORTED),
        PLAIN.replace("\n", ",1\n").replace("1", "n/a", 1),
        PLAIN.replace("\n", "\xa012\n"),
        f"```text\n{PLAIN}```\n",
        ", ".join(SORTED),
        gzip.compress(PLAIN.encode(), mtime=0),
        bz2.compress(PLAIN.encode()),
        lzma.compress(PLAIN.encode()),
        json.dumps(SORTED),
        f"```json\n// ours\n{json.dumps(SORTED)}\n```\n",
        json.dumps(dict.fromkeys(SORTED, 1)),
        json.dumps({"tags": ["easy"], "words": SORTED}),
        json.dumps({"name": "club", "data": SORTED}),
        json.dumps({"data": {"words": SORTED}}),
        json.dumps({"version": 1, "dictionary": dict.fromkeys(SORTED, 1)}),
        json.dumps({"1": SORTED[:2], "2": SORTED[2:]}),
        "\n".join(["NWL word list 2020", *WORDS]),
        json.dumps([{"id": 1, "word": word} for word in SORTED]),
    ],
    ids=itertools.count(),
)
def test_the_digest_depends_on_the_words_alone(file, content):
    assert Dictionary.load(file(content)).digest == Dictionary(WORDS).digest


@pytest.mark.parametrize(
    ("encoding", "form"),
    [
        ("utf-8", "NFC"),
        ("utf-8", "NFD"),
        ("utf-8-sig", "NFC"),
        ("utf-16", "NFD"),
        ("latin-1", "NFC"),
    ],
)
def test_accents_survive_each_encoding(read, encoding, form):
    content = unicodedata.normalize(form, "año\nárbol\nkilo\n").encode(encoding)
    assert read(content, language="es") == ["ARBOL", "AÑO"]


def test_a_list_that_starts_like_bzip2_is_refused_until_an_empty_line_comes_first(read):
    with pytest.raises(ScrabbleError, match="bzip2"):
        read("BZh\nCAT\nDOG\n")
    assert read("\nBZh\nCAT\nDOG\n") == read("BZH\nCAT\nDOG\n") == ["BZH", "CAT", "DOG"]


def test_a_system_list_loses_its_names_and_keeps_no_part_of_an_entry(read):
    entries = ["Ada", "Ada's", "NASA", "cat", "dog's", "emu", "ice cream", "ox", "x-ray"]
    assert read("\n".join(entries)) == ["CAT", "EMU", "OX"]


def test_a_number_at_the_top_and_a_few_slashes_are_not_hunspell(read):
    assert len(read("\n".join(["06", "km/u", *LONG]), language="nl")) == len(LONG)


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("zebra", PLAIN),
        ("Zebra", "\n".join(UNSORTED)),
        ("animals", "\n" + PLAIN),
        ("answer", PLAIN),
        ("beast,sort", "".join(f"{word},noun\n" for word in UNSORTED)),
    ],
    ids=["order", "case", "gap", "label", "last column"],
)
def test_a_first_line_that_stands_out_is_a_word_with_a_warning(read, caplog, first, rest):
    assert read(f"#{first}\n{rest}") == WORDS
    assert not caplog.messages
    assert read(f"{first}\n{rest}") == sorted([*WORDS, first.split(",")[0].upper()])
    [warning] = caplog.messages
    assert "was taken as a word" in warning and "put # before it" in warning


def test_there_is_no_such_warning_if_it_is_dropped_as_a_name(read, caplog):
    assert len(read("\n".join(["Zulu", *LONG]))) == len(LONG)
    assert not caplog.messages


@pytest.mark.parametrize(("top", "gone"), [("Moon", {"MOON"}), ("Word", set()), ("My cat", set())])
def test_a_first_line_is_excluded_unless_it_is_a_label_or_a_phrase(file, read, top, gone):
    unwanted = file(f"{top}\n\nox\negg\njam\nink\n", "unwanted")
    assert set(WORDS) - set(read(PLAIN, exclude=unwanted)) == {"OX", "EGG", "JAM", "INK", *gone}


def test_lines_that_exclude_nothing_get_a_warning(file):
    unwanted = file("ox\negg\ncat, cats\njam\nink\n", "unwanted")
    [warning] = run("words", file(PLAIN), "--list", "--exclude", unwanted).stderr.splitlines()
    assert "remove nothing, such as 'cat, cats'" in warning


def test_an_unclear_exclude_file_is_not_sent_to_flags_that_miss_it(file, read):
    with pytest.raises(ScrabbleError, match=r"unwanted cannot be made out as words to exclude"):
        read(PLAIN, exclude=file("cat, dog\negg, jam\n", "unwanted"))


@pytest.mark.parametrize("separator", [" - ", ": ", " = ", " — "])
def test_a_phrase_with_a_definition_is_dropped_whole(read, separator):
    entries = [*SORTED, "hot dog", "ice cream", "yak (n.)"]
    lines = [f"{entry}{separator}a thing of a kind" for entry in entries]
    assert read("\n".join(lines)) == [*WORDS, "YAK"]


def test_several_lists_in_json_need_a_choice(read):
    groups = json.dumps({"nouns": ["cat", "dog"], "verbs": ["run"]})
    with pytest.raises(ScrabbleError, match="nouns, verbs"):
        read(groups)
    assert read(groups, column="all") == ["CAT", "DOG", "RUN"]
    assert read(groups, column="verbs") == ["RUN"]


@pytest.mark.parametrize(
    "unclear",
    [
        {"authors": ["ann", "bob"], "dictionary": dict.fromkeys(SORTED, "a thing")},
        {**dict.fromkeys(SORTED, "a thing"), "run": ["sprint", "jog"]},
    ],
)
def test_a_small_array_in_json_is_not_taken_for_the_list(read, unclear):
    with pytest.raises(ScrabbleError, match="--column"):
        read(json.dumps(unclear))


def test_the_keys_of_definitions_in_json_are_the_words_if_they_are_many_or_asked_for(read):
    few = json.dumps({word: ["thing"] for word in SORTED})
    with pytest.raises(ScrabbleError, match="--column keys"):
        read(few)
    assert read(few, column="keys") == WORDS
    assert len(read(json.dumps({word: ["thing"] for word in ["word", *LONG]}))) == 1 + len(LONG)


@pytest.mark.parametrize(
    ("content", "options", "blamed"),
    [
        ("<html>", {}, {"dictionary"}),
        ("cat,chat\ndog,chien\n", {}, {"dictionary", "column"}),
        (PLAIN, {"column": 2}, {"dictionary", "column"}),
        ("été", {"encoding": "ascii"}, {"dictionary", "encoding"}),
        (PLAIN, {"encoding": "klingon"}, {"encoding"}),
        (PLAIN, {"language": "xx"}, {"language"}),
        (PLAIN, {"common": 0}, {"common"}),
        (PLAIN, {"exclude": "nowhere.txt"}, {"exclude"}),
        ("kiwi", {"language": "it"}, {"dictionary", "language", "column", "encoding", "exclude"}),
    ],
    ids=itertools.count(),
)
def test_an_error_carries_the_settings_that_may_be_to_blame(read, content, options, blamed):
    with pytest.raises(ScrabbleError) as caught:
        read(content, **options)
    assert set(caught.value.settings) == blamed


def test_two_columns_of_words_need_a_choice(read):
    table = "english,french\ncat,chat\ndog,chien\n"
    with pytest.raises(ScrabbleError, match=r"1 \(english\) and 2 \(french\).*--column"):
        read(table)
    assert read(table, column="French") == read(table, column=2) == ["CHAT", "CHIEN"]
    assert read(table, column="all") == ["CAT", "CHAT", "CHIEN", "DOG"]
    with pytest.raises(ScrabbleError, match="no column 'dutch'"):
        read(table, column="dutch")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(range(256)), "binary file"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "damaged gzip"),
        ("word,count\n", "no playable words"),
        ("12\n34\n", "no playable words"),
        ('["cat", "dog"', "not valid"),
        ("cat/MS\ndog/MS\nox\n", "hunspell"),
        ("<!DOCTYPE html>\ncat\n", "web page"),
        (b"SQLite format 3\0", "binary database"),
    ],
    ids=itertools.count(),
)
def test_a_refusal_names_the_cause(read, content, message):
    with pytest.raises(ScrabbleError, match=message):
        read(content)


def test_a_given_encoding_must_fit_every_line(read):
    with pytest.raises(ScrabbleError, match="not all utf-8: see line 2"):
        read("été\n".encode() + "forêt\n".encode("latin-1"), encoding="utf-8")


def test_compression_is_known_by_content_and_not_by_name(file):
    assert list(Dictionary.load(file(PLAIN, "list.gz"))) == WORDS
    assert list(Dictionary.load(file(lzma.compress(PLAIN.encode()), "list.gz"))) == WORDS


def test_an_exclude_file_named_like_a_flag_keeps_its_own_refusal(read, tmp_path):
    with pytest.raises(ScrabbleError, match="cannot be read"):
        read(PLAIN, exclude=tmp_path / "no--column")


def test_json_lines_are_read_as_records(read):
    assert read("\n".join(json.dumps({"word": word}) for word in SORTED)) == WORDS


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ScrabbleError, match=r"nowhere\.txt cannot be read"):
        Dictionary.load(tmp_path / "nowhere.txt")


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_LINES"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_holds_also_after_unpacking(read, monkeypatch, limit, pack):
    monkeypatch.setattr(files, limit, 500)
    with pytest.raises(ScrabbleError, match="too large"):
        read(pack(b"cat\n" * 1000))
