import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import bounded, one_line, plain_text
from tests.support.secrets import KEY_BODY, KEY_LINES, SECRETS


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("\x1b[01;31m\x1b[Kerror:\x1b[m\x1b[K no\r\n", "error: no\n"),
        ("\x1b]8;;file:///a\x1b\\a.c\x1b]8;;\x07 \x1b(Bok\x1bP1$r\x1b\\", "a.c ok"),
        ("\x1b]0;never closed\nnext", "\nnext"),
        ("downloading 10%\rdone\r\r\n", "done\n"),
        ("building\r\x1b[K\nnext", "\nnext"),
        ("⠙\x1b[1G\x1b[0Knpm error", "npm error"),
        ("working\x1b[2K\x1b[Gfailed", "failed"),
        ("wait |\b/\b-\bok", "wait ok"),
        ("cd: build\r: No such file", "cd: build\\r: No such file"),
        ("a\x1b[3Cb\x1b[2;1Hc", "a b\nc"),
        ("a\u202eb\u200b\x00\x07\x9b\ud800\tc", "ab\tc"),
    ],
)
def test_plain_text(raw, plain):
    assert plain_text(raw) == plain


def test_one_line():
    assert one_line(" a\n\t\x1b[1mb\x07 ") == "a b"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("\x1b[]\\PKG01;m\r\n\b\x07\x00\x9b\u202e a:"), st.integers(0, 60))
def test_no_control_character_is_left_and_the_bound_holds(raw, limit):
    plain = plain_text(raw)
    assert not [char for char in plain if char != "\n" and unicodedata.category(char) in ("Cc", "Cf")]
    assert plain_text(plain) == plain
    assert len(bounded(plain, limit)) <= limit


@pytest.mark.parametrize("unit", ["a", "\r", "a\b", "\x1b[", "\x1b]", "\x1b[1;", "error: ", "\r:"])
def test_a_huge_line_ends(unit):
    """Quadratic time would run into the suite's timeout."""
    assert bounded(plain_text(unit * (500_000 // len(unit)) + "\nend")).endswith("end")


def test_bounded_keeps_head_tail_and_buried_errors():
    noise = "compiling one more file\n" * 5000
    kept = bounded(f"first\n{noise}a.c:1: error: buried\n  its detail\n{noise}last", 4000)
    assert kept.startswith("first\n")
    assert "a.c:1: error: buried\n  its detail\n" in kept
    assert kept.endswith("\nlast")


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_no_cut_frees_a_secret(separator):
    lines = [planted.line for planted in SECRETS if planted.kind in ("github", "flag", "json", "url password")]
    text = (separator.join(lines) + "\n" + "\n".join(KEY_LINES) + "\n") * 6
    secrets = [planted.secret for planted in SECRETS if planted.secret in text] + KEY_BODY
    for limit in range(400, 2000, 13):
        kept = Redactor().text(bounded(text, limit))
        assert not [secret for secret in secrets if secret[4:10] in kept or secret[-6:] in kept]
