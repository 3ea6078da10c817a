import json
from pathlib import Path

import pytest

from scrabble_ref import Dictionary, ScrabbleError

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    "empty.txt": "no playable words",
    "hunspell.dic": "hunspell.*unmunch",
    "several_members.zip": "several files.*Extract",
    "several_words_a_line.txt": "several words a line.*--column",
    "utf16be_no_bom.txt": "UTF-16 without a BOM.*--encoding utf-16-be",
}


@pytest.mark.parametrize(
    "name", sorted({path.name for path in SAMPLES.iterdir()} - {"expected.json"})
)
def test_a_sample_gives_its_words_or_its_refusal(name):
    language = name[:2] if name[2] == "_" else "en"
    if "error" in EXPECTED[name]:
        with pytest.raises(ScrabbleError, match=REFUSALS[name]):
            Dictionary.load(SAMPLES / name)
    else:
        assert list(Dictionary.load(SAMPLES / name, language=language)) == sorted(EXPECTED[name])


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("utf16be_no_bom.txt", {"encoding": "utf-16-be"}),
        ("several_words_a_line.txt", {"column": "all"}),
    ],
)
def test_the_option_that_a_refusal_names_reads_the_file(name, option):
    assert list(Dictionary.load(SAMPLES / name, **option)) == EXPECTED["plain.txt"]
