import json

import pytest

from tests.episodes.score import EPISODES, baseline, load
from tests.episodes.timeline import last_change
from tests.episodes.variations import distractors_of, renamed, with_distractors


def run(command, exit_code=0, output="", **more):
    return {"run": command, "exit": exit_code, "output": output, **more}


def episode(name, fix, change, files=None):
    steps = [run("make", 2, f"error: no '{name}'"), change, run("ls"), run("make")]
    expect = {"error": [f"no '{name}'"], "fix": [fix]}
    return {"id": name, "tool": "make", "kind": "command", "files": files or {}, "steps": steps, "expect": expect}


WIDGET = episode("widget", "install pywidget", run("pip install pywidget"), {"widget.c": "WIDGET_SIZE"})


def test_distractors_stand_between_the_failure_and_the_pass_and_are_no_part_of_the_fix():
    pool = distractors_of(
        [
            episode("same", "install pywidget", run("uv pip install pywidget")),
            episode("clash", "widget.c", {"write": {"widget.c": "other"}}),
            episode("variable", "COLOUR", run("export COLOUR=1", env={"COLOUR": "1"})),
            episode("edit", "app.ini", {"write": {"app.ini": "new"}}, {"app.ini": "old", "unused": ""}),
        ]
    )
    for seed in range(8):
        harder = with_distractors(WIDGET, pool, 2, seed)
        assert [step for step in harder["steps"][1:-1] if "distractor" not in step] == WIDGET["steps"][1:-1]
        assert len(harder["steps"]) == 6
        assert set(harder["expect"]["not_fix"]) == {"COLOUR", "app.ini"}
        assert harder["files"] == {"widget.c": "WIDGET_SIZE", "app.ini": "old"}
    with pytest.raises(ValueError, match="too few"):
        with_distractors(WIDGET, pool, 3)


def test_a_subject_is_renamed_everywhere_in_its_own_case():
    new = renamed(WIDGET, common={"make"})
    name = new["expect"]["error"][0].split("'")[1]
    assert "widget" not in json.dumps({**new, "id": ""}).lower()
    assert new["files"] == {f"{name}.c": f"{name.upper()}_SIZE"}
    assert last_change(new) == f"pip install py{name}"
    assert renamed(WIDGET, common={"widget"}) == WIDGET


def test_distractors_mislead_the_baseline_and_do_so_the_same_each_time():
    given = load(EPISODES / "given")
    pool = distractors_of(load(EPISODES / "python"))
    harder = [with_distractors(each, pool, 2) for each in given]
    assert harder == [with_distractors(each, pool, 2) for each in given]
    assert baseline(harder)[0] < 0.8 * baseline(given)[0]
