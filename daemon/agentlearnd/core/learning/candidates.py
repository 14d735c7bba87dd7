"""The changes between a failure and its pass, each as the step that would repeat it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from agentlearnd.core import filekinds
from agentlearnd.core.commands import Call, Effect
from agentlearnd.core.commands.arguments import is_path
from agentlearnd.core.commands.footprint import Footprint, footprint_of
from agentlearnd.core.diagnosis.cause import Thing
from agentlearnd.core.fixes.patches import changed_lines
from agentlearnd.core.fixes.paths import paths_made
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.fixes.steps import NoteStep, PatchStep, RunStep, Step, VariableStep
from agentlearnd.core.learning.edits import cancel_out, net_patch
from agentlearnd.core.learning.journal import Change, Edit, Journal
from agentlearnd.core.learning.merging import step_key
from agentlearnd.core.learning.pending import Pending
from agentlearnd.core.learning.words import telling_words
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.tools import Role, has_role

# Of what a command wrote.
MAX_READ_FILES = 5
MAX_READ_CHARS = 4000
MAX_PATHS = 50
MAX_LEAVES = 3
_PROCESS_ID = re.compile(r"%?\d+")


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidate:
    order: int
    step: Step
    effect: Effect
    session: str | None  # unknown for an editor
    tried: bool  # the same failure came after it
    change: Change | None = None  # None for an edit by hand
    text: str = field(default="", repr=False)  # of the files that it wrote
    may_be_a_product: bool = False  # of the passing run
    was_tried_before: bool = False  # it was also done before an earlier failure
    takes_back: bool = False  # it unsets a variable that was set after the failure

    @property
    def call(self) -> Call | None:
        """The command, unless the change is a variable or an edit."""
        return self.change.goal.call if self.change and not isinstance(self.step, VariableStep | PatchStep) else None

    @cached_property
    def footprint(self) -> Footprint:
        return footprint_of(self.call) if self.call else Footprint()

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """The files that it made, changed or removed, from the root."""
        if isinstance(self.step, PatchStep):
            return (self.step.path,)
        if self.change is None or self.call is None:
            return ()
        footprint = self.footprint
        typed = (*footprint.creates, *footprint.removes, *footprint.changes_mode)
        return (*map(self.change.goal.resolve, typed), *self.change.wrote[:MAX_PATHS])

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """For an edit, the lines that went and came."""
        if not isinstance(self.step, PatchStep):
            return ()
        removed, added = changed_lines(self.step.hunks)
        return (*removed, *added) if self.step.hunks else (self.step.summary,)

    @cached_property
    def content(self) -> str:
        """What was typed: a command's arguments, a variable with its value, or an edit's lines."""
        if isinstance(self.step, VariableStep):
            return f"{self.step.name}={self.step.value or ''}"
        if self.call is not None:
            return " ".join((self.call.script or "", *self.call.words, *self.call.inputs, *self.call.outputs))
        return "\n".join(self.lines)

    @cached_property
    def words(self) -> frozenset[str]:
        return telling_words(self.content)

    def has_role(self, role: Role) -> bool:
        return self.call is not None and not self.call.script and has_role(self.call.tool, role)


def gather(pending: Pending, journal: Journal, until: int, redactor: Redactor) -> list[Candidate]:
    """Those made up to `until`, in order. A variable or file that was changed again later has its final state."""
    found: dict[str, Candidate] = {}
    undone, edited = _undone(pending, journal), edits_by_file(journal, pending.opened)
    for change in journal.changes:
        if change.order <= pending.opened or change.order in undone:
            continue
        variable = change.step if isinstance(change.step, VariableStep) else None
        key = f"${variable.name}" if variable else step_key(change.step)
        earlier = found.get(key)
        if change.order > until:
            if variable and earlier:
                found[key] = replace(earlier, step=variable)
        elif candidate := _of_change(change, edited, pending):
            found[key] = replace(
                candidate,
                was_tried_before=earlier is not None and earlier.tried and earlier.step == candidate.step,
                takes_back=earlier is not None and variable is not None and variable.value is None,
            )
    for path, edits in edited.items():
        by_hand = [edit for edit in edits if edit.writer == "person" and edit.order <= until]
        if by_hand and (step := net_patch(edits, redactor, pending.cause.error)):
            found[path] = Candidate(
                order=by_hand[-1].order,
                step=step,
                effect=Effect.EDIT,
                session=by_hand[-1].session,
                tried=by_hand[-1].order < pending.repeated,
                text=edits[-1].after or "",
                may_be_a_product=all(edit.doubtful for edit in by_hand),
            )
    return sorted(found.values(), key=lambda candidate: candidate.order)


def edits_by_file(journal: Journal, since: int) -> dict[str, list[Edit]]:
    by_file = defaultdict(list)
    for edit in journal.edits:
        if edit.order > since:
            by_file[edit.path].append(edit)
    return by_file


def _undone(pending: Pending, journal: Journal) -> set[int]:
    """The places of commands that cancel each other, as `cp a b` and `rm b` do."""
    changes = [change for change in journal.changes if change.order > pending.opened]
    edits, undone = edits_by_file(journal, pending.opened), set()
    for later in changes:
        taken_back = {*map(later.goal.resolve, footprint_of(later.goal.call).removes)}
        for path in later.wrote:
            so_far = [edit for edit in edits[path] if edit.order < later.order]
            if so_far and cancel_out(so_far):
                taken_back.add(path)
        for earlier in changes if taken_back else ():
            products = {*earlier.wrote} or {*map(earlier.goal.resolve, footprint_of(earlier.goal.call).creates)}
            if earlier.order < later.order and products and products <= taken_back:
                undone |= {earlier.order, later.order} if taken_back <= products else {earlier.order}
    return undone


def _of_change(change: Change, edited: dict[str, list[Edit]], pending: Pending) -> Candidate | None:
    if change.goal.call.text in pending.preludes:
        return None
    if change.effect is Effect.EDIT and change.wrote:
        return None  # The patch says it better.
    texts = (edited[path][-1].after or "" for path in change.wrote[:MAX_READ_FILES] if edited.get(path))
    return Candidate(
        order=change.order,
        step=_step_of(change, edited, pending),
        effect=Effect.SETUP if change.effect is Effect.UNKNOWN and change.wrote else change.effect,
        session=change.session,
        tried=change.order < pending.repeated,
        change=change,
        text="\n".join(text[:MAX_READ_CHARS] for text in texts),
    )


def _step_of(change: Change, edited: dict[str, list[Edit]], pending: Pending) -> Step:
    step, goal, call = change.step, change.goal, change.goal.call
    if not isinstance(step, RunStep):
        return step
    if change.effect is Effect.EDIT:
        # The edit was not seen. The command stands in for it, unless it is a one-off change to source code.
        path = next((goal.resolve(word) for word in (*call.outputs, *call.words[::-1]) if is_path(word)), "")
        if path and not path.startswith(("/", "~", "$", "..")) and filekinds.is_source(path):
            return PatchStep(path=path, summary=clip(one_line(call.text), 200))
    operand = call.words[-1] if call.words else ""
    is_the_port = pending.cause.thing is Thing.PORT and operand == pending.cause.subject
    if has_role(call.tool, Role.ENDS_PROCESSES) and _PROCESS_ID.fullmatch(operand) and not is_the_port:
        return NoteStep(text="end the process that is in the way, with `kill PID`")  # Its number will be another's.
    was_there = {path for path in change.wrote if edited.get(path) and edited[path][0].before is not None}
    made = [path for path in (*paths_made(step), *change.wrote) if path not in was_there]
    return replace(step, leaves=tuple(dict.fromkeys(made))[:MAX_LEAVES])
