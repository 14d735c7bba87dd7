"""Whether a name that an error gives may be filled into an install. A wrong one may be a stranger's package."""

import posixpath
import re

from agentlearnd.core.commands.slips import garbles
from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.hints.environments import environment_around
from agentlearnd.core.hints.occasion import Occasion
from agentlearnd.core.tools import Ecosystem, ecosystem_of_tool, is_known

_SOURCE_FOLDERS = (".", "src", "lib")
_MAX_MANIFESTS = 8


def names_a_package(installer: str, occasion: Occasion) -> bool:
    name, ecosystem = occasion.cause.subject, ecosystem_of_tool(installer)
    if not re.fullmatch(r"(@[\w-]+/)?[\w-]+|[\w-]+\.\w+(/[\w.-]+)+", name):
        return False
    if occasion.cause.thing is Thing.PROGRAM:
        return _provides_the_program(ecosystem, name, occasion)
    others = _own_modules(occasion)
    if ecosystem:
        others |= ecosystem.not_package_names
    if name in others:
        return False
    return not any(garbles(name, other) for other in others | _installed(installer, occasion))


def _provides_the_program(ecosystem: Ecosystem | None, name: str, occasion: Occasion) -> bool:
    """Whatever is mistyped at a prompt is a missing program, so something else must vouch for the name."""
    if ecosystem is None:  # The system's installer.
        was_typed = occasion.goal is None or name in occasion.goal.call.launch
        return is_known(name) or not was_typed
    if is_known(name):
        return ecosystem_of_tool(name) is ecosystem
    files = occasion.files
    manifests = sorted(filter(ecosystem.has_manifest, files.names_in(".")))[:_MAX_MANIFESTS]
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", files.text(path) or "") for path in manifests)


def _own_modules(occasion: Occasion) -> set[str]:
    folders = {*_SOURCE_FOLDERS, *(posixpath.dirname(path) or "." for path in occasion.cause.paths[:2])}
    folders.add(occasion.goal.inside if occasion.goal else ".")
    return {posixpath.splitext(entry)[0] for folder in folders for entry in occasion.files.names_in(folder)}


def _installed(installer: str, occasion: Occasion) -> set[str]:
    here = occasion.goal.inside if occasion.goal else "."
    environment = environment_around(installer, here, occasion.files)
    return environment.packages() if environment else set()
