"""The relay's pure parts, on any input."""

import os
import subprocess
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlearnd_client.terminal import aliases, bash_history, capture, listings, screen
from agentlearnd_client.terminal.marks import Marks
from agentlearnd_client.terminal.records import Records
from tests.support.terminal import VERSIONS, family, program

NOISE = st.lists(
    st.sampled_from([b"a", b"\n", b"\x1b", b"\x1b]", b"\x1b]7770;other;1\a", b"\a", b"\x1b[?25l", b"\xff"])
)
CUTS = st.lists(st.integers(0, 200))


def chunks(data, cuts):
    points = sorted({0, len(data), *(cut for cut in cuts if cut < len(data))})
    return [data[start:end] for start, end in pairwise(points)]


@given(NOISE, NOISE, CUTS)
def test_a_mark_is_found_and_removed_wherever_the_reads_fall(before, after, cuts):
    before, after, marks = b"".join(before), b"".join(after), Marks("s")
    pieces = [piece for chunk in chunks(before + b"\x1b]7770;s;1.2\a" + after, cuts) for piece in marks.split(chunk)]
    at = pieces.index("1.2")
    assert (b"".join(pieces[:at]), b"".join(pieces[at + 1 :]) + marks.release()) == (before, after)


def test_a_mark_that_lost_its_end_does_not_swallow_the_output():
    assert Marks("s").split(b"a\x1b]7770;s;" + b"b" * 200) == [b"a", b"b" * 200]


@given(NOISE, NOISE, NOISE, CUTS)
def test_a_full_screen_is_left_out_wherever_the_reads_fall(before, drawn, after, cuts):
    before, drawn, after = b"".join(before), b"".join(drawn), b"".join(after) + b"."
    kept = capture.Capture()
    for chunk in chunks(before + b"\x1b[?1049h" + drawn + b"\x1b[?1049l" + after, cuts):
        kept.add(chunk)
    assert kept.value() == before + after


@pytest.mark.parametrize("line", [b"fine\n", b"error: again\n", b"no line end "])
def test_a_capture_is_bounded_and_cut_between_lines(line):
    kept = capture.Capture()
    for _ in range(100):
        kept.add(line * 5000)
    assert len(kept.value()) < 300_000
    assert not line.endswith(b"\n") or set(kept.value().splitlines(keepends=True)) == {line, b"...\n"}


@given(CUTS)
def test_a_record_cut_short_by_ctrl_c_is_skipped(cuts):
    read_end, write_end = os.pipe2(os.O_NONBLOCK)
    records = Records(read_end, "s")
    for chunk in chunks(b"<s\0key=1.1\0\0s>\0<s\0key=1.2\0cwd=/ha<s\0key=1.3\0text=a=b\0s>\0<s\0key=1.4\0s>\0", cuts):
        os.write(write_end, chunk)
        records.drain()
    assert [(each["key"], each["text"]) for each in records.take_through("1.3")] == [("1.1", ""), ("1.3", "a=b")]
    assert [each["key"] for each in records.waiting] == ["1.4"]
    os.close(read_end)
    os.close(write_end)


@pytest.mark.parametrize("shell", VERSIONS)
@settings(max_examples=8)
@given(values=st.lists(st.text("ab \t\n\r'\"\\$`!#=*~é日\x1b\x01", max_size=8), min_size=20, max_size=20))
def test_values_are_read_back_from_each_shell_s_own_listing(shell, values):
    wanted = {f"V{number}": value for number, value in enumerate(values)}
    if family(shell) == "fish":  # It lists such a value exactly as it lists two items.
        wanted = {name: value for name, value in wanted.items() if "' '" not in value and "'  '" not in value}
    argv = {"bash": ["--norc", "-c", "export -p"], "zsh": ["-fc", "export"], "fish": ["-Nc", "set -xL"]}[family(shell)]
    env = {"LANG": "C.UTF-8", "HOME": os.environ["HOME"], **wanted}
    listing = os.fsdecode(subprocess.run([program(shell), *argv], env=env, capture_output=True).stdout)
    found = listings.changes("", listing, family(shell), "source settings")
    assert {name: found.get(name) for name in wanted} == wanted


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A=1 t x 2>&1 | t", "A=1 pytest -q x 2>&1 | pytest -q"),
        ("if t; then (t); fi", "if pytest -q; then (pytest -q); fi"),
        (r"\t; 't'; echo t \; t", r"\t; 't'; echo t \; t"),
        ("cat <<END\nt\nEND", "cat <<END\nt\nEND"),
        ("ping", "ping a b"),
    ],
)
def test_aliases_expand_only_where_a_shell_would(line, expected):
    assert aliases.expand(line, "alias t='pytest -q'\nalias ping='pong b'\nalias pong='ping a'\n", "bash") == expected


@given(st.binary() | st.text("\x1b[]0123456789;ABCDHJKP@\r\n\b x²日").map(str.encode), st.integers(1, 200))
def test_any_echo_gives_one_line(echo, columns):
    assert "\n" not in screen.last_line(echo, columns)


def test_history_entries_may_span_lines_that_look_numbered():
    listing = "99999  echo 'a\n    7  b'\n100000* ls\n100001   private\n"
    assert [*bash_history.numbered(listing).values()] == ["echo 'a\n    7  b'", "ls", " private"]
