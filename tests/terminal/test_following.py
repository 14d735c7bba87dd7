"""What the relay sends of a command that is still running, and when it lets a hint in."""

import pytest

from agentlearnd_client.terminal import stretches
from agentlearnd_client.terminal.stretches import Stretches
from tests.support.user import wait_for

# Each waits for Ctrl-C. A line with "private" in it must not leave the terminal.
PRIVATE = {
    "a leading space": ("print('error: private')", ""),
    "a full screen": ("print('\\x1b[?1049herror: private')", ""),
    "another terminal": ("tty.setraw(0); print('error: private')", ""),
    "a prompt for keys": ("tty.setcbreak(0); print('error: private\\n>>> ', end='')", ""),
    "a key": ("tty.setcbreak(0); print('ready'); sys.stdin.read(1); print('error: private')", "x"),
    "a dialogue": ("print('ready'); print('error:', input().lower())", "PRIVATE\r"),
    "a password": ("print('error:', getpass.getpass('ready'))", "private\r"),
}


def launch(terminal, user, code, before=""):
    (user.home / "tool.py").write_text(
        f"import getpass, os, sys, time, tty\n{code}\nsys.stdout.flush()\ntime.sleep(90)"
    )
    terminal.send(f"{before}python tool.py\r")


def test_nothing_private_is_sent(start, recorder, user):
    terminals = {kind: start("bash") for kind in (*PRIVATE, "control")}
    for kind, (code, keys) in PRIVATE.items():
        launch(terminals[kind], user, code, " " * (kind == "a leading space"))
        if keys:
            terminals[kind].expect("ready")
            terminals[kind].send(keys)
        terminals[kind].expect("error: private")
    launch(terminals["control"], user, "print('starting'); time.sleep(0.5); print('error: public')")
    sent = wait_for(lambda: [each for each in recorder.sent("output") if "public" in each["text"]])
    assert [(each["command"], each["text"]) for each in sent] == [("python tool.py", "starting\r\nerror: public\r\n")]
    assert "private" not in str(recorder.sent("output"))


@pytest.mark.parametrize("obstacle", ["a line being typed", "a full screen", "half a line"])
def test_a_hint_waits_for_the_prompt_when_it_would_be_in_the_way(start, recorder, user, obstacle):
    terminal = start("bash")
    recorder.hold()
    recorder.message_while_running = "mend it"
    shown = {"a line being typed": "go\\n", "a full screen": "\\x1b[?1049hgo\\n", "half a line": "go"}[obstacle]
    gate = "while not os.path.exists('gate'): time.sleep(0.01)"
    launch(terminal, user, f"print('error: one')\n{gate}\nprint('{shown}', end='')")
    wait_for(lambda: recorder.sent("output"), "the error")
    if obstacle == "a line being typed":
        terminal.send("rs")
        terminal.expect("rs")
    (user.home / "gate").touch()
    terminal.expect("go")
    recorder.release()
    assert not terminal.soon(lambda: b"mend it" in terminal.received, seconds=0.3)
    terminal.send("\x03")
    assert "agentlearnd: for `python tool.py`: mend it" in terminal.until_hint("mend it", terminal.prompt())


def test_a_coloured_flood_passes_whole_and_its_end_is_seen(start, recorder, user):
    lines = [f"\x1b[32m{number:060}\x1b[0m" for number in range(30_000)]
    (user.home / "log").write_text("\n".join([*lines, "error: the last", ""]))
    terminal = start("bash")
    terminal.run("cat log; false")
    assert "\r\n".join(lines).encode() in terminal.received
    assert b"7770;" not in terminal.received
    assert recorder.report("cat log; false")["output"].endswith("error: the last\r\n")


def test_a_flood_of_errors_is_sent_in_bounded_pieces_at_a_bounded_rate():
    flood, sent = Stretches(), []
    for _ in range(100):
        flood.add(b"Listening on 80\n" + b"fine\n" * 9000 + b"error: the first\n" + b"error: more\n" * 9000)
        sent += filter(None, [flood.take(may_be_a_prompt=False)])
    assert stretches.BURST <= len(sent) < 2 * stretches.BURST
    text = sent[0][0]
    assert len(text) <= stretches.MAX_BYTES
    assert set(text.splitlines()) == {b"Listening on 80", b"fine", b"...", b"error: the first", b"error: more"}


def test_clean_output_is_sent_only_while_an_error_is_followed():
    output = Stretches()
    for text, is_sent in ((b"fine\n", False), (b"Error: x\n", True), (b"restarting\n", True)):
        output.add(text)
        assert bool(output.take(may_be_a_prompt=False)) == is_sent
    output.follows = False
    output.add(b"fine\n")
    assert (output.take(may_be_a_prompt=False), output.next_look()) == (None, None)
