from dataclasses import replace

import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.core.fixes.steps import ROOT, Hunk, PatchStep, RunStep, VariableStep
from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.sharing.anonymity import HOME, Anonymiser

BASE = Gotcha(id="a", project="p", fingerprint="v1:0", error="e", evidence="", steps=(), created_at=0, confirmed_at=0)
ALICE = Anonymiser("/home/alice/src/shop", "/home/alice", ["alice"])


@pytest.mark.parametrize(
    ("error", "shared"),
    [
        ("cannot open '/home/alice/src/shop/conf/app.toml'", "cannot open 'conf/app.toml'"),
        ("no /home/alice/.cache/tool here", "no ~/.cache/tool here"),
        ("in /home/alice/src/shop-old/x", "in ~/src/shop-old/x"),
        ("at file:///home/alice/src/shop/a.js:3", "at file://a.js:3"),
        ('File "/usr/lib/python3.11/json/decoder.py", line 3', 'File "…/decoder.py", line 3'),
        ("/tmp/pytest-of-alice/pytest-3/db.sqlite is locked", "…/db.sqlite is locked"),
        ("/home/bob/x: denied", "…/x: denied"),
        ('role "Alice" does not exist', 'role "<user>" does not exist'),
        ("author a.smith@corp.example unknown", "author <address> unknown"),
        ("session 0a1b2c3d-1111-2222-3333-444455556666 ended", "session <id> ended"),
        (
            "GET /api/users: malice in react@18.2.0, src/lib/a.ts",
            "GET /api/users: malice in react@18.2.0, src/lib/a.ts",
        ),
    ],
)
def test_errors_keep_their_sense_without_the_details(error, shared):
    anonymous = ALICE.gotcha(replace(BASE, error=error, evidence=error))
    assert anonymous.error == anonymous.evidence == shared


def test_a_fix_is_made_portable_and_keeps_system_paths():
    steps = (
        RunStep(command="gcc -I/home/alice/src/shop/inc -L/home/alice/lib -L/usr/lib a.c >/dev/null"),
        VariableStep(name="PATH", value="/home/alice/.cargo/bin:/opt/go/bin", extends="front"),
    )
    first, second = ALICE.gotcha(replace(BASE, steps=steps)).steps
    assert first.command == f"gcc -I{ROOT}/inc -L{HOME}/lib -L/usr/lib a.c >/dev/null"
    assert second.value == f"{HOME}/.cargo/bin:/opt/go/bin"


@pytest.mark.parametrize(
    "step",
    [
        RunStep(command="createuser alice"),
        RunStep(command="cp /mnt/backup/x ."),
        RunStep(command="git config user.email a@corp.example"),
        VariableStep(name="SDK", value="/Users/bob/sdk"),
        PatchStep(path="a.ini", hunks=(Hunk(before="dir=\n", after="dir=/home/alice/src/shop\n"),)),
    ],
)
def test_a_fix_that_needs_something_personal_is_withheld(step):
    with pytest.raises(UserError, match="its fix names"):
        ALICE.gotcha(replace(BASE, steps=(step,)))


def test_a_stock_account_name_is_an_ordinary_word():
    gotcha = replace(BASE, error="no script dev", steps=(RunStep(command="npm run dev"),))
    assert Anonymiser("/app", "/home/dev", ["dev"]).gotcha(gotcha) == gotcha
