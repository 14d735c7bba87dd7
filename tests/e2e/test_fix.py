import pytest

from agentlearnd.core.fixes.steps import (
    ROOT,
    DirectoryStep,
    Hunk,
    NoteStep,
    PatchStep,
    RerunStep,
    RunStep,
    VariableStep,
)
from tests.support.seeding import gotcha_for, seed
from tests.support.user import write_files

ERROR = "error: the widget table is missing"
CHECK = f"""test -e ready || {{ echo '{ERROR}'; exit 1; }}\n"""
PORT = PatchStep(path="app.ini", hunks=(Hunk(before="port = 1\n", after="port = 2\n"),))


class Bench:
    """A project whose `sh check.sh` fails until there is a file called ready."""

    def __init__(self, user):
        self.user = user
        self.root = user.project("it's a project", {"check.sh": CHECK, "app.ini": "port = 1\n"})

    def hint(self, *steps, failed="sh check.sh", **fields):
        self.id = seed(self.user.data / "agentlearnd.db", self.root, gotcha_for(self.root, ERROR, *steps, **fields)).id
        assert self.user.report(self.root, failed, 1, ERROR)["id"] == self.id

    def fix(self, *args, **options):
        return self.user.cli("fix", *args, cwd=self.root, **options)

    def counts(self):
        gotcha = self.user.call("gotcha", id=self.id)
        return gotcha["worked"], gotcha["failed"]

    def has(self, name):
        return (self.root / name).exists()


@pytest.fixture
def bench(served):
    return Bench(served)


def test_it_shows_asks_applies_reruns_and_records(bench):
    assert "no fix has been hinted" in bench.fix().stderr
    bench.hint(PORT, RunStep(command=f"touch {ROOT}/ready"))
    for declined in (bench.fix(input="n\n"), bench.fix(), bench.fix("--dry-run", "--yes")):
        assert "+port = 2" in declined.stdout
        assert not bench.has("ready")
    done = bench.fix(input="y\ny\n")
    assert done.returncode == 0, done.stderr
    assert (bench.root / "app.ini").read_text() == "port = 2\n"
    assert bench.counts() == (1, 0)
    assert bench.user.call("pending", cwd=bench.root) == []


def test_only_the_same_failure_counts_against_a_fix(bench):
    bench.hint(RunStep(command="true"))
    write_files(bench.root, {"check.sh": "echo 'error: no such gadget'; exit 1"})
    assert bench.fix("--yes").returncode == 1
    assert bench.counts() == (0, 0)
    write_files(bench.root, {"check.sh": CHECK})
    assert bench.fix("--yes").returncode == 1
    assert bench.counts() == (0, 1)


def test_without_a_rerun_the_next_pass_settles_the_hint(bench):
    bench.hint(RunStep(command="touch ready"))
    assert bench.fix("--yes", "--no-rerun", env={"AGENTLEARND_SESSION": "a"}).returncode == 0
    assert bench.counts() == (0, 0)
    bench.user.report(bench.root, "sh check.sh")
    assert bench.counts() == (1, 0)


def test_a_patch_that_does_not_apply_stops_everything(bench):
    create = PatchStep(path="ready", change="create", hunks=(Hunk(before="", after="1"),))
    bench.hint(RunStep(command="touch ran"), create, PORT)
    write_files(bench.root, {"app.ini": "port = 9\n"})
    done = bench.fix("--yes")
    assert (done.returncode, bench.has("ran"), bench.has("ready")) == (1, False, False)
    assert "no longer applies to app.ini" in done.stderr


def test_a_command_may_make_the_file_that_is_then_edited_and_a_failing_one_stops_the_rest(bench):
    copy = PatchStep(path="local.ini", hunks=PORT.hunks)
    bench.hint(RunStep(command="cp app.ini local.ini"), copy, RunStep(command="exit 3"), RunStep(command="touch ready"))
    done = bench.fix("--yes")
    assert (done.returncode, bench.has("ready")) == (1, False)
    assert "step 3 exited with 3" in done.stderr
    assert (bench.root / "local.ini").read_text() == "port = 2\n"


@pytest.mark.parametrize(
    ("command", "origin", "why"),
    [("rm -rf build; touch ready", "learned", "deletes files"), ("touch ready", "imported", "was imported")],
)
def test_a_typed_yes_cannot_be_skipped(bench, command, origin, why):
    bench.hint(RunStep(command=command), origin=origin)
    for answer in ("", "y\n"):
        done = bench.fix("--yes", input=answer)
        assert (done.returncode, bench.has("ready")) == (1, False)
        assert why in done.stderr
    assert bench.fix("--yes", input="yes\n").returncode == 0


def test_a_destructive_rerun_needs_its_own_yes(bench):
    bench.hint(RunStep(command="touch ready"), failed="rm app.ini && sh check.sh")
    assert bench.fix("--yes").returncode == 0
    assert bench.has("ready")
    assert bench.has("app.ini")


def test_redacted_steps_and_advice_are_shown_and_not_run(bench):
    bench.hint(RunStep(command="touch ready [redacted]"), NoteStep(text="touch ready"), PORT)
    done = bench.fix("--yes")
    assert "touch ready [redacted]" in done.stdout
    assert "it holds a redacted value" in done.stdout
    assert not bench.has("ready")
    assert bench.counts() == (0, 0)


def test_the_rerun_has_the_new_variables_and_directory_and_a_plain_shell_is_told_what_to_type(bench):
    write_files(bench.root, {"web/env.sh": "export FROM_FILE=1\n"})
    bench.hint(
        VariableStep(name="MODE", value="a b; $x"),
        RunStep(command=". ./env.sh", cwd="web", in_shell=True),
        DirectoryStep(path="web"),
        RerunStep(command="test -e env.sh && test \"$MODE $FROM_FILE\" = 'a b; $x 1'"),
    )
    done = bench.fix("--yes")
    assert (done.returncode, bench.counts()) == (0, (1, 0)), done.stderr
    typed = done.stderr.partition("type:\n")[2]
    after = bench.user.run("bash", "-c", f'{typed}echo "$MODE $FROM_FILE ${{PWD##*/}}"', cwd=bench.root)
    assert after.stdout == "a b; $x 1 web\n"


def test_a_changed_line_is_carried_over_to_another_and_then_needs_a_typed_yes(bench):
    write_files(bench.root, {"mark.sh": 'touch "$@"\n'})
    step = RerunStep(command="sh mark.sh -m old", added=("-m",))
    bench.hint(step, failed="sh mark.sh old", command="sh mark.sh old")
    assert bench.user.report(bench.root, "sh mark.sh new", 1, ERROR, session="b")["fix"] == "sh mark.sh -m new"
    done = bench.fix("--yes")
    assert (done.returncode, bench.has("new")) == (1, False)
    done = bench.fix(input="yes\n")
    assert (done.returncode, bench.has("new"), bench.has("old")) == (0, True, False), done.stderr


def test_a_script_that_names_a_fix_still_gets_the_rerun(bench):
    bench.hint(RunStep(command="touch ready"))
    assert "recorded that the fix worked" in bench.fix(bench.id, "--yes").stderr


def test_fix_wrong_and_why_are_about_this_terminals_failure(bench):
    def in_terminal(session, *args):
        done = bench.user.cli(*args, cwd=bench.root, env={"AGENTLEARND_SESSION": session})
        return done.stdout + done.stderr

    def fails(session, command, output):
        bench.user.call("report", command=command, exit_code=1, output=output, cwd=bench.root, session=session)

    write_files(bench.root, {"deploy.sh": "touch deployed\n"})
    bench.hint(RunStep(command="touch ready"))
    fails("b", "sh deploy.sh", ERROR)
    fails("c", "sh check.sh", ERROR)
    fails("c", "sh other.sh", "error: no such gadget")
    assert "no fix has been hinted for this terminal" in in_terminal("c", "fix", "--yes")
    assert "no fix has been hinted for this terminal" in in_terminal("c", "wrong")
    assert "no such gadget" in in_terminal("c", "why")
    assert "touch ready" in in_terminal("b", "why")
    assert not bench.has("ready")

    fails("d", "sh deploy.sh", ERROR)
    assert "not this terminal's last failure" in in_terminal("c", "fix", bench.id, "--yes")
    bench.user.cli("stop")
    assert "recorded that the fix worked" in in_terminal("a", "fix", "--yes")
    assert (bench.has("ready"), bench.has("deployed")) == (True, False)
    assert "no failure is open" in in_terminal("b", "fix", "--yes")

    fails("e", "sh check.sh", ERROR)
    undo = in_terminal("e", "wrong").partition("To undo this: agentlearnd ")[2].split()
    assert bench.user.call("recall", text=ERROR, cwd=bench.root) == []
    assert "no longer offered" in in_terminal("e", "fix", "--yes")
    in_terminal("e", *undo)
    assert bench.user.call("recall", text=ERROR, cwd=bench.root)


def test_overwriting_needs_a_typed_yes_also_for_a_file_that_appears_on_the_way(bench):
    write_files(bench.root, {"make.sh": "echo mine > local.ini\n"})
    bench.hint(RunStep(command="sh make.sh"), RunStep(command="cp app.ini local.ini"), RunStep(command="touch ready"))
    for stage in ("Run it?", "Apply it?"):
        done = bench.fix("--yes", input="y\n")
        assert "step 2 overwrites local.ini" in done.stderr
        assert stage in done.stderr
        assert (bench.root / "local.ini").read_text() == "mine\n"
    assert bench.fix("--yes", input="yes\n").returncode == 0


def test_an_edited_step_is_shown_checked_and_run_and_does_not_count_for_the_fix(bench):
    bench.hint(VariableStep(name="MODE", value="a"), RunStep(command="touch unready"))
    editor = {"VISUAL": "sed -i 's/touch unready/cp check.sh app.ini; touch ready/'"}
    done = bench.fix(input="e\n2\ny\n", env=editor)
    assert "cp check.sh app.ini; touch ready" in done.stdout
    assert "overwrites app.ini" in done.stderr
    assert not bench.has("ready")
    assert bench.fix(input="e\n2\nyes\ny\n", env=editor).returncode == 0
    assert (bench.has("ready"), bench.has("unready"), bench.counts()) == (True, False, (0, 0))


def test_a_line_does_not_carry_on_past_a_function_that_is_gone(bench):
    bench.hint(RunStep(command="is_set_up || touch ready"))
    assert "calls is_set_up" in bench.fix("--yes").stderr
    assert not bench.has("ready")


def test_a_hint_that_has_done_its_work_is_neither_run_again_nor_marked_wrong_unless_named(bench):
    own = {"cwd": bench.root, "env": {"AGENTLEARND_SESSION": "a"}}
    bench.hint(RunStep(command="echo ran >> ready"))
    assert bench.user.cli("fix", "--yes", **own).returncode == 0
    assert "is settled" in bench.user.cli("fix", "--yes", **own).stderr
    assert (bench.root / "ready").read_text() == "ran\n"
    assert "the last hint here worked" in bench.user.cli("wrong", **own).stderr
    assert not bench.user.call("gotcha", id=bench.id)["archived"]
    assert bench.user.cli("wrong", bench.id, **own).returncode == 0
    assert bench.user.call("gotcha", id=bench.id)["archived"]


@pytest.mark.parametrize(
    ("command", "overwrites"),
    [("cp app.ini kept", True), ("cp *.ini kept/", True), ("cp check.sh kept", False), ("cp app.ini empty", False)],
)
def test_a_copy_into_a_folder_needs_a_typed_yes_if_it_may_replace_a_file_there(bench, command, overwrites):
    write_files(bench.root, {"kept/app.ini": "mine\n"})
    (bench.root / "empty").mkdir()
    bench.hint(RunStep(command=command), RunStep(command="touch ready"))
    done = bench.fix("--yes")
    assert ("overwrite" in done.stderr, bench.has("ready")) == (overwrites, not overwrites)
    assert (bench.root / "kept/app.ini").read_text() == "mine\n"


@pytest.mark.parametrize(
    ("typed", "editor", "complaint"),
    [("e\n7\n", "true", "can be edited are 1, 2"), ("e\n1\n", "false", "false exited with 1")],
)
def test_an_edit_that_goes_wrong_runs_nothing(bench, typed, editor, complaint):
    bench.hint(RunStep(command="touch ready"), RunStep(command="true"))
    done = bench.fix(input=typed + "y\ny\n", env={"VISUAL": editor})
    assert complaint in done.stderr
    assert (done.returncode, bench.has("ready")) == (1, False)
