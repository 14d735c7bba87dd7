"""The real agent CLIs from .tools, set up for a throw-away user and pointed at the scripted model."""

import json
import os
import subprocess
from pathlib import Path
from unittest.mock import patch

from agentlearnd.harnesses.installing import installer
from tests.support.user import TOOLS, need, write_files

AGENT_BIN = TOOLS / "agents/node_modules/.bin"
PROGRAMS = {"claude-code": "claude", "codex": "codex", "opencode": "opencode", "gemini": "gemini"}
HARNESSES = tuple(PROGRAMS)  # those that `agent start` can run
HOOKED_ONLY = ("copilot", "pi")  # each in a folder of its own name


def _claude_code(url):
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    argv = ["--permission-mode", "default", "--allowedTools", "Bash,Read,Edit,Write,Agent,mcp__agentlearnd", "-p"]
    return env, {".claude/settings.json": "{}\n"}, argv


def _codex(url):
    config = f"""\
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""
    # Codex's own sandbox needs kernel features that containers often lack.
    argv = ["exec", "--skip-git-repo-check", "-s", "danger-full-access", "--dangerously-bypass-hook-trust"]
    return {"MOCK_API_KEY": "dummy"}, {".codex/config.toml": config}, argv


def _opencode(url):
    switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"m1": {"limit": {"context": 200000, "output": 8000}}},
    }
    config = {"model": "mock/m1", "share": "disabled", "provider": {"mock": provider}}
    # With these two, opencode does not spend seconds trying to install its plugin library.
    lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
    files = {
        "opencode.json": json.dumps(config, indent=2),
        "package-lock.json": json.dumps(lock),
        "node_modules/.keep": "",
    }
    return env, {f".config/opencode/{name}": text for name, text in files.items()}, ["run"]


def _gemini(url):
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    env["GEMINI_CLI_NO_RELAUNCH"] = "true"  # It would start Node a second time, for a larger heap.
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "model": {"name": "gemini-2.5-flash"},
    }
    return env, {".gemini/settings.json": json.dumps(settings, indent=2)}, ["-y", "-p"]


def _copilot(url):
    env = {
        "COPILOT_OFFLINE": "true",  # No login, telemetry or update.
        "COPILOT_PROVIDER_BASE_URL": f"{url}/copilot",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "m1",
        "COPILOT_PKG_CACHE_HOME": str(TOOLS / "copilot/unpacked"),  # It would unpack 235 MB into each HOME.
    }
    return env, {".copilot/settings.json": "{}\n"}, ["--allow-all-tools", "-p"]


def _pi(url):
    provider = {"baseUrl": f"{url}/pi", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "m1"}]}
    files = {
        ".pi/agent/models.json": json.dumps({"providers": {"mock": provider}}),
        ".pi/agent/settings.json": json.dumps({"defaultProvider": "mock", "defaultModel": "m1"}),
    }
    return {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}, files, ["-p"]


_SETUPS = {
    "claude-code": _claude_code,
    "codex": _codex,
    "opencode": _opencode,
    "gemini": _gemini,
    "copilot": _copilot,
    "pi": _pi,
}


class AgentCli:
    """Making one writes the CLI's settings under the user's HOME. `env` is its whole environment."""

    def __init__(self, harness, user, model):
        self.harness, self.user = harness, user
        folder = TOOLS / harness / "node_modules/.bin" if harness in HOOKED_ONLY else AGENT_BIN
        self.program = need(PROGRAMS.get(harness, harness), folder)
        env, files, self._headless = _SETUPS[harness](model.url)
        write_files(user.home, files)
        # Ours come first on PATH, so that no other copy of a CLI can be run by name.
        path = f"{folder}:{user.env['PATH']}:{Path(need('node')).parent}"
        self.env = {**user.env, **env, "PATH": path}

    def install_hooks(self):
        """As `setup` does, without its other work."""
        agent = installer(self.harness)
        with patch.dict(os.environ, self.env, clear=True):
            path = agent.hook_file()
        write_files(path.parent, {path.name: agent.installed(path.read_text() if path.exists() else None)})
        return self

    def set_up(self):
        """The real `setup`, which finds this agent among the others on PATH."""
        self.user.cli("setup", "--yes", "--no-systemd", "--shell", "bash", env=self.env, check=True)
        return self

    def argv(self, prompt, *options):
        """One headless turn, in which commands and edits need no permission."""
        return [self.program, *self._headless, prompt, *options]

    def open_terminal(self, prompt, cwd):
        """The interactive program in tmux, past its first-run questions, working on `prompt`."""
        if self.harness == "claude-code":
            trusted = {str(cwd): {"hasTrustDialogAccepted": True}}
            state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
            write_files(self.user.home, {".claude.json": json.dumps({**state, "projects": trusted})})
        elif self.harness == "codex":
            self.trust_hooks()
            self._add_codex_config(f'[projects."{cwd}"]\ntrust_level = "trusted"')
        elif self.harness == "copilot":
            write_files(self.user.home, {".copilot/config.json": json.dumps({"trustedFolders": [str(cwd)]})})
        options = {
            "claude-code": ["--permission-mode", "default"],
            "opencode": ["--prompt"],
            "gemini": ["-i"],
            "copilot": ["-i"],
        }
        argv = [self.program, *options.get(self.harness, ()), prompt]
        self.tmux("new-session", "-d", "-x", "120", "-y", "40", "-c", cwd, *argv)

    def tmux(self, *arguments):
        socket = self.user.base / "tmux"
        return self.user.run(need("tmux"), "-S", socket, "-f", os.devnull, *arguments, env=self.env, check=True).stdout

    def trust_hooks(self):
        """What a user does in Codex's review of new hooks, with the keys and hashes that Codex itself gives."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"id": 2, "method": "hooks/list", "params": {}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([self.program, "app-server"], cwd=self.user.home, env=self.env, **pipes) as server:
            server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
            server.stdin.flush()
            (listed,) = next(r for r in map(json.loads, server.stdout) if r.get("id") == 2)["result"]["data"]
        assert listed["warnings"] == listed["errors"] == []
        for hook in listed["hooks"]:
            self._add_codex_config(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"')

    def _add_codex_config(self, table):
        with (self.user.home / ".codex/config.toml").open("a") as config:
            print(f"\n{table}", file=config)

    def start(self, prompt, cwd, *options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(self.argv(prompt, *options), cwd=cwd, env=self.env, text=True, **pipes)

    def run(self, prompt, cwd, *options):
        """Run one headless turn to its end, and return what it printed."""
        process = self.start(prompt, cwd, *options)
        printed = process.communicate(timeout=180)[0]
        assert process.returncode == 0, printed
        return printed
