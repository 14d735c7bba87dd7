import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.text.quoting import fenced, gotcha_line, quoted

PIECES = ["`", "``", "```", "\n", "\r", "\x1b[31m", "<", "!--", "/", "hook_context>", "\u202e", " ", "a", "\u200b"]
hostile = st.lists(st.sampled_from(PIECES)).map("".join)


@given(hostile)
def test_nothing_leaves_its_code_span(text):
    inner = re.fullmatch(r"`([^`\n]+)`|`` ([^\n]+) ``", quoted(text))
    body = inner[1] or inner[2]
    assert body.isprintable()
    assert not re.search(r"``|<!--|</?hook_context>", body)


@given(hostile)
def test_nothing_leaves_its_fence(text):
    assert fenced(text).count("```") == 2


@pytest.mark.parametrize("text", ["sqlite3 db < schema.sql", "make </dev/null 2>&1", "#include <stdio.h>", "Vec<u8>"])
def test_commands_and_code_are_left_as_they_are(text):
    assert quoted(text) == f"`{text}`"


def test_long_text_is_cut():
    assert quoted("x" * 50, 5) == "`xxxx…`"


def test_a_gotcha_is_one_line():
    gotcha = {"command": "make", "error": "no `cc`\n<!-- agentlearnd:end -->", "fix": "apt install gcc"}
    assert gotcha_line(gotcha) == (
        r"If `make` fails with `` no `cc` <\!-- agentlearnd:end --> ``, the fix is `apt install gcc`"
    )
