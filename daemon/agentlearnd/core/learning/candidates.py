"""The changes between a failure and its pass, each as a step with its link to the error."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Effect
from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.tools import TASK_RUNNERS
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.fixes.steps import NoteStep, PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.learning.edits import cancel_out, net_patch
from agentlearnd.core.learning.journal import Change, Edit, Journal
from agentlearnd.core.learning.links import (
    Clues,
    Link,
    is_about_git,
    link_of_change,
    link_of_patch,
    suggests,
    wants_a_server,
    words_of,
)
from agentlearnd.core.learning.merging import step_key
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.words import share
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line

# Of what a command wrote.
MAX_READ_FILES = 5
MAX_READ_CHARS = 4000


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    order: int
    step: Step
    effect: Effect
    link: Link
    session: str | None
    tried: bool  # the same failure came after it
    suggested: bool = False  # the tool's output names it
    echoes_error: bool = False  # it has a word of the error in it
    doubtful: bool = False  # it may have changed nothing, or be a product of the pass
    silent: bool = False

    @property
    def is_source_edit(self) -> bool:
        return isinstance(self.step, PatchStep) and not filekinds.is_settings(self.step.path)

    @property
    def edits_more_than_prose(self) -> bool:
        return isinstance(self.step, PatchStep) and not filekinds.is_prose(self.step.path)


def gather(pending: Pending, journal: Journal, until: int, redactor: Redactor) -> list[Candidate]:
    """Those made up to `until`, in order. A variable or file that was changed again later has its final state."""
    clues = Clues(pending.cause, pending.goals[0], pending.sources)
    found: dict[str, Candidate] = {}
    undone, edited = _undone(pending, journal), edits_by_file(journal, pending.opened)
    for change in (change for change in journal.changes if change.order not in undone):
        variable = change.step if isinstance(change.step, VariableStep) else None
        key = f"${variable.name}" if variable else step_key(change.step)
        if change.order > until and variable and key in found:
            found[key] = replace(found[key], step=change.step)
        elif pending.opened < change.order <= until and (candidate := _of_change(change, edited, pending, clues)):
            # Cleaning before each try is a habit, not the fix.
            habit = change.effect is Effect.CLEAN and key in found and found[key].tried
            takes_back = variable and variable.value is None and key in found
            found[key] = replace(candidate, doubtful=True) if habit or takes_back else candidate
    for path, edits in edited.items():
        by_hand = [edit for edit in edits if edit.writer == "person" and edit.order <= until]
        if by_hand and (step := net_patch(edits, redactor, pending.cause.error)):
            found[path] = Candidate(
                order=by_hand[-1].order,
                step=step,
                effect=Effect.EDIT,
                link=link_of_patch(step, edits[-1].after or "", clues),
                echoes_error=share(words_of(step), clues.subject),
                session=by_hand[-1].session,
                tried=by_hand[-1].order < pending.repeated,
                doubtful=all(edit.doubtful for edit in by_hand),
            )
    return sorted(found.values(), key=lambda candidate: candidate.order)


def edits_by_file(journal: Journal, since: int) -> dict[str, list[Edit]]:
    by_file = defaultdict(list)
    for edit in journal.edits:
        if edit.order > since:
            by_file[edit.path].append(edit)
    return by_file


def left_the_code(pending: Pending, journal: Journal) -> bool:
    """Whether a switch, stash or reset since the last failure is still in effect."""
    moves = [c.goal.call for c in journal.changes if c.order > pending.repeated and c.effect is Effect.LEAVE]
    if not moves or is_about_git(pending.cause, pending.goals[0]):
        return False
    moved = [edits for edits in edits_by_file(journal, pending.opened).values() if _checked_out(edits, pending)]
    if moved:
        return any(edits[-1].writer == "checkout" and not _is_back(edits) for edits in moved)
    return not {"pop", "apply", "-"} & {*moves[-1].words} and not any(map(is_path, moves[-1].words))


def _undone(pending: Pending, journal: Journal) -> set[int]:
    """The places of commands that cancel each other, as `cp a b` and `rm b` do."""
    changes = [change for change in journal.changes if change.order > pending.opened]
    edits, undone = edits_by_file(journal, pending.opened), set()
    for later in changes:
        call = later.goal.call
        restored = {
            path
            for path in later.wrote
            if (so_far := [e for e in edits[path] if e.order < later.order]) and cancel_out(so_far)
        }
        removed = {
            later.goal.resolve(word)
            for word in call.words
            if call.tool in ("rm", "rmdir", "unlink") and word[:1] != "-"
        }
        for earlier in changes if restored or removed else ():
            made = earlier.goal.call.words[-1:] if earlier.goal.call.tool in ("cp", "touch", "ln", "mkdir") else ()
            products = {*earlier.wrote} or {*map(earlier.goal.resolve, made)}
            if earlier.order < later.order and products and products <= restored | removed:
                undone |= {earlier.order, later.order} if restored | removed <= products else {earlier.order}
    return undone


def _checked_out(edits: list[Edit], pending: Pending) -> bool:
    return any(edit.writer == "checkout" and edit.order > pending.repeated for edit in edits)


def _is_back(edits: list[Edit]) -> bool:
    return cancel_out(edits) or any(edit.writer == "person" and edit.after == edits[-1].after for edit in edits)


def _of_change(change: Change, edited: dict[str, list[Edit]], pending: Pending, clues: Clues) -> Candidate | None:
    step: Step = change.step
    effect, goal = change.effect, change.goal
    if goal.call.text in pending.preludes or (effect is Effect.LEAVE and not clues.is_about_git):
        return None
    if effect is Effect.EDIT:
        if change.wrote:
            return None  # The patch says it better.
        # The edit was not seen. The command stands in for it, unless it is a one-off change to source code.
        path = next((goal.resolve(word) for word in (*goal.call.outputs, *goal.call.words[::-1]) if is_path(word)), "")
        if path and not path.startswith(("/", "~", "$", "..")) and filekinds.is_source(path):
            step = PatchStep(path=path, summary=clip(one_line(goal.call.text), 200))
    if goal.call.tool == "kill" and re.fullmatch(r"%?\d+", "".join(goal.call.words[-1:])):
        step = NoteStep(text="end the process that is in the way, with `kill PID`")  # Its number will be another's.
    if effect is Effect.UNKNOWN and change.wrote:
        effect = Effect.SETUP
    if goal.call.tool == "rm" and not change.wrote and any(re.match(r"-\w*r", word) for word in goal.call.words):
        effect = Effect.CLEAN  # Nothing that git sees was in that folder.
    texts = (edited[path][-1].after or "" for path in change.wrote[:MAX_READ_FILES] if path in edited)
    link = link_of_change(change, "\n".join(text[:MAX_READ_CHARS] for text in texts), clues)
    stays_up = isinstance(step, RunStep) and step.stays_up
    if stays_up and not wants_a_server(change, clues):
        return None
    is_task = goal.call.script or goal.call.tool in TASK_RUNNERS or (goal.call.tool == "npm" and goal.call.words[1:])
    unproven = effect is Effect.UNKNOWN
    only_looked = change.prints_data and link < Link.NAMED
    if unproven and not (is_task or change.silent) and (only_looked or link < Link.FITTING):
        return None
    return Candidate(
        order=change.order,
        step=step,
        effect=effect,
        link=link,
        session=change.session,
        tried=change.order < pending.repeated,
        suggested=suggests(change, clues),
        echoes_error=share(words_of(step), clues.subject),
        doubtful=unproven or (change.idle and not change.wrote),
        silent=change.silent,
    )
