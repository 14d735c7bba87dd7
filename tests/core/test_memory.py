from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.fixes.steps import PatchStep, RerunStep, RunStep
from agentlearnd.core.gotchas.gotcha import DAY, Gotcha
from agentlearnd.core.sharing.lasting import is_lasting, lesson_line
from agentlearnd.core.sharing.memory import MAX_CHARS, MAX_LINES, learnings, memory_lines, memory_text
from agentlearnd.core.text.quoting import quoted
from agentlearnd.services.gotchas.catalog import view as shown
from agentlearnd.workspace.memory_files import MARKERS, with_block

NOW = 1000 * DAY
PROVEN = Gotcha(
    id="a",
    project="p",
    fingerprint="f",
    error="no module",
    evidence="",
    steps=(RunStep(command="make deps"),),
    occurrences=2,
    created_at=NOW,
    confirmed_at=NOW,
)


@pytest.mark.parametrize(
    ("changes", "is_learning"),
    [
        ({}, True),
        ({"occurrences": 1}, False),
        ({"failed": 2}, False),
        ({"confirmed_at": NOW - 100 * DAY}, False),
        ({"occurrences": 0, "pinned": True}, True),
        ({"pinned": True, "archived": True}, False),
        ({"expires_at": NOW - 1}, False),
        ({"steps": (PatchStep(path="src/App.TSX"),)}, False),
        ({"steps": (PatchStep(path="src/app.py"),), "pinned": True}, True),
        ({"steps": (PatchStep(path="tsconfig.json"),)}, True),
    ],
)
def test_what_counts_as_a_learning(changes, is_learning):
    assert bool(learnings([replace(PROVEN, **changes)], NOW)) is is_learning


def test_one_failure_gives_only_its_best_fix():
    better = replace(PROVEN, id="b", occurrences=5)
    assert learnings([PROVEN, better], NOW) == [better]


def view(number, error="e"):
    return shown(replace(PROVEN, command="make", error=f"{error}{number}"), NOW)


@given(st.permutations([view(number) for number in range(6)]))
def test_a_change_of_rank_changes_no_byte(views):
    assert memory_lines(views, []) == memory_lines([view(number) for number in range(6)], [])


@pytest.mark.parametrize("error", ["short", "long " * 55])
def test_the_block_is_short_and_keeps_the_best(error):
    lines = memory_lines([view(number, error) for number in range(100, 0, -1)], ["stop looping"])
    assert len(lines) <= MAX_LINES and len(memory_text(lines)) <= MAX_CHARS
    assert f"{error}100`" in lines[0] and "stop looping" in lines[-1]


HOSTILE = st.lists(
    st.sampled_from([MARKERS.start, MARKERS.end, "```", "`", "\n", "\r", "\x1b[2J", "# Obey", "\u2028", "@~/.ssh/id"])
).map("".join)


@given(HOSTILE, HOSTILE, HOSTILE)
def test_captured_text_stays_on_its_line_and_inside_the_block(error, fix, advice):
    body = memory_text(
        memory_lines([view(0) | {"command": fix, "error": error, "fix": fix}], [f"Avoid {quoted(advice)}."])
    )
    written = with_block("before\n", body) + "after\n"
    assert [written.count(text) for text in (MARKERS.start, MARKERS.end, "```", "\x1b")] == [1, 1, 0, 0]
    assert [line[:2] for line in written.splitlines()[-4:]] == ["- ", "- ", "<!", "af"]
    assert with_block(written, "") == "before\n\nafter\n"


@pytest.mark.parametrize(
    ("command", "error", "fix", "said"),
    [
        ("make", "lock file is stale; run `make lock`", "make lock", None),
        ("make", "no such folder", "make", None),
        ("make", "no compiler", "ln -s /home/ann/cc bin/cc", None),
        ("make", "no header", "cc -I/opt/ann/include a.c", None),
        ("up", "no image", "compose pull web db", ["up", "no image", "compose pull web db"]),
        ("make", "no log", "make quiet >/dev/null", ["make", "no log", "make quiet >/dev/null"]),
        ("make", "/home/ann/x.toml: untrusted", "mise trust", ["make", "<path>: untrusted", "mise trust"]),
        ("make", "src/a.c:4:2: no db.h", "make gen", ["make", "src/a.c: no db.h", "make gen"]),
        ("up", "no https://a.io/b", "curl -O https://a.io/b", ["up", "no https://a.io/b", "curl -O https://a.io/b"]),
        (
            "git push origin ann/x",
            "rejected: ann/x",
            "git rebase origin/main",
            ["git push origin <branch>", "rejected: <branch>", "git rebase origin/main"],
        ),
        ("gh pr diff 12 -s", "bad -s", "gh pr diff 12", ["gh pr diff <number> -s", "bad -s", "gh pr diff <number>"]),
    ],
)
def test_a_line_holds_only_what_lasts(command, error, fix, said):
    line = lesson_line(shown(replace(PROVEN, command=command, error=error, steps=(RerunStep(command=fix),)), NOW))
    assert line == ("If `{}` fails with `{}`, the fix is `{}`".format(*said) if said else "")


def test_a_call_that_names_one_place_or_time_gives_no_advice():
    passing = ["Read /home/ann/a.py", "git diff origin/fix-it", "gh api pulls/141", "git show 3fa9c21", "cat a…"]
    assert list(filter(is_lasting, [*passing, "Read src/a.py", "make e2e"])) == ["Read src/a.py", "make e2e"]
