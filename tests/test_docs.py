"""The docs agree with the tree and with the product."""

import re
from functools import cache

from tests.support.terminal import open_shell
from tests.support.user import REPOSITORY

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md"), *REPOSITORY.glob("tests/*/README.md")]


@cache
def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_relative_link_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]
    assert len(links) > 100
    broken = {f"{page.relative_to(REPOSITORY)}: {link}" for page, link in links if not resolves(page, link)}
    assert not broken


def test_the_protocol_names_every_socket_method():
    modules = REPOSITORY.glob("daemon/agentlearnd/server/methods/*.py")
    methods = {name for module in modules for name in re.findall(r'@method\("([^"]+)"', module.read_text())}
    assert "report" in methods
    assert methods - set(re.findall(r"`([\w.]+)`", prose(REPOSITORY / "docs/reference/protocol.md"))) == set()


def test_the_readmes_example_prints_the_hint_that_it_shows(served):
    blocks = re.search(r"```sh\n(cd .*?)```\s*```text\n(.*?)```", (REPOSITORY / "README.md").read_text(), re.S)
    *lines, last = (line.partition("  #")[0].strip() for line in blocks[1].splitlines())
    error, *hint = blocks[2].splitlines()
    with open_shell(served, "bash", env={"TMPDIR": str(served.home)}) as terminal:
        for line in lines:
            terminal.run(line)
        assert terminal.soon(lambda: served.call("status")["gotchas"], 30)
        shown = terminal.run_for_hint(last, hint[-1])
    # A hint that comes late names its command.
    shown = shown.replace(f"for `{last}`: ", "")
    assert error in shown
    assert "\n".join(hint) in shown
