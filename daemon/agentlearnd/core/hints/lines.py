"""The lines that a person sees at the prompt."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.fixes.applying import can_apply, suited_steps
from agentlearnd.core.fixes.rendering import clip, render_evidence, render_fix
from agentlearnd.core.fixes.steps import DirectoryStep, RerunStep, RunStep, Step
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.hints.wording import opening_of
from agentlearnd.core.text.terminal import one_line

MAX_SHOWN_CHARS = 200
MAX_DIFFERENCE_CHARS = 80

# Such a script finds its environment from any directory.
_ACTIVATES = re.compile(r"(source|\.) ([\w./-]+/activate(?:\.\w+)?)")


def hint_lines(offer: Offer, failed: Goal, root: str, cwd: str, *, universal: bool, is_alternative: bool) -> list[str]:
    """Directories are spelled from `cwd`, where the person stands."""
    gotcha = offer.fitted
    opening = opening_of(gotcha, universal=universal, is_alternative=is_alternative)
    # After `cd web && make` the person may be in either directory, so then every path is spelled in full.
    standing = cwd if posixpath.normpath(posixpath.join(root, failed.directory)) == cwd else None
    steps = [_seen_from(step, root, standing) for step in gotcha.steps]
    spelled_root = None if standing == root else root
    whole = render_fix(steps, spelled_root)
    is_whole = len(whole) <= MAX_SHOWN_CHARS
    fix = whole if is_whole else render_fix(steps, spelled_root, MAX_SHOWN_CHARS)
    applies = not offer.is_outdated and can_apply(suited_steps(gotcha, failed, root, universal=universal))
    more = "`agentlearnd fix` applies it" if applies and is_whole else f"`agentlearnd show {gotcha.id}` has more"
    notes = (_difference(gotcha.steps), "universal" if universal else "", render_evidence(gotcha), more)
    return [f"{opening}: {one_line(fix)}", " · ".join(filter(None, notes))]


def _difference(steps: Sequence[Step]) -> str:
    """What is corrected in a line, where that is hard to see. It is kept apart from the text that gets copied."""
    for step in steps:
        if isinstance(step, RerunStep) and step.removed and not step.added:
            return clip(one_line(f"without {' '.join(step.removed)}"), MAX_DIFFERENCE_CHARS)
        if isinstance(step, RerunStep) and step.added and len(step.command.split()) > 4:
            return clip(one_line(f"new: {' '.join(step.added)}"), MAX_DIFFERENCE_CHARS)
    return ""


def _seen_from(step: Step, root: str, standing: str | None) -> Step:
    def spelled(path: str) -> str:
        target = posixpath.normpath(posixpath.join(root, path))
        return posixpath.relpath(target, standing) if standing else target

    if isinstance(step, RunStep) and step.in_shell and (script := _ACTIVATES.fullmatch(step.command)):
        path = spelled(posixpath.join(step.cwd, script[2]))
        return step if spelled(step.cwd) == "." else replace(step, command=f"{script[1]} {shlex.quote(path)}", cwd=".")
    if isinstance(step, RunStep):
        # fish has no subshells, but all three shells can go there and come back.
        return replace(step, cwd=spelled(step.cwd), in_shell=True)
    if isinstance(step, DirectoryStep) and step.path != ".":
        return replace(step, path=spelled(step.path))
    return step
