"""The examples in the manual run, in the order of their page, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.commands import COMMAND, ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
TESTED_ELSEWHERE = {
    "cluster.md": "test_cluster.py starts the scheduler and the workers",
    "protocol.md": "tests/test_other_languages.py plays the examples, where Node and Java are",
}


def examples(page):
    return [] if page.name in TESTED_ELSEWHERE else BLOCK.findall(page.read_text(encoding="utf-8"))


@pytest.mark.timeout(400)
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    for language, code in examples(page):
        if saved := re.match(r"# (\w+\.py)\n", code):
            (tmp_path / saved[1]).write_text(code, encoding="utf-8")
            continue
        if code.startswith("python3 -m venv"):  # .ci/run starts from these
            continue
        script = f'scrabble_ref() {{ {shlex.join(COMMAND)} "$@"; }}\n'
        script += code.replace("scrabble-ref ", "scrabble_ref ")
        command = [sys.executable, "-c", code] if language == "python" else ["sh", "-ec", script]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stderr}"
        assert "has a fault" not in done.stdout
        assert "Set aside" not in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8"))
    for path, heading in links:
        target = page.parent / path if path else page
        assert os.path.exists(target), path
        if heading:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [title.lower().replace(" ", "-") for title in headings], heading
