"""What a checkout's own environment, such as `.venv` or `node_modules`, says about a missing program or package.

It may be missing from the environment, and then wants an install, or only out of the shell's reach.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from agentlearnd.core.commands import Call, parse_line
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.diagnosis.cause import Fault, Thing
from agentlearnd.core.fixes.paths import environment_of
from agentlearnd.core.fixes.steps import RunStep, Step
from agentlearnd.core.hints.occasion import Files, Known, Occasion, Offer
from agentlearnd.core.learning.merging import includes
from agentlearnd.core.tools import ecosystem_of_tool, python
from agentlearnd.core.tools.rows import Environment


@dataclass(frozen=True, slots=True)
class Installed:
    """An environment that is there."""

    kind: Environment
    folder: str
    files: Files

    def has_program(self, name: str) -> bool:
        return self.files.exists(f"{self.folder}/{self.kind.programs}/{name}")

    def packages(self) -> set[str]:
        """In lower case. Empty for a language whose missing package is never a matter of reach."""
        if not self.kind.packages:
            return set()
        above, _, below = self.kind.packages.partition("/*/")
        versions = self.files.names_in(f"{self.folder}/{above}")
        entries = (entry for name in versions for entry in self.files.names_in(f"{self.folder}/{above}/{name}/{below}"))
        return {re.split(r"[-.]", re.sub(self.kind.package_prefix, "", entry))[0].lower() for entry in entries}

    def holds_what_is_missing(self, occasion: Occasion) -> bool:
        cause = occasion.cause
        if cause.fault is not Fault.MISSING or not cause.subject:
            return False
        if cause.thing is Thing.PROGRAM:
            return self.has_program(cause.subject)
        return cause.thing is Thing.PACKAGE and cause.subject.lower() in self.packages()

    def is_passed_over(self, occasion: Occasion) -> bool:
        """Whether the shell has another environment active."""
        active = occasion.variables.get(self.kind.variable)
        return bool(active) and not is_active(self.folder, occasion)


def environment_around(tool: str, folder: str, files: Files) -> Installed | None:
    """The nearest one of the tool's language, from this folder up to the root."""
    ecosystem = ecosystem_of_tool(tool)
    if ecosystem is None or (kind := ecosystem.environment) is None:
        return None
    while True:
        for name in kind.folders.split():
            path = posixpath.normpath(f"{folder}/{name}")
            if files.exists(f"{path}/{kind.marker}"):
                return Installed(kind, path, files)
        if folder in (".", "/"):
            return None
        folder = posixpath.dirname(folder) or "."


def is_active(folder: str, occasion: Occasion) -> bool:
    return occasion.variables.get(python.ENVIRONMENT.variable) == f"{occasion.files.root}/{folder}"


def is_installed_already(step: RunStep, occasion: Occasion) -> bool:
    """Whether the step installs into an environment that has what the error lacks."""
    target = _target_of(step, occasion.files)
    return target is not None and target.holds_what_is_missing(occasion) and not target.is_passed_over(occasion)


def activated_by(step: Step, files: Files) -> Installed | None:
    folder = environment_of(step)
    if folder is None or not files.exists(f"{folder}/{python.ENVIRONMENT.marker}"):
        return None
    return Installed(python.ENVIRONMENT, folder, files)


def due_activations(occasion: Occasion, known: Known) -> Iterator[tuple[Step, Installed]]:
    """Those that the user has been seen to make in this project, unless this shell has an environment active."""
    if occasion.variables.get(python.ENVIRONMENT.variable):
        return
    for sourced in known.setting(python.ENVIRONMENT.variable):
        environment = activated_by(sourced.step, occasion.files)
        if environment and not includes(occasion.in_effect, [sourced.step]) and not _ran_in(environment, occasion):
            yield sourced.step, environment


def with_activation(offer: Offer, occasion: Occasion, known: Known) -> Offer:
    """Outside the environment that it was meant for, an install would go to the system's Python."""
    if any(map(environment_of, offer.steps)):
        return offer
    for step in offer.steps:
        if not isinstance(step, RunStep) or not _goes_where_the_shell_points(step):
            continue
        target = _target_of(step, occasion.files)
        for activation, environment in due_activations(occasion, known):
            if target is None or environment == target:
                return replace(offer, steps=(activation, *offer.steps))
    return offer


def _ran_in(environment: Installed, occasion: Occasion) -> bool:
    """A shell may have been started with it active. The output then names it, though the line does not."""
    typed = occasion.goal.call.text if occasion.goal else ""
    name = f"{environment.folder}/"
    return name in occasion.cause.evidence and name not in typed


def _target_of(step: RunStep, files: Files) -> Installed | None:
    call = parse_line(step.command).main
    return environment_around(call.tool, step.cwd, files) if _fills_an_environment(call) else None


def _fills_an_environment(call: Call) -> bool:
    footprint, ecosystem = footprint_of(call), ecosystem_of_tool(call.tool)
    if ecosystem is None or ecosystem.environment is None or not (footprint.packages or footprint.installs_declared):
        return False
    return set(ecosystem.environment.elsewhere.split()).isdisjoint((*call.launch, *call.words))


def _goes_where_the_shell_points(step: RunStep) -> bool:
    call = parse_line(step.command).main
    is_by_path = any("/" in word for word in call.launch)
    return call.tool == "pip" and _fills_an_environment(call) and not is_by_path and "uv" not in call.launch
