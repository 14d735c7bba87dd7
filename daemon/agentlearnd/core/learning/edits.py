"""Nets a file's edits into one redacted patch."""

from collections.abc import Sequence
from dataclasses import replace

from agentlearnd.core import filekinds
from agentlearnd.core.fixes.patch_summary import dotenv_names_only, summarise, summarise_dotenv
from agentlearnd.core.fixes.patches import make_hunks
from agentlearnd.core.fixes.steps import PatchStep
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line


def cancel_out(edits: Sequence[Edit]) -> bool:
    """Whether the file ended as it began, whoever wrote it."""
    first, last = edits[0], edits[-1]
    unseen = (first.opaque or last.opaque) and not (first.before is None and last.after is None)
    return first.whole and last.whole and not unseen and first.before == last.after


def net_patch(edits: Sequence[Edit], redactor: Redactor) -> PatchStep | None:
    """What people did to one file, in order. None when nothing of it is left."""
    if cancel_out(edits):
        return None
    last_checkout = max((edit.order for edit in edits if edit.writer == "checkout"), default=0)
    # `git stash pop` brings back what `git stash` took; any other checkout discards the edits before it.
    restored = [edit for edit in edits if edit.writer == "person" and edit.after == edits[-1].after]
    by_hand = [edit for edit in edits if edit.writer == "person" and (edit.order > last_checkout or restored)]
    passages = _passages(by_hand)
    if not passages:
        return None
    path, first, last = edits[0].path, by_hand[0], by_hand[-1]
    if last.after is None:
        return PatchStep(path=path, change="delete")
    step = PatchStep(path=path, change="create" if first.before is None else "edit")
    before, after = "\n".join(edit.before or "" for edit in passages), "\n".join(edit.after or "" for edit in passages)
    if any(edit.opaque for edit in by_hand) or filekinds.holds_keys(path):
        return step
    if filekinds.is_dotenv(path):
        return replace(step, summary=summarise_dotenv(before, after))
    hunks = []
    for edit in passages:
        # Whole texts are redacted, since a hunk alone may hold the body of a key without its header.
        before, after = redactor.text(edit.before or ""), redactor.text(edit.after or "")
        hunks += [hunk if edit.whole else replace(hunk, line=0) for hunk in make_hunks(before, after)]
    summary = summarise(path, before, after, hunks) if len(passages) == 1 else summarise("", "", "", hunks)
    return replace(step, hunks=tuple(hunks), summary=one_line(summary))


def storable(path: str, text: str | None, redactor: Redactor) -> str | None:
    """A file's text as it may be written to disk."""
    if not text or filekinds.holds_keys(path):
        return text and ""
    return dotenv_names_only(text) if filekinds.is_dotenv(path) else redactor.text(text)


def _passages(edits: Sequence[Edit]) -> list[Edit]:
    """Joins each edit to the earlier one whose result it changed."""
    passages: list[Edit] = []
    for edit in edits:
        for index, earlier in enumerate(passages):
            if edit.whole and earlier.whole and earlier.after == edit.before:
                passages[index] = replace(earlier, after=edit.after)
                break
            if not edit.whole and edit.before and earlier.after and edit.before in earlier.after:
                passages[index] = replace(earlier, after=earlier.after.replace(edit.before, edit.after or "", 1))
                break
        else:
            passages.append(edit)
    return [edit for edit in passages if edit.opaque or edit.before != edit.after]
