import time
from dataclasses import replace

import pytest

from agentlearnd.config.settings import RetentionSettings
from agentlearnd.core.gotchas.gotcha import DAY
from agentlearnd.core.project import Project
from agentlearnd.services.app import App
from agentlearnd.services.learning import lessons, outbox
from agentlearnd.store import projects, retention
from tests.support.desk import NO_YAML, REFUSED
from tests.support.user import wait_for

YEARS = 10 * 365 * DAY


@pytest.fixture
def set_clock(app, monkeypatch):
    """Puts this process's idea of the time off by some seconds. The steady clock and file times go on as before."""
    true_time = time.time

    def set_to(seconds):
        monkeypatch.setattr(time, "time", lambda: true_time() + seconds)
        app.clock = time.time
        app.refresh()

    return set_to


@pytest.mark.parametrize(("seconds", "told"), [(YEARS, "forward by 3650 days"), (-YEARS, "back by 3650 days")])
async def test_a_jump_and_its_return_lose_nothing(desk, set_clock, seconds, told):
    await desk.teach("pip install pyyaml")
    await desk.run("curl localhost:8080", 7, REFUSED)
    set_clock(seconds)
    assert told in desk.app.timekeeper.problem()
    await desk.run("docker compose up -d")
    await desk.run("curl localhost:8080")
    set_clock(0)
    assert desk.app.timekeeper.problem() is None
    await desk.teach(command="make", output="error: the moon is not full")  # A new day, so it prunes.
    assert sorted(desk.fixes()) == ["docker compose up -d", "pip install pyyaml"]
    assert sorted(desk.reasons()) == ["fixed", "fixed", "flaky"]


async def test_an_edit_after_the_clock_was_set_back_is_seen(desk, set_clock):
    set_clock(3600)
    await desk.run("npm test", 1, "error: web/package.json has no version")
    set_clock(0)
    await desk.run("npm test", writes={"web/package.json": '{\n  "name": "web",\n  "version": "1"\n}\n'})
    assert "version" in desk.fixes()[0]


async def test_a_start_with_the_clock_behind_is_told(desk):
    await desk.teach("pip install pyyaml")
    for seconds, told in ((0, "None"), (-3 * DAY, "back by 3 days")):
        later = App(desk.app.places, lambda seconds=seconds: time.time() + seconds)
        assert told in str(later.timekeeper.problem())
        await later.close()


async def test_history_ages_once_the_date_has_held_for_three_days_of_use(desk, set_clock):
    await desk.teach("pip install pyyaml")
    for day, kept in ((0, 2), (1, 3), (2, 3)):
        set_clock(YEARS + day * DAY)
        await desk.teach(command="make", output="error: the moon is not full")
        assert len(desk.reasons()) == kept
    assert "fixed" not in desk.reasons()
    assert len(desk.gotchas(archived=True)) == 1


async def test_history_and_empty_projects_are_bounded_and_gotchas_stay(desk, monkeypatch):
    monkeypatch.setattr(outbox, "PRUNE_EVERY", 1)
    monkeypatch.setattr(retention, "MAX_EMPTY_PROJECTS", 3)
    app = desk.app
    app.settings = app.settings.model_copy(update={"retention": RetentionSettings(history_rows=2)})
    await desk.teach("pip install pyyaml")
    for number in range(10):
        await app.db.write(projects.remember, Project(id=f"p{number}", name="", root=""), app.clock())
    await app.db.write(retention.prune, app.clock(), 365, 2)
    assert projects.ids(app.db.reader) == {desk.project.id, "p7", "p8", "p9"}
    for _ in range(3):
        await desk.teach(command="make", output="error: the moon is not full")
    assert (desk.reasons(), desk.fixes()) == (["flaky", "flaky"], ["pip install pyyaml"])


async def test_older_news_leaves_a_project_as_it_was_last_seen(desk):
    await desk.teach("pip install pyyaml")
    before = projects.listing(desk.app.db.reader)
    await desk.app.db.write(projects.remember, replace(desk.project, root="/old"), time.time() - DAY)
    assert projects.listing(desk.app.db.reader) == before


async def test_a_closure_that_cannot_be_stored_takes_no_other_with_it(desk, monkeypatch):
    def record(db, project, closure, real=lessons.record):
        real(db, project, closure)
        assert "yaml" not in closure.cause.error

    monkeypatch.setattr(lessons, "record", record)
    await desk.run("make", 1, NO_YAML)
    await desk.run("make", 1, REFUSED)
    await desk.run("docker compose up -d")
    await desk.run("make")
    assert desk.fixes() == ["docker compose up -d"]
    assert len(desk.reasons()) == 1


async def test_a_file_dated_at_the_very_end_of_a_look_belongs_to_the_next_command(desk):
    await desk.run("make", 2, "main.c:1:10: fatal error: config.h: No such file or directory")
    failed_at = time.time()
    wait_for(lambda: time.time() > failed_at + 0.05, "the next tick")
    desk.write({"config.h": "#define A 1\n"})
    written_at = (desk.root / "config.h").stat().st_ctime  # File times lag the clock.
    for command, ends_after, duration_ms in (("git status", 0.002, 10), ("sh configure", 0.1, 98), ("make", 0.3, 100)):
        desk.app.clock = lambda at=written_at + ends_after: at
        await desk.run(command, duration_ms=duration_ms)
    assert desk.fixes() == ["sh configure"]
