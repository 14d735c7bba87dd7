import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from agentlearnd.core.fixes.patch_summary import summarise, summarise_dotenv
from agentlearnd.core.fixes.patches import apply_hunks, make_hunks

texts = st.lists(st.sampled_from(["a\n", "b\n", "c\r\n", "\n", "long line\n", "end"]), max_size=30).map("".join)


@given(texts, texts)
def test_a_patch_turns_the_old_text_into_the_new(before, after):
    assume(before != after)
    assert apply_hunks(before, make_hunks(before, after)) == after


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
    ],
)
def test_summaries(path, before, after, summary):
    assert summarise(path, before, after, make_hunks(before, after)) == summary
