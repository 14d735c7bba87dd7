"""Copilot CLI and pi from `setup` to `uninstall`, against the scripted model."""

import pytest

from agentlearnd.harnesses.installing import installer
from tests.support.agent_clis import HOOKED_ONLY, AgentCli
from tests.support.model import Model, Say, Shell, Tool
from tests.support.user import write_files

ERROR = "error: the output directory out is missing"
FILES = {
    "build.sh": f"test -d out || {{ seq 100000 120000; echo '{ERROR}'; exit 2; }}\n",  # more than either agent shows
    "deploy.sh": "touch deployed\n",
}
FOLDERS = {"copilot": ".copilot", "pi": ".pi"}


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("harness", HOOKED_ONLY)
def test_from_setup_to_uninstall(served, harness):
    root, folder = served.project(files=FILES), served.home / FOLDERS[harness]
    for session in "ab":
        served.report(root, "sh deploy.sh", 2, "error: --region is required", session)
        served.report(root, "sh deploy.sh --region eu", session=session)
    script = [Shell("sh build.sh"), Shell("mkdir out"), Shell("sh build.sh")]
    if harness == "copilot":
        task = Tool("task", {"agent_type": "general-purpose", "name": "sub", "description": "Build", "prompt": "Go."})
        script = [task, *script, Say("Built.")]
        write_files(folder, {"mcp-config.json": '{\r\n\t"mcpServers": {}\r\n}'})
        # It runs the hooks in a project's Claude settings too, which are the user's own when that is the home folder.
        write_files(root, {".claude/settings.json": installer("claude-code").installed(None)})
    with Model(*script, Shell("sh deploy.sh")) as model:
        agent = AgentCli(harness, served, model)
        before = files_under(folder)
        agent.set_up()
        added = files_under(folder).keys() - before.keys()
        checks = served.cli("doctor", env=agent.env).stdout
        assert any(line.split()[:1] == ["ok"] and installer(harness).TITLE in line for line in checks.splitlines()), (
            checks
        )
        agent.run("Build and deploy.", root, *(["--trust-folder"] if harness == "copilot" else []))

    offered = [tool["function"]["name"] for tool in model.requests[0].body["tools"]]
    assert any(name.startswith("agentlearnd") for name in offered) == (harness == "copilot")
    assert "has failed here repeatedly" in model.requests[-1].text
    assert (root / "deployed").exists()
    assert [session["harness"] for session in served.call("agent.list")] == [harness]

    def lessons():
        return [(g["fix"], g["occurrences"]) for g in served.call("gotchas", cwd=root) if g["error"] == ERROR]

    ((fix, occurrences),) = lessons()
    assert "mkdir out" in fix
    sessions = served.cli_json("digest", folder)["sessions"]
    assert sorted(call["exit_code"] for session in sessions for call in session["shell_calls"]) == [0, 0, 0, 2]
    assert served.cli_json("learn", "--mine", cwd=root)["sessions"] == len(sessions)
    assert lessons() == [(fix, occurrences)] == [(fix, 1)]

    served.cli("uninstall", "--yes", env=agent.env, check=True)
    after = files_under(folder)
    assert added
    assert not added & after.keys()
    assert {path: after[path] for path in before} == before
