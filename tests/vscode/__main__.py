"""python -m tests.vscode SCREENSHOT: types the README's example into a real VS Code, with our default settings."""

import getpass
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.terminal import SHELLS, plain, program, write_rc
from tests.support.user import TOOLS, User, wait_for, write_files
from tests.vscode.browser import Browser

# None of these touches the terminal. They keep VS Code off the network, and its welcome pages off the screenshot.
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "remote.autoForwardPorts": False,
    "extensions.autoCheckUpdates": False,
    "chat.disableAIFeatures": True,
    "workbench.startupEditor": "none",
}


def example(shell):
    """The README's lines, each with its status."""
    return [
        (f"cd {shell}", 0),
        ("""echo 'import os; print(os.environ["GREETING"])' > app.py""", 0),
        ("python3 app.py", 1),
        ("export GREETING=hello", 0),
        ("python3 app.py", 0),
        ("set -e GREETING" if shell == "fish" else "unset GREETING", 0),
        ("python3 app.py", 1),
    ]


def start_server(user, port, token):
    data, extensions = user.base / "data", user.base / "extensions"
    write_files(data, {"User/settings.json": json.dumps(SETTINGS)})
    shutil.copytree(Path(__file__).parent / "extension", extensions / "typist")
    installed = {"identifier": {"id": "agentlearnd.typist"}, "version": "0.0.1", "relativeLocation": "typist"}
    installed["location"] = {"scheme": "file", "path": str(extensions / "typist")}
    write_files(extensions, {"extensions.json": json.dumps([installed])})
    argv = [TOOLS / "vscode/bin/code-server", f"--bind-addr=127.0.0.1:{port}", f"--user-data-dir={data}"]
    argv += [f"--extensions-dir={extensions}", "--disable-telemetry", "--disable-update-check"]
    argv += ["--disable-workspace-trust", "--disable-proxy"]
    env = user.env | {"HASHED_PASSWORD": token, "EXTENSIONS_GALLERY": "{}", "SHELL": program("bash")}
    env["TMPDIR"] = str(user.base)
    # Without this folder, VS Code gives the first zsh no integration.
    (user.base / f"{getpass.getuser()}-code-server-zsh").mkdir()
    env["PATH"] = f"{TOOLS}/vscode/bin:" + env["PATH"]  # for its own node
    return subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL, start_new_session=True)


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def drive(user, chromium, folder, screenshot):
    """What the extension saw in each shell."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    token = secrets.token_hex(32)
    server = start_server(user, port, token)
    browser = Browser(chromium, user.base / "chromium", user.env)
    try:
        wait_for(lambda: listens(port), "code-server", 120)
        browser.open(f"http://127.0.0.1:{port}/?folder={folder}", {"code-server-session": token})
        try:
            wait_for((user.home / "started").exists, "the extension to start", 90)
            wait_for((user.home / "seen.json").exists, "the extension", 300)
        finally:
            screenshot.write_bytes(browser.screenshot())
    finally:
        browser.close()
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()
    return json.loads((user.home / "seen.json").read_text())


def checks(shell, seen, folder):
    """Each check's name, what VS Code saw, and what it should have."""
    outputs = [plain(command["output"].encode()) for command in seen["commands"]]
    yield "lines and statuses", [(each.get("line"), each.get("status")) for each in seen["commands"]], example(shell)
    yield "output for extensions", ["KeyError" in text for text in outputs], [bool(s) for _, s in example(shell)]
    yield "the hint", ["export GREETING=hello" in text.partition("agentlearnd:")[2] for text in outputs[-1:]], [True]
    yield "tab names", (seen["idleTab"], seen["busyTab"]), (shell, "sleep")
    yield "the directory of a split", seen["directories"], [str(folder / shell)] * 2


def main(screenshot):
    chromium = shutil.which("chromium") or sys.exit("this needs chromium on PATH")
    with tempfile.TemporaryDirectory(prefix="ald-", ignore_cleanup_errors=True) as base:
        user = User(Path(base).resolve())
        user.env = {name: value for name, value in user.env.items() if not name.endswith(("_WAIT_MS", "_SECONDS"))}
        folder = user.project(git=False)
        plan = {}
        for shell in reversed(SHELLS):
            write_rc(user, shell, prompt=False)
            (folder / shell).mkdir()
            plan[shell] = {"shellPath": program(shell), "lines": [line for line, _ in example(shell)]}
        write_files(user.home, {"plan.json": json.dumps(plan)})
        try:
            seen = drive(user, chromium, folder, screenshot)
        finally:
            user.close()
    failed = 0
    for shell in SHELLS:
        assert shell in seen, f"VS Code did not get as far as {shell}: see {screenshot}"
        for name, found, wanted in checks(shell, seen[shell], folder):
            print(f"{shell}: {name}:", "ok" if found == wanted else f"FAILED with {found}")
            failed += found != wanted
    print(f"The screenshot is {screenshot}.")
    return bool(failed)


sys.exit(main(Path(sys.argv[1])))
