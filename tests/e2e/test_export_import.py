import json

import pytest

from agentlearnd.core.fixes.steps import ROOT, DirectoryStep, Hunk, PatchStep, RerunStep, RunStep, VariableStep
from tests.support.seeding import gotcha_for, seed

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


@pytest.fixture
def root(served):
    root = served.project()
    served.teach(root, "python app.py", NO_YAML, "pip install pyyaml")
    assert served.report(root, "python app.py", 1, NO_YAML, "b")
    served.report(root, "pip install pyyaml", session="b")
    served.report(root, "python app.py", session="b")
    steps = (
        VariableStep(name="PATH", value=f"{ROOT}/bin", extends="front"),
        VariableStep(name="CI", value=None),
        PatchStep(path="é.ini", hunks=(Hunk(before="a\r\n\tb\u2028", after="", line=3),), summary="drop a"),
        DirectoryStep(path="web"),
        RerunStep(command="make -j1\nmake", added=("-j1",)),
    )
    rich = {"pinned": True, "archived": True, "origin": "manual", "attempts": (RunStep(command="make clean"),)}
    seed(served.data / "agentlearnd.db", root, gotcha_for(root, "error: no rule", *steps, expires_at=4e9, **rich))
    return root


def records(text):
    return sorted(text.split("\n"))


def test_a_project_moves_to_another_machine_whole_and_once(served, root, new_user):
    exported = served.cli("export", cwd=root).stdout
    other = new_user()
    elsewhere = other.project("elsewhere")
    done = other.cli("import", "-", cwd=elsewhere, input="\ufeff" + exported.replace("\n", "\r\n\r\n"))
    assert done.stdout == "Imported 2 gotchas, 2 failures, 1 hint.\n", done.stderr
    assert other.cli_json("import", "-", cwd=elsewhere, input=exported)["added"] == {}
    assert records(other.cli("export", cwd=elsewhere).stdout) == records(exported)
    assert other.call("stats", cwd=elsewhere) == served.call("stats", cwd=root)
    hint = other.report(elsewhere, "python app.py", 1, NO_YAML)
    assert (hint["fix"], hint["origin"]) == ("pip install pyyaml", "imported")


def test_all_projects_and_a_copy_within_one_database(served, root, new_user):
    second, file = served.project("second"), served.base / "one.jsonl"
    served.cli("export", file, cwd=root, check=True)
    assert file.stat().st_mode & 0o777 == 0o600
    assert served.cli_json("import", file, cwd=root)["added"] == {}
    assert served.cli_json("import", file, cwd=second)["added"] == {"gotcha": 2, "diagnosis": 2, "hint": 1}
    assert served.cli_json("import", file, cwd=second)["added"] == {}
    assert served.call("gotchas", cwd=root)[0]["origin"] == "learned"
    everything, other = served.cli("export", "--all").stdout, new_user()
    other.cli("import", "-", input=everything, check=True)
    assert records(other.cli("export", "--all").stdout) == records(everything)
    assert [len(other.call("gotchas", cwd=place)) for place in (root, second, other.home)] == [1, 1, 0]


def test_a_bad_line_is_named_and_nothing_is_imported(served):
    root, file = served.project(), served.base / "in.jsonl"
    good = "".join(json.dumps({"error": f"no part p{n}x", "fix": f"{n} " * 200}) + "\n" for n in range(600)).encode()
    for bad, message in [
        (b'{"error": "e", "fix": ', "not JSON"),
        (b'{"error": "e", "steps": [{"kind": "patch", "path": "../x"}]}', "steps.0.path"),
        (b'{"format": 2}', "format: this release reads only format 1"),
        (b'{"error": "caf\xe9", "fix": "x"}', "not UTF-8"),
        (b"x" * (2 << 20), "longer than the limit"),
    ]:
        file.write_bytes(good + bad)
        done = served.cli("import", file, cwd=root)
        assert done.returncode == 1
        assert f"in.jsonl: line 601: {message}" in done.stderr
    assert served.call("status")["gotchas"] == 0
    file.write_bytes(good)
    assert served.cli_json("import", file, cwd=root)["added"] == {"gotcha": 600}
    assert len(served.cli("export", cwd=root).stdout.splitlines()) == 600
