"""Made-up secrets go in by every way there is, and must come out by none."""

import re
import subprocess

from tests.support.desk import NO_YAML
from tests.support.hooked import Hooked
from tests.support.secrets import SECRETS
from tests.support.transcripts import ClaudeSession
from tests.support.user import BIN, need, wait_for, write_files

LINES = "\n".join(planted.line for planted in SECRETS)
TOKEN, PASSWORD, BARE = SECRETS[0].secret, "wqzvhxkplmtr", "bnvcxqwzrtyl"
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"


def coloured(planted):
    return planted.line.replace(planted.secret, f"{planted.secret[:5]}\x1b[1;31m{planted.secret[5:]}\x1b[0m")


def failure(number, planted):
    """With the secret both in the line that is quoted and next to it."""
    name = "".join("bcdfghjklm"[int(digit)] for digit in str(number))
    return f"{coloured(planted)}\nerror: cannot reach '{name}' at {COMMIT}: {coloured(planted)}\n"


def leaks(places):
    """The end of each secret, since colours split its start. The search index holds words in lower case."""
    ends = {planted.kind: planted.secret[-8:] for planted in SECRETS} | {"password": PASSWORD, "bare": BARE}
    lowered = {name: (data if isinstance(data, bytes) else data.encode()).lower() for name, data in places.items()}
    return [
        (kind, name) for kind, end in ends.items() for name, data in lowered.items() if end.lower().encode() in data
    ]


def stored(user):
    return {str(file): file.read_bytes() for file in user.data.rglob("*") if file.is_file()}


def everything_shown(user, root):
    places = stored(user)
    for command in ("gotchas --json", "export --all", "share --yes", "learn --apply", "why", "patterns --json"):
        done = user.cli(*command.split(), cwd=root)
        assert done.returncode == 0, done.stderr
        places[command] = done.stdout + done.stderr
    for method in ("briefing", "pending", "unfixed", "projects", "diagnoses", "corrections", "sessions", "agent.list"):
        places[method] = repr(user.call(method, cwd=root))
    return places | {str(file): file.read_bytes() for file in (*root.glob(".agentlearnd/*/*"), *root.glob("*.md"))}


def test_in_commands_output_and_variables(served):
    root, hints = served.project(files={"AGENTS.md": "# Shop\n"}), []
    served.git(root, "remote", "add", "origin", f"https://me:{PASSWORD}@git.example.com/team/shop.git")
    variables = {"API_TOKEN": BARE, "DATABASE_URL": f"postgres://app:{PASSWORD}@db/shop", "OTHER": TOKEN}
    for number, planted in enumerate(SECRETS):
        command, output = f"./deploy.sh --password {PASSWORD}", failure(number, planted)
        for session in "ab"[
            : 2 if number < 5 else 1
        ]:  # What worked twice is shared. What is pinned goes in memory files.
            hints.append(served.call("report", cwd=root, command=command, exit_code=1, output=output, session=session))
            served.call("report", cwd=root, command=planted.line, exit_code=0, output=output, session=session)
            fix = f"export API_TOKEN={BARE} OTHER={TOKEN} DATABASE_URL={variables['DATABASE_URL']}"
            served.call("report", cwd=root, command=fix, exit_code=0, session=session, env=variables)
            served.call("report", cwd=root, command="./login", exit_code=0, session=session)
            served.report(root, command, session=session)
        served.call("add", cwd=root, error=output, fix=planted.line, commands=[coloured(planted)], pinned=number < 5)
    places = everything_shown(served, root) | {"hints": repr(hints)}
    assert leaks(places) == []
    assert [
        name for name in ("hints", "export --all") if COMMIT not in places[name] or "[redacted]" not in places[name]
    ] == []
    assert (b"cannot reach" in places[str(root / "AGENTS.md")], "Wrote" in places["share --yes"]) == (True, True)


def test_in_edits_and_across_a_restart_with_errors_pending(served):
    files = {"deploy.cfg": "old\n", "AGENTS.md": "", ".gitignore": ".env\n"}
    root, error = served.project(files=files), "error: bad settings in deploy.cfg, .env, new.cfg and .env.local"
    write_files(root, {".env": f"A={BARE}\nPEM='{BARE}\n{BARE}=='\n", "dirty.cfg": LINES})
    served.report(root, f"./deploy.sh {TOKEN}", 1, f"{LINES}\n{error}")
    write_files(root, {"deploy.cfg": LINES, ".env": f"A=2{BARE}\nB={BARE}\nPEM='x{BARE}\n2{BARE}=='\n"})
    served.report(root, f"export API_TOKEN={BARE}", env={"API_TOKEN": BARE})
    served.report(root, f"./deploy.sh {TOKEN}", 1, f"{LINES}\n{error}")
    served.stop_daemon()
    assert leaks(at_rest := stored(served)) == []
    assert b"bad settings" in at_rest[str(served.data / "agentlearnd.db")]
    served.start_daemon()
    write_files(
        root, {"new.cfg": LINES, ".env.local": f'C={BARE}\nKEY="x\n{BARE}=\n"\n', "deploy.cfg": f"{LINES}\nnew = 1\n"}
    )
    served.report(root, f"./deploy.sh {TOKEN}")
    (gotcha,) = served.call("gotchas", cwd=root)
    assert "[redacted]" in gotcha["diff"]
    served.report(root, "./check.sh", 1, "error: deploy.cfg lacks the key 'region'")
    write_files(root, {"deploy.cfg": f"{LINES}\nnew = 1\nregion = 1\ntoken = {TOKEN}\n"})
    served.report(root, "./check.sh")
    edit = served.call("why", cwd=root)["gotcha"]
    assert "+region = 1" in edit["diff"]
    for found in (gotcha, edit):
        served.cli("share", "--yes", found["id"], cwd=root)
    assert leaks(everything_shown(served, root)) == []


def test_in_hook_payloads_and_transcripts(served):
    root, replies = served.project(), []
    for number, harness in enumerate(("claude-code", "codex", "gemini", "opencode")):
        agent = Hooked(served, harness, root, session=harness)
        replies.append(agent.send(agent.payload("prompt") | {"prompt": LINES}))
        replies.append(agent.run(f"./deploy.sh {TOKEN}", 1, f"{LINES}\n{failure(0, SECRETS[0])}"))
        replies.append(agent.run(f"./login --password {PASSWORD} --as {number}", 0, LINES))
        replies.append(agent.run(f"./deploy.sh {TOKEN}"))
    session = ClaudeSession(root).prompt(LINES)
    for number, planted in enumerate(SECRETS):
        session.shell("make", 1, failure(number, planted)).shell(planted.line).edit("make.cfg", "old", planted.line)
        session.call("WebFetch", {"url": planted.line}, planted.line, error=True).shell("make")
    for _ in range(5):
        session.shell(f"curl -u me:{PASSWORD} example.com", 1, LINES).call(
            "Read", {"file_path": f"/x?token={BARE}"}, LINES * 20
        )
    transcript = session.write(served.home / ".claude/projects/-app")
    places = {"hook replies": "".join(replies)}
    for command in (["learn", "--mine"], ["digest", transcript, "--json"], ["analyze", "--print"], ["analyze"]):
        done = served.cli(*command, cwd=root)
        assert done.returncode == 0, done.stderr
        places[str(command)] = done.stdout + done.stderr
    assert "[redacted]" in places["hook replies"] and "[redacted]" in places[str(["analyze", "--print"])]
    assert leaks(places | everything_shown(served, root)) == []


def test_the_daemon_and_its_children_open_no_network_socket(user):
    root, trace = user.project(files={"app.py": ""}), user.base / "trace"
    user.git(root, "remote", "add", "origin", "https://git.example.invalid/team/shop.git")
    argv = [
        need("strace"),
        "-f",
        "--seccomp-bpf",
        "-e",
        "trace=socket,execve",
        "-o",
        trace,
        BIN / "agentlearnd",
        "serve",
    ]
    user.daemon = subprocess.Popen(argv, env=user.env, stderr=subprocess.DEVNULL)
    wait_for(user._answers, "the daemon")
    user.report(root, "python app.py", 1, NO_YAML)
    write_files(root, {"app.py": "yaml = None\n"})
    user.report(root, "python app.py")
    Hooked(user, "claude-code", root).run("python app.py", 1, NO_YAML)
    user.cli("stop")
    user.daemon.wait(30)
    assert '"git"' in trace.read_text()
    assert set(re.findall(r"socket\((\w+)", trace.read_text())) == {"AF_UNIX"}
