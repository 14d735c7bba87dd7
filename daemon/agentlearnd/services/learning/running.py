"""The commands that are running in terminals, and what is known of each."""

import asyncio
import os
from dataclasses import dataclass, field
from functools import cached_property

from agentlearnd.core.commands import Line
from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.events import CommandStarted
from agentlearnd.core.learning.rounds import MAX_REQUESTS, Rounds
from agentlearnd.core.learning.runs import goals_of, read_line
from agentlearnd.core.project import Project
from agentlearnd.core.redaction import Redactor
from agentlearnd.services.recent import Recent
from agentlearnd.workspace.identity import identify


@dataclass(eq=False)
class Running:
    """Most commands end before anyone asks what they are, so their lines are read only then."""

    start: CommandStarted
    redactor: Redactor
    sends_output: bool
    rounds: Rounds | None = None  # once it has sent some
    told: list[str] = field(default_factory=list)  # the fixes that were hinted since it last passed
    told_at: float = 0.0
    # By request: the fingerprint, and how many commands the daemon had seen.
    reported: Recent[str, tuple[str, int]] = field(default_factory=lambda: Recent(MAX_REQUESTS))
    timer: asyncio.Task[None] | None = None

    @cached_property
    def line(self) -> Line:
        return read_line(self.start.command, self.redactor)

    @cached_property
    def project(self) -> Project:
        directory = os.path.join(self.start.cwd, os.path.expanduser(self.line.main.directory))
        return identify(directory if os.path.isdir(directory) else self.start.cwd)

    @cached_property
    def goal(self) -> Goal:
        goals = goals_of(self.line, os.path.realpath(self.start.cwd), self.project.root)
        return goals[self.line.calls.index(self.line.main)]
