import json
import sys
import tomllib

import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.harnesses import NAMES
from agentlearnd.harnesses.registering import registrar
from agentlearnd.services.setup.ledger import Ledger
from agentlearnd.services.setup.plans import plan_setup, plan_uninstall
from agentlearnd.services.setup.targets import mcp_targets
from tests.support.user import write_files

CODEX = registrar("codex")


@pytest.mark.parametrize("harness", [name for name in NAMES if registrar(name)])
def test_a_new_file_goes_away_again_and_an_older_entry_is_updated(harness, monkeypatch):
    tools = registrar(harness)
    current = tools.installed(None)
    assert (tools.installed(current), tools.removed(current)) == (current, None)
    monkeypatch.setattr(sys, "executable", '/old "place"\\/python')
    older = tools.installed(None)
    monkeypatch.undo()
    assert older != current == tools.installed(older)


@pytest.mark.parametrize(
    ("harness", "text"),
    [
        ("claude-code", '{"mcpServers": {"agentlearnd": {"command": "agentlearnd", "args": ["mcp"]}}}'),
        ("opencode", '{"mcp": {"agentlearnd": {"type": "local", "command": ["agentlearnd", "mcp"]}}}'),
        ("codex", '[mcp_servers.agentlearnd]\ncommand = "agentlearnd"\nargs = ["mcp"]\n'),
    ],
)
def test_an_entry_that_the_user_made_is_left_alone(harness, text):
    assert registrar(harness).installed(text) == registrar(harness).removed(text) == text


@pytest.mark.parametrize(
    "before", ["\ufeff", "# only a comment\n", '\ufeffmodel = "é"\r\n\r\n', '[mcp_servers.a]\nargs = [\n  "x",\n]\n']
)
def test_toml_comes_back_byte_for_byte(before):
    after = CODEX.installed(before)
    assert tomllib.loads(after.lstrip("\ufeff"))["mcp_servers"]["agentlearnd"]["command"] == sys.executable
    assert CODEX.removed(after) == before


def test_tables_that_came_after_ours_stay_and_those_below_it_go():
    theirs = '\n# trusted\n[projects."/app"]\ntrust_level = "trusted"\n\n[mcp_servers.agentlearnd2]\ncommand = "x"\n'
    approval = '\n[mcp_servers.agentlearnd.tools.rate_hint]\napproval_mode = "approve"\n'
    text = CODEX.installed("a = 1\n") + "# slow\ntool_timeout_sec = 30\n" + theirs + approval
    assert CODEX.installed(text) == text
    assert CODEX.removed(text) == "a = 1\n" + theirs


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a = ", "not valid TOML"), ("mcp_servers = 1", "should hold a table"), ("mcp_servers = {}", "edited safely")],
)
def test_toml_that_cannot_be_edited_is_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        CODEX.installed(text)


@pytest.mark.parametrize(
    ("harness", "text"),
    [
        ("codex", "[mcp_servers.agentlearnd]\nenabled = false\n"),
        ("opencode", json.dumps({"mcp": {"agentlearnd": {"enabled": False}}})),
        ("gemini", json.dumps({"mcp": {"excluded": ["agentlearnd"]}})),
        ("gemini", json.dumps({"mcp": {"allowed": ["other"]}})),
    ],
)
def test_a_server_that_was_turned_off_is_noticed(harness, text):
    tools = registrar(harness)
    assert not tools.is_turned_off()
    write_files(tools.settings_file().parent, {tools.settings_file().name: text})
    assert tools.is_turned_off()


def test_what_a_running_agent_writes_while_the_user_reads_the_plan_is_kept():
    ledger, (target,) = Ledger(), mcp_targets("claude-code")
    write_files(target.path.parent, {target.path.name: '{"starts": 1}'})
    for starts, plan_of in ((2, lambda: plan_setup(ledger, [target])), (3, lambda: plan_uninstall(ledger))):
        (action,) = plan_of().actions
        target.path.write_text(json.dumps(json.loads(target.path.read_text()) | {"starts": starts}))
        action.run()
    assert json.loads(target.path.read_text()) == {"starts": 3}
