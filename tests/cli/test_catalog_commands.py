from tests.support.desk import NO_YAML

INSTALL = "pip install pyyaml"


def test_why_gotchas_show_and_forget(served):
    root = served.project()

    def say(*args):
        return served.cli(*args, cwd=root).stdout

    assert "No failure" in say("why")
    served.report(root, "python app.py", 1, NO_YAML)
    served.report(root, "pip install ruamel")
    served.report(root, "python app.py", 1, NO_YAML)
    assert "Still pending" in say("why")
    served.teach(root, "python app.py", NO_YAML, INSTALL)
    assert f"The fix:\n  {INSTALL}" in say("why")
    (gotcha,) = served.cli_json("gotchas", cwd=root)
    assert f"fix: {INSTALL}" in say("gotchas")
    assert "dependency ? 60%" in served.cli("gotchas", cwd=root, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert "tried, and did not help\n  pip install ruamel" in say("show", gotcha["id"][:6].upper())

    served.teach(root, "make", "error: the moon is full", "ls")
    assert "flaky" in say("why")
    assert "1x flaky: error: the moon is full" in say("gotchas", "--unfixed")

    assert "Forgot" in say("forget", gotcha["id"])
    assert not any(b"pyyaml" in path.read_bytes() for path in served.data.glob("*.db*"))
    missing = served.cli("show", gotcha["id"])
    assert (missing.returncode, "no gotcha has the id" in missing.stderr) == (1, True)


def test_an_error_that_identifies_nothing_is_hinted_for_a_person_or_they_are_told(user):
    root, error = user.project(), "make: *** [Makefile:2: all] Error 2"
    assert "will not be hinted" in user.cli("add", "`make` failed, and no error is in view", "wait", cwd=root).stderr
    user.call("add", cwd=root, error=error, fix="guess", origin="agent")
    assert user.report(root, "make", 2, error, "first") is None
    assert user.cli("add", error, "ask ops", cwd=root).stderr == ""
    assert user.report(root, "make", 2, error, "second")["fix"] == "ask ops"


def test_add_edit_and_search_start_the_daemon_and_keep_text_as_text(user):
    root = user.project()
    advice = "[bold]ask[/] \x1b[31mops :smile:"
    added = user.cli_json("add", "ModuleNotFoundError: No module named 'yaml'", advice, "--pin", cwd=root)
    assert user.report(root, "python app.py", 1, NO_YAML)["id"] == added["id"]
    assert "[bold]ask[/] ops :smile:" in user.cli("gotchas", cwd=root).stdout
    edited = user.cli_json("edit", added["id"], "--run", INSTALL, "--unpin", "--category", "Build", "--expires", "30d")
    assert (edited["fix"], edited["pinned"], edited["category"]) == (INSTALL, False, "build")
    assert edited["expires_at"] > edited["created_at"] + 29 * 86400
    for text, count in [("PYYA", 1), ('module "yaml', 1), ("yaml OR x*", 0), ("ops", 0), ("()", 0)]:
        assert len(user.call("search", text=text, cwd=root)) == count, text
    assert user.cli_json("search", "yaml") == []
    assert len(user.cli_json("search", "yaml", "--all")) == 1
    assert [user.cli(*args).returncode for args in (["add", "x"], ["edit", "x"], ["gotcha"])] == [2, 2, 2]


def test_pause_lasts_across_restarts(served):
    served.cli("pause")
    served.stop_daemon()
    assert "paused" in served.start_daemon().cli("status").stdout
    served.cli("unpause")
    assert not served.call("status")["paused"]


def test_an_edited_error_is_hinted_in_place_of_the_old_one(served):
    root, other = served.project(), "error: the widget table is missing"
    added = served.call("add", cwd=root, error=other, fix="ask ops")
    assert served.cli("edit", added["id"], "--error", NO_YAML).returncode == 0
    assert served.report(root, "make", 2, other, "first") is None
    assert served.report(root, "python app.py", 1, NO_YAML, "second")["fix"] == "ask ops"
    assert "the error is empty" in served.cli("edit", added["id"], "--error", " ").stderr
    assert "is not a date" in served.cli("edit", added["id"], "--expires", "soon").stderr
    assert "No module named 'yaml'" in served.call("gotcha", id=added["id"])["error"]


def test_stats_counts_failures_lessons_and_hints_that_worked(served):
    root = served.project()
    assert "No failures seen" in served.cli("stats", cwd=root).stdout
    for session in ("first", "second"):
        served.teach(root, "python app.py", NO_YAML, INSTALL, session)
    (week,) = [line.split() for line in served.cli("stats", cwd=root).stdout.splitlines() if line[:1].isdigit()]
    assert week[1:6] == ["2", "1", "1", "1", "1"]


def test_recipe_says_why_it_is_empty_and_prints_markdown(served):
    root = served.project()
    empty = served.cli("recipe", "--apply", cwd=root)
    assert (empty.returncode, "no recipe yet" in empty.stderr) == (1, True)
    served.teach(root, "python app.py", NO_YAML, INSTALL)
    assert f"1. `{INSTALL}` prevents" in served.cli("recipe", "--markdown", cwd=root).stdout
    assert [served.cli("recipe", *flags).returncode for flags in (["--yes"], ["--apply", "--json"])] == [2, 2]


def test_share_refuses_a_gotcha_of_another_project(served):
    private, public = served.project("private"), served.project("public", {"README.md": "Public\n"})
    added = served.call("add", cwd=private, error=NO_YAML, fix="ask ops")
    refused = served.cli("share", added["id"], "--yes", cwd=public)
    assert "belongs to another project" in refused.stderr
    assert not (public / ".agentlearnd").exists()
