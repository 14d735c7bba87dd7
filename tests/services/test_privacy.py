"""What the user put out of bounds is stored nowhere."""

import pytest

from agentlearnd.config.privacy import PrivacySettings
from agentlearnd.services.learning.checkouts import Checkouts
from agentlearnd.services.privacy import Privacy
from agentlearnd.workspace.ignoring import Ignored
from tests.support.desk import NO_YAML
from tests.support.terminal import open_shell
from tests.support.user import RpcError

RULES = '[privacy]\nignore_commands = ["vault"]\n'


def configure(app, text):
    app.places.config_file.write_text(text)
    app.refresh()


def stored(app):
    return b"".join(file.read_bytes() for file in app.places.data.glob("agentlearnd.db*"))


async def test_files_in_an_ignored_directory_are_never_read(app, desk):
    configure(app, '[privacy]\nignore_directories = ["private"]')
    desk.write({"private/old.ini": "customer=earlyclient\n"})
    await desk.run("./run.sh", 1, "error: missing setting customer in private/old.ini and tool.ini\n")
    await desk.run("make lint", 2, "error: this one stays pending\n")
    writes = {"private/old.ini": "customer=quietclient\n", "private/quietname.ini": "a=1\n", "tool.ini": "shown=1\n"}
    await desk.run("vim .", writes=writes)
    await desk.run("./run.sh")
    await app.part(Checkouts).save()
    assert b"shown=1" in stored(app)
    assert [word for word in (b"earlyclient", b"quietclient", b"quietname") if word in stored(app)] == []


async def test_what_an_ignored_command_writes_is_never_read(app, desk):
    configure(app, RULES)
    await desk.run("./run.sh", 1, "error: missing setting customer in tool.ini and db.ini\n")
    await desk.run("vault kv get db > db.ini", writes={"db.ini": "customer=quietclient\n"})
    await desk.run("vim tool.ini", writes={"tool.ini": "shown=1\n"})
    await desk.run("./run.sh")
    assert (b"shown=1" in stored(app), b"quietclient" in stored(app)) == (True, False)


COVERED = """\
export DB=$(vault kv get x)
export DB="$(sudo -u app /usr/bin/vault kv get x | jq -r .v)"
export DB=`vault read x`
source <(vault env)
eval "$(VAULT_ADDR=x vault env)"
set -gx DB (vault read x)
echo $(echo $(vault read x))
bash -c 'vault read x; make' && make
if vault status; then make; fi
for name in a b; do "vault" read $name; done
make | timeout 5 vault write x -
docker run app -- vault read x
X=$(op  read op://a/b) make
cat private/conf.ini
echo a=1 >> private/conf.ini
python private/tool.py
tool --config=$HOME/clients/acme/a.ini
cd ~/clients && make
cd link && make
ls Private/x""".splitlines()
NOT_COVERED = """\
git commit -m "use vault now"
vaulted list
ansible-vault view x
op signin
gh repo create --visibility clients
cat privateer/conf.ini src/private.py""".splitlines()


def test_which_lines_are_ignored(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "link").symlink_to("private")
    rules = PrivacySettings(
        ignore_commands=["vault", "op read *"], ignore_directories=["./private/", "$HOME/clients/*"]
    )
    covered = [line for line in COVERED + NOT_COVERED if Ignored(rules).covers(str(tmp_path), line)]
    assert covered == COVERED


@pytest.mark.parametrize(
    ("key", "idle", "sound"),
    [
        ("ignore_directories", ["", "../a", "~no-such-user/a", "$WORK/a", "{a,b}"], ["~", "**/a", "a[$]"]),
        ("ignore_commands", [" ", "^vault", "vault.*", "op|pass", "op, pass"], ["op *", "./a.sh", "a | b"]),
        ("redact", ["\bacme\b", "pa$w0rd"], [r"\bacme\b", r"pa\$w0rd", "a[x^y]$"]),
    ],
)
def test_a_pattern_that_can_match_nothing_is_reported(key, idle, sound):
    reported = [line.split()[0] for line in PrivacySettings(**{key: idle + sound}).idle_patterns()]
    assert reported == [f"privacy.{key}.{index}" for index in range(len(idle))]


@pytest.mark.parametrize(
    ("text", "records"),
    [
        (RULES + "[history]\nfolow = true", True),
        ("[learning", True),
        (RULES + 'ignore_directories = ["~/a"]\n[history]\nfolow = true', False),
        (RULES + 'ignore_directory = ["~/a"]', False),
        (RULES + '[history]\nignore_directories = ["~/a"]', False),
        (RULES + 'redact = ["a"', False),
    ],
)
async def test_the_last_good_settings_serve_only_if_the_bad_file_has_no_new_rule(app, text, records):
    configure(app, RULES)
    configure(app, text)
    assert (app.part(Privacy).allows("/", "make"), app.part(Privacy).allows("/", "vault")) == (records, False)


async def test_a_link_to_a_missing_config_is_not_the_same_as_none(app):
    app.places.config_file.symlink_to("unmounted/config.toml")
    app.refresh()
    assert "a link leads to a file that is not there" in app.part(Privacy).halt


def test_a_daemon_that_cannot_read_its_rules_records_nothing_and_says_so(user):
    user.configure(RULES + 'ignore_directories = ["/no/such/folder"]\n[history]\nfolow = true')
    root, reason = user.start_daemon().project(), "history.folow: unknown key; nothing is recorded"
    with open_shell(user, "bash", cwd=root) as terminal:
        said = terminal.run("python3 -c 'import nothing'") + terminal.run("python3 -c 'import more'")
        assert said.count("not recording, because config.toml cannot be read") == 1
    user.teach(root, "python app.py", NO_YAML, "pip install pyyaml")
    refused = {
        "add": {"cwd": root, "error": "error: no luck", "fix": "pray"},
        "import": {"cwd": root, "lines": []},
        "record_diagnosis": {"cwd": root, "type": "policy", "root_cause": "a"},
        "analysis.start": {"cwd": root, "session": "a"},
        "history.mined": {},
    }
    for method, params in refused.items():
        with pytest.raises(RpcError, match=reason):
            user.call(method, **params)
    assert [user.call("status")[count] for count in ("projects", "pending", "gotchas")] == [0, 0, 0]
    assert (reason in user.cli("status").stdout, reason in user.cli("why", cwd=root).stderr) == (True, True)

    user.configure(RULES + 'ignore_directories = ["/no/such/folder"]')
    user.teach(root, "python app.py", NO_YAML, "pip install pyyaml")
    status = user.call("status")
    assert (status["gotchas"], "there is no folder /no/such/folder" in status["problems"][0]) == (1, True)


def test_any_failure_can_be_forgotten_by_an_id_that_is_shown(served):
    root = served.project()
    served.teach(root, "./migrate", "error: no table named quokkas", "./seed")
    served.teach(root, "./fetch", "error: the numbat timed out", "ls")
    served.report(root, "make", 2, "main.c:1:10: fatal error: zlib.h: No such file or directory\n")
    served.report(root, "Purplewombat42", 127, "bash: Purplewombat42: command not found\n")
    lines = served.cli("gotchas", "--failures", cwd=root).stdout.splitlines()
    ids = [line.split()[0] for line in lines[::2] if "zlib" not in line]
    assert (len(ids), ids[0] in served.cli("why", cwd=root).stdout) == (3, True)
    assert ids[1] in served.cli("gotchas", "--unfixed", cwd=root).stdout

    refused = served.cli("forget", *ids, "nothing")
    assert (refused.returncode, "'nothing'" in refused.stderr, served.call("status")["pending"]) == (1, True, 2)
    assert [record["id"] for record in served.cli_json("forget", *ids)] == ids
    served.stop_daemon()
    kept = b"".join(file.read_bytes() for file in served.data.glob("agentlearnd.*") if file.is_file())
    assert [word for word in (b"zlib", b"uokka", b"umbat", b"ombat") if word in kept] == [b"zlib"]
