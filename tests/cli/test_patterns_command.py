def test_recurring_failures_are_listed_and_the_rest_counted(served):
    root = served.project()
    assert "No failure has recurred" in served.cli("patterns", cwd=root).stdout
    for session in ("a", "b"):
        served.teach(root, "./deploy.sh", f"error: cannot lock /var/{session}/deploy.lock\n", "make unlock", session)
    served.teach(root, "python3 app.py", "ModuleNotFoundError: No module named 'yaml'\n", "pip install pyyaml")
    served.report(root, "make flaky", 1, "error: connection reset\n")
    served.report(root, "make flaky")

    mined = served.cli_json("patterns", cwd=root)
    assert ([pattern["count"] for pattern in mined["patterns"]], len(mined["inconclusive"])) == ([2, 1], 1)
    shown = served.cli("patterns", cwd=root).stdout
    assert "cannot lock /var/b/deploy.lock\n     fix: make unlock\n     in 2 sessions" in shown and "yaml" not in shown
    assert "1 seen only once" in shown and "1 inconclusive" in shown
    assert "yaml" in served.cli("patterns", *mined["patterns"][1]["diagnoses"]).stdout
    refused = served.cli("patterns", "nope")
    assert (refused.returncode, refused.stdout) == (1, "")
