"""An agent's session played from its recorded hook payloads, through the real thin client."""

import json
import subprocess
from itertools import count

from agentlearnd.harnesses.hook_table import client_argv
from tests.support.user import REPOSITORY, wait_for

SAMPLES = REPOSITORY / "tests/samples"
_NAMES = {
    "claude-code": "SessionStart UserPromptSubmit PreToolUse.shell PostToolUse.pass PostToolUse.edit Stop SessionEnd",
    "codex": "SessionStart UserPromptSubmit PreToolUse.shell PostToolUse.pass PostToolUse.edit Stop SessionEnd",
    "gemini": "SessionStart BeforeAgent BeforeTool.shell AfterTool.pass AfterTool.edit AfterAgent SessionEnd",
    "opencode": "- chat.message tool.execute.before.shell tool.execute.after.pass tool.execute.after.edit "
    "event.session.idle -",
    "copilot": "SessionStart UserPromptSubmit PreToolUse.shell PostToolUse.pass PostToolUse.edit Stop SessionEnd",
    "pi": "- before_agent_start tool_call.shell tool_result.pass tool_result.edit agent_end session_shutdown",
}
_MOMENTS = ("start", "prompt", "before", "after", "edit", "stop", "end")
_calls = count()


def sample(harness, name, cwd="/home/dev/project"):
    text = (SAMPLES / harness / "hooks" / f"{name}.json").read_text()
    payload = json.loads(text.replace("/home/dev/project", str(cwd)))
    return payload | {"directory": str(cwd)} if harness == "opencode" else payload


class Hooked:
    """Each method returns what the hook printed."""

    def __init__(self, user, harness, cwd, session="s1", env=None, **extra):
        self.user, self.harness, self.cwd, self.session, self.extra = user, harness, cwd, session, extra
        self.env = {**user.env, **(env or {})}
        self.transcript = user.base / f"{session}.jsonl"

    def payload(self, moment):
        name = dict(zip(_MOMENTS, _NAMES[self.harness].split(), strict=True)).get(moment, moment)
        ids = {"session": self.session, "session_id": self.session, "transcript_path": str(self.transcript)}
        if self.harness == "copilot":
            ids = {"session_id": self.session}
        return sample(self.harness, name, self.cwd) | ids | self.extra

    def spawn(self, payload, *options, stdout=subprocess.PIPE):
        argv = client_argv(self.harness, *options)
        process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=stdout, env=self.env, text=True)
        with process.stdin:
            process.stdin.write(json.dumps(payload, indent=1))
        process.stdin = None
        return process

    def send(self, payload):
        process = self.spawn(self.payload(payload) if isinstance(payload, str) else payload)
        printed = process.communicate(timeout=60)[0]
        assert process.returncode == 0
        return printed

    def before(self, command):
        self._call_id = f"call-{next(_calls)}"
        return self.send(self._with_command(self.payload("before"), command))

    def run(self, command, exit_code=0, output=""):
        """Both hooks of one command; returns the second's reply."""
        self.before(command)
        return self.after(command, exit_code, output)

    def after(self, command, exit_code=0, output=""):
        payload = self.payload("after")
        match self.harness:
            case "claude-code" if exit_code:
                payload = self.payload("PostToolUseFailure.fail") | {"error": f"Exit code {exit_code}\n{output}"}
            case "claude-code":
                payload["tool_response"]["stdout"] = output
            case "codex":
                item = {"type": "CommandExecution", "id": self._call_id, "exit_code": exit_code}
                with self.transcript.open("a") as transcript:
                    print(json.dumps({"payload": {"item": item}}), file=transcript)
                payload["tool_response"] = output
            case "gemini":
                status = f"\nExit Code: {exit_code}" * bool(exit_code)
                content = f"Output: {output or '(empty)'}{status}\nProcess Group PGID: 7"
                payload["tool_response"] = {"llmContent": content, "returnDisplay": output}
            case "opencode":
                payload["output"] = {"output": output, "metadata": {"exit": exit_code}}
            case "copilot":
                shown = f"{output}\n<shellId: 0 completed with exit code {exit_code}>"
                payload["tool_result"]["text_result_for_llm"] = shown
            case "pi":
                shown = f"{output}\n\nCommand exited with code {exit_code}" if exit_code else output
                payload |= {"content": [{"type": "text", "text": shown}], "is_error": bool(exit_code)}
        return self.send(self._with_command(payload, command))

    def _with_command(self, payload, command):
        if self.harness == "opencode":
            payload["input"]["callID"] = self._call_id
            (payload["input"] if "args" in payload["input"] else payload["output"])["args"] = {"command": command}
            return payload
        if self.harness == "pi":
            return payload | {"call_id": self._call_id, "input": {"command": command}}
        payload["tool_input"] = {"command": command}
        return payload | {"tool_use_id": self._call_id} if "tool_use_id" in payload else payload

    def command(self, kind, text=""):
        return self.user.call("agent.send", session=self.session, kind=kind, text=text)["id"]

    @property
    def view(self):
        return self.user.call("agent.session", session=self.session)


def receipt(user, receipt_id):
    return user.call("agent.receipt", id=receipt_id)


def settled(user, receipt_id):
    wait_for(lambda: receipt(user, receipt_id)["state"] not in ("persisted", "claimed", "delivering"), "a receipt", 90)
    return receipt(user, receipt_id)
