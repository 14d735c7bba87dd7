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
