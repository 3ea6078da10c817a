"""What `--help` tells a newcomer."""

import click
import pytest

from scrabble_ref.cli import commands
from tests.commands import run


def test_the_list_of_commands_cuts_no_description_short():
    listed = run("--help").stdout.partition("Commands:")[2]
    assert "explain what is wrong." in " ".join(listed.split())
    assert "..." not in listed


@pytest.mark.parametrize("name", commands.commands)
def test_every_option_says_more_than_its_default(name):
    options = [p for p in commands.commands[name].params if isinstance(p, click.Option)]
    assert [o.name for o in options if not (o.help or "").partition("Default:")[0]] == []
