"""Which stored text is still a command, and how it reads on one line."""

import pytest

from agentlearnd.core.commands import parse_line
from agentlearnd.core.events import CommandFinished
from agentlearnd.core.fixes.advice import doubt_about
from agentlearnd.core.fixes.rendering import render_diff, render_fix
from agentlearnd.core.fixes.steps import ROOT, Hunk, PatchStep, RunStep, VariableStep
from agentlearnd.core.learning.changes import changes_of, line_to_rerun, without_repeats
from agentlearnd.core.learning.runs import read_run
from agentlearnd.core.redaction import Redactor


def run_of(line, exit_code=0, **env):
    event = CommandFinished(session="", cwd="/p", at=0, command=line, exit_code=exit_code, env=env)
    return read_run(event, "/p", Redactor(()))


def fix_from(line, **env):
    run = run_of(line, **env)
    changes = [change for part in run.parts for change in changes_of(part.goal, run, "/p", Redactor(()))]
    return render_fix(without_repeats([change.step for change in changes]))


@pytest.mark.parametrize(
    "command",
    [
        "rm -f ./$B/*.objcache",
        'rm -rf "${CACHE%/}"/*.objcache',
        "B=x rm $B/a.objcache",
        "make B=x; rm $B/a.objcache",
        "(B=x); rm $B/a.objcache",
        "B=$B/x; rm $B/a.objcache",
        "sh -c 'rm $B/a.objcache'",
        "echo \"it's $B\" > 'a'",
        'echo "$(cat "$F")" > a',
        "cat > a <<EOF\nit's $B\nEOF",
        "touch $((n + 1))",
        "export TOKEN",
        "kill $!",
        "kill %1",
        "touch $1",
        "cp a $_",
        "rm $argv[1]",
        "cd - && make",
        "popd; make",
        "cat > a <<<…",
        "pip install a b …",
        "pip install " + "a " * 2100,
        "echo ok \u200b# ; touch a",
        "echo ok\u00a0# ; touch a",
        "echo ok \u3164# ; touch a",
        "touch a" + "\n" * 60 + "echo ok",
    ],
)
def test_it_is_advice(command):
    assert doubt_about(command)
    assert render_fix([RunStep(command=command)]).startswith("by hand (")


@pytest.mark.parametrize(
    "command",
    [
        "B=build; cd $B && make",
        'B="$(pwd)/b"; make -C "$B"',
        "set B build; and make -C $B",
        "for p in a b; do pip install $p; done",
        'while read -r p; do pip install "$p"; done < list',
        "awk '{print $1}' a > b",
        "cat > a <<'EOF'\n$B\nEOF",
        "echo \\$B > a # or $C",
        "PYTHONPATH=src:$PYTHONPATH make",
        "server & echo $! > pid",
        "mkdir a && cd $_",
        '[ -z "$X" ] && export X=1',
        'chown "$USER" $HOME/a',
        "pushd a && make && popd",
        "git commit -m 'café ❤️'",
    ],
)
def test_it_is_a_command(command):
    assert doubt_about(command) is None


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("ls; pip install x; ls", "pip install x"),
        ("cd web && npm ci 2>&1 | tail -3", "(cd web && npm ci)"),
        ("(cd web && npm ci) 2>&1", "(cd web && npm ci)"),
        ("cd web || exit; npm ci", "(cd web && npm ci)"),
        ("set B b; rm $B/a.objcache", "set B b; rm $B/a.objcache"),
        ("set; export B=b; rm $B/a.objcache", "export B=b && rm ${B:?}/a.objcache"),
        ("cd a; cd -; npm ci", "npm ci"),
        ("cd ~/'my dir' && npm ci", "(cd ~/'my dir' && npm ci)"),
        ("[ -f .env ] || cp a .env", "[ -f .env ] || cp a .env"),
        ("rm a.objcache || git clean -fd b", "rm a.objcache || git clean -fd b"),
        ("source v/bin/activate && pip install x", "source v/bin/activate && pip install x"),
        ("cd web && source env.sh", "cd web && source env.sh && cd -"),
        ("pip install \\\n  a \\\n  b", "pip install a b"),
        ("for p in a b\ndo\n pip install $p\ndone", "for p in a b; do pip install $p; done"),
        ("cat > a <<EOF\nb\nEOF", "(3 lines) cat > a <<EOF ⏎ b ⏎ EOF"),
        ("echo 'a  b' > c", "(spacing not shown) echo 'a b' > c"),
        ("cd web && ln -s '/p/a' /p/b", """(cd web && ln -s ''"$OLDPWD"'/a' $OLDPWD/b)"""),
        ("sed -i 's/\x07//' a", "by hand (it was not kept whole): sed -i 's///' a …"),
        ('rm -r "$C"/b.objcache', 'by hand (it needs the variable C): rm -r "${C:?}"/b.objcache'),
    ],
)
def test_what_a_line_teaches(line, fix):
    assert fix_from(line) == fix


@pytest.mark.parametrize(
    "line", ["export X=$(cat a)", "export X=`cat a`", "set -x X (cat a)", "X=$(cat a)", "T=$(cat a); export X=$T"]
)
def test_the_line_is_kept_and_never_a_value_that_a_command_gave(line):
    assert fix_from(line, X="quiet") == line


def test_a_line_is_rerun_with_what_it_needs_or_not_at_all():
    def rerun(line):
        return line_to_rerun(run_of(line, 1).focus.goal)

    assert rerun("cd web && T=a; make $T") == "T=a; make $T"
    assert rerun("test -f ok && sh deploy.sh") == "test -f ok && sh deploy.sh"
    assert doubt_about(rerun("source v/bin/activate && cd web && make"))


def test_a_function_may_have_moved_the_shell():
    assert parse_line("gobuild; rm a.objcache").main.excerpt.text == "gobuild; rm a.objcache"


def test_a_step_that_may_have_lost_its_guard_overwrites_nothing_when_copied():
    assert render_fix([RunStep(command="cp a .env")]) == "[ -e .env ] || cp a .env"
    assert render_fix([RunStep(command=f"cp a {ROOT}/b")]) == "[ -e $PWD/b ] || cp a $PWD/b"
    assert fix_from("cp a .env") == "cp a .env"


def test_a_variable_that_an_earlier_step_sets_is_insisted_on_since_an_agent_runs_each_step_in_a_new_shell():
    assert render_fix([VariableStep(name="B", value="b"), RunStep(command="make -C $B")]).endswith("make -C ${B:?}")


def test_a_step_that_is_cut_does_not_look_runnable():
    assert render_fix([RunStep(command="rm " + "a.objcache " * 60)]).startswith("(shortened) rm ")


def test_a_diff_holds_all_that_is_written():
    same = Hunk(before="a\u200b\u2028b\n", after="a\u200b\u2028b\n")
    assert render_diff([PatchStep(path="t", change="create", hunks=(same,))]).endswith("\n+a<U+200B><U+2028>b")
