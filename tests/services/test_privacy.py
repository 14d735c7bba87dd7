"""What the user put out of bounds is stored nowhere."""

from agentlearnd.services.learning.checkouts import Checkouts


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
