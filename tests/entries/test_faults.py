import pytest

from scrabble_ref.core.faults import LONGEST_MESSAGE, LONGEST_TRACEBACK
from tests.entries.kit import IMPORTS, play, write

AWKWARD = """
class Awkward(Exception):
    def __str__(self, *_):
        raise KeyError
    __repr__ = __getattr__ = __str__
"""


def fault_of(here, statement):
    write(here / "ada.py", IMPORTS, f"@player\ndef mine(turn):\n    {statement}\n", AWKWARD)
    return play("ada.py").faults["ada"]


@pytest.mark.parametrize(
    ("statement", "kind", "message"),
    [
        ("{}['Q']", "exception", "KeyError: 'Q'"),
        ("turn.random.choice([])", "exception", "IndexError: "),
        ("Board.parse('1')", "exception", "ScrabbleError: Row 0"),
        ("eval('1 / 0')", "exception", "ZeroDivisionError: "),
        ("raise SystemExit(3)", "exit", "called sys.exit(3)"),
        ("raise MemoryError", "memory", "MemoryError: "),
        ("raise Awkward", "exception", "Awkward"),
        ("raise SystemExit(Awkward())", "exit", "called sys.exit("),
    ],
)
def test_a_fault_points_at_the_authors_line(here, statement, kind, message):
    fault = fault_of(here, statement)
    assert fault.kind == kind
    assert fault.message.startswith(message)
    assert fault.message.endswith("(ada.py, line 4)")


def test_a_traceback_holds_only_the_authors_frames_and_names(here):
    write(here / "helper.py")
    fault = fault_of(here, "import helper; helper.nothing")
    assert "module 'helper' has no attribute" in fault.message
    assert fault.traceback.count('File "') == 1
    assert "_scrabble_entry" not in fault.traceback


def test_a_huge_error_is_cut_short(here):
    fault = fault_of(here, "raise ValueError('x' * 100_000)")
    assert len(fault.message) < LONGEST_MESSAGE + 50
    assert len(fault.traceback) <= LONGEST_TRACEBACK
