import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from agentlearnd.core.fixes.patch_summary import summarise, summarise_dotenv
from agentlearnd.core.fixes.patches import apply_hunks, changed_lines, make_hunks
from agentlearnd.core.fixes.rendering import render_diff, render_step
from agentlearnd.core.fixes.steps import Hunk, PatchStep
from agentlearnd.core.learning.edits import net_patch
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.redaction import Redactor

texts = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "long line\n", "end"]), max_size=30).map("".join)


@given(texts, texts)
def test_a_patch_turns_the_old_text_into_the_new(before, after):
    assume(before != after)
    assert apply_hunks(before, make_hunks(before, after)) == after
    assert summarise("a.txt", [(before, after)])


def test_a_patch_follows_its_lines_and_goes_in_once():
    hunks = make_hunks("a\nb\n", "a\nb\nc\n")
    assert apply_hunks("new\na\nb\n", hunks) == "new\na\nb\nc\n"
    assert apply_hunks("a\nb\nc\n", hunks) is None
    assert apply_hunks("aa\nb\n", hunks) is None


def test_the_last_line_of_a_quoted_key_is_no_name():
    assert summarise_dotenv("", 'KEY="first\nc2VjcmV0=\n"\nPORT=1\n') == "set KEY, PORT"


@pytest.mark.parametrize(
    ("path", "before", "after", "summary"),
    [
        ("a.toml", "[t]\nx = 1\n", "[t]\nx = 1\nmode = 'auto'\n", 'set "t.mode" to "auto"'),
        ("a.json", '{"l": ["a"], "old": 1}', '{"l": ["a", "b"]}', 'add "b" to "l", remove "old"'),
        ("a.json", '{"a": 1,}', '{"a": 1}', 'change `{"a": 1,}` to `{"a": 1}`'),
        ("Makefile", "a:\n    cc a.c\n", "a:\n\tcc a.c\n", "indent `cc a.c` with a tab"),
        ("run.sh", "a\r\nb\r\n", "a\nb\n", "convert the line ends to LF"),
        ("a.c", "int a;\n", "#include <math.h>\nint a;\n", "add `#include <math.h>`"),
        ("a.json", '{"l": ["a", "b"]}', '{"l": ["a"]}', 'remove "b" from "l"'),
        ("a.py", "import a\nx\ny = a.f()\n", "x\ny = f()\n", "remove `import a`, change `y = a.f()` to `y = f()`"),
        ("a.py", "# old\nx\ny\n", "# new\nx\nz\n", "change `y` to `z`"),
        ("a.py", "import b\nimport c\nimport a\n", "import a\nimport b\nimport c\n", "move `import a`"),
        ("a.py", "x = 1  \n", "x = 1\n", "remove the spaces after `x = 1`"),
        ("a.py", "x\ny\n", "x\n\ny\n", "add a blank line"),
        ("a.py", "x", "x\n", "end it with a line break"),
    ],
)
def test_summaries(path, before, after, summary):
    assert summarise(path, [(before, after)]) == summary


def said(path, before, after, error=""):
    return render_step(net_patch([Edit(path=path, before=before, after=after, at=0)], Redactor(), error))


def test_the_change_that_mattered_comes_first_even_in_a_patch_too_large_to_keep():
    before = "".join(f"first_{n} = {n}\nkept_{n} = {'1' * 60}\n" for n in range(100))
    after = before.replace("first_", "second_").replace("second_70 ", "load_config ")
    summary = said("a.py", before, after, "NameError: name 'load_config' is not defined")
    assert summary.startswith("a.py: change `first_70 = 70` to `load_config = 70`, ")
    assert summary.endswith(", and 97 more changes")


def test_an_edit_whose_text_is_not_kept_still_says_what_to_do():
    assert (
        said("a.yml", "password: one\n", "password: two\n") == "a.yml: put the right secret in `password: [redacted]`"
    )
    assert said("token.txt", "one", "two") == "token.txt: put the right secret in it (its text is never kept)"


def test_repetitive_patches_end():
    """difflib would run into the suite's timeout."""
    before, after = ("".join(f"{n * step % 150}\n" for n in range(300_000)) for step in (1, 7))
    hunks = (Hunk(before=before, after=after, line=1),)
    assert render_diff([PatchStep(path="a", hunks=hunks)]).count("\n+") > len(changed_lines(hunks)[1]) > 0
    assert apply_hunks(before, hunks) == after
