from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.services.setup import shells
from agentlearnd.services.setup.shell_init import SHELLS
from tests.support.user import need, write_files


@pytest.mark.parametrize(
    ("files", "profile"),
    [
        ({}, ".profile"),
        ({".profile": '[ -f ~/.bashrc ] && . "$HOME/.bashrc"\n'}, None),
        ({".profile": ". ~/.bashrc\n", ".bash_profile": "# . ~/.bashrc\n"}, ".bash_profile"),
        ({".profile": ". ~/.bashrc\n", ".bash_login": ". ~/.profile\n"}, None),
    ],
)
def test_a_login_profile_gets_a_block_only_if_it_does_not_read_bashrc(files, profile):
    write_files(Path.home(), files)
    assert [path.name for path in shells.start_files("bash")] == [".bashrc", *filter(None, [profile])]


def test_other_shells_can_still_read_the_profile(user):
    target = shells.rc_target("bash", user.home / ".profile")
    target.path.write_text(target.installed("echo read\n"))
    done = user.run(need("dash"), "-euc", ". ./.profile")
    assert (done.stdout, done.stderr) == ("read\n", "")


@pytest.mark.parametrize("shell", SHELLS)
def test_the_block_works_in_a_file_with_crlf(user, shell):
    target = shells.rc_target(shell, user.home / "rc")
    target.path.write_bytes(target.installed("echo read #\r\n").encode())
    done = user.run(need(shell), "rc")
    assert (done.stdout, done.stderr) == ("read\n", "")


def test_the_block_goes_back_to_the_top_but_stays_below_our_own_variables():
    target = shells.rc_target("zsh", Path(".zshrc"))
    block = target.installed(None)
    assert shells.code_above_block(f"# note\nsource instant-prompt\n{block}") == 2
    assert target.installed(f"source instant-prompt\n{block}") == f"{block}source instant-prompt\n"
    allowed = f"# note\nexport AGENTLEARND_HOME=~/x\n{block}"
    assert target.installed(allowed) == allowed


@given(st.lists(st.sampled_from(["\ufeff", "#!/bin/sh", "# vim: ft=sh", "ls", "\n", "\r\n", "\udce9"])).map("".join))
def test_any_rc_file_comes_back_as_it_was(text):
    target = shells.rc_target("bash", Path(".bashrc"))
    installed = target.installed(text)
    assert target.installed(installed) == installed
    assert target.removed(installed) == text
