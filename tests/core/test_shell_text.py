import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlearnd.core.fixes.shell_text import assignment, extension, new_value, with_root
from agentlearnd.core.fixes.steps import ROOT, VariableStep
from tests.support.user import need

shells = pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
awkward = st.text(" \t\n'\"\\$`!*?~#=%;&|(){}[]<>é-a", min_size=1, max_size=12)


def output(shell, code):
    flags = {"bash": [], "zsh": ["-f"], "fish": ["--no-config"]}[shell]
    return subprocess.run([need(shell), *flags, "-c", code], capture_output=True, text=True, check=True).stdout


@shells
@settings(max_examples=4)
@given(st.lists(awkward, min_size=30, max_size=30))
def test_values_reach_a_real_shell_unchanged(shell, values):
    values = [*values, "=ls", "~", "%self"]
    code = "\n".join(f"{assignment('V', value, shell)}\nprintenv -0 V" for value in values)
    assert output(shell, code).split("\0")[:-1] == values


@shells
@settings(max_examples=4)
@given(st.lists(awkward, min_size=30, max_size=30))
def test_the_root_stays_one_word_in_any_quotes(shell, names):
    command = f"""printf '%s\\0' {ROOT}/a "it's {ROOT}/b" '" {ROOT}/c' \\'{ROOT}"""
    printed = output(shell, "\n".join(with_root(command, f"/{name}", shell) for name in names)).split("\0")[:-1]
    assert printed == [word for n in names for word in (f"/{n}/a", f"it's /{n}/b", f'" /{n}/c', f"'/{n}")]


@shells
def test_a_search_path_is_extended_once(shell):
    step = VariableStep(name="MYPATH", value=f"{ROOT}/my bin", extends="front")
    code = f"{assignment('MYPATH', '/a:/b', shell)}\n{extension(step, '/p', shell)}\nprintenv MYPATH"
    assert output(shell, code) == "/p/my bin:/a:/b\n"
    assert new_value(step, "/p", "/a:/b") == new_value(step, "/p", "/p/my bin:/a:/b") == "/p/my bin:/a:/b"
    assert new_value(step, "/p", None) == "/p/my bin"
