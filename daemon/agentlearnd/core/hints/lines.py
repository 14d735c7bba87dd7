"""The lines that a person sees at the prompt."""

import posixpath
import shlex
from dataclasses import replace

from agentlearnd.core.commands.goals import Goal
from agentlearnd.core.fixes.applying import can_apply, suited_steps
from agentlearnd.core.fixes.rendering import clip, render_evidence, render_fix
from agentlearnd.core.fixes.steps import DirectoryStep, RerunStep, RunStep, Step
from agentlearnd.core.hints.occasion import Offer
from agentlearnd.core.hints.wording import opening_of
from agentlearnd.core.text.terminal import one_line

MAX_SHOWN_CHARS = 200


def hint_lines(offer: Offer, failed: Goal, root: str, cwd: str, *, universal: bool, is_alternative: bool) -> list[str]:
    """Directories are spelled from `cwd`, where the person stands."""
    gotcha = offer.fitted
    opening = opening_of(gotcha, universal=universal, is_alternative=is_alternative)
    fix = render_fix(
        [_seen_from(step, root, cwd) for step in gotcha.steps], "$PWD" if cwd == root else shlex.quote(root)
    )
    applies = can_apply(suited_steps(gotcha, failed, root, universal=universal))
    more = "`agentlearnd fix` applies it" if applies else ""
    if len(fix) > MAX_SHOWN_CHARS or not more:
        more = f"`agentlearnd show {gotcha.id}` has more"
    details = " · ".join(filter(None, ("universal" * universal, render_evidence(gotcha), more)))
    return [f"{opening}: {clip(one_line(fix), MAX_SHOWN_CHARS)}", details]


def _seen_from(step: Step, root: str, cwd: str) -> Step:
    if isinstance(step, RunStep):
        return replace(step, cwd=posixpath.relpath(posixpath.join(root, step.cwd), cwd))
    if isinstance(step, RerunStep) and step.removed and not step.added:
        return replace(step, command=f"{step.command} (without {' '.join(step.removed)})")
    if isinstance(step, RerunStep) and step.added and len(step.command.split()) > 4:
        return replace(step, command=f"{step.command} (new: {' '.join(step.added)})")
    if isinstance(step, DirectoryStep) and step.path != ".":
        return replace(step, path=posixpath.relpath(posixpath.join(root, step.path), cwd))
    return step
