"""Nets a file's edits into one redacted patch."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from agentlearnd.core import filekinds
from agentlearnd.core.fixes.patch_summary import dotenv_names_only, summarise, summarise_dotenv, summarise_secret_change
from agentlearnd.core.fixes.patches import make_hunks
from agentlearnd.core.fixes.steps import PatchStep
from agentlearnd.core.learning.journal import Edit
from agentlearnd.core.learning.words import telling_words
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import one_line


def cancel_out(edits: Sequence[Edit]) -> bool:
    """Whether the file ended as it began, whoever wrote it."""
    first, last = edits[0], edits[-1]
    unseen = (first.opaque or last.opaque) and not (first.before is None and last.after is None)
    return first.whole and last.whole and not unseen and first.before == last.after


def net_patch(edits: Sequence[Edit], redactor: Redactor, error: str = "") -> PatchStep | None:
    """What people did to one file, in order. None when nothing of it is left. `error` decides what is named first."""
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
    relevance = partial(_words_in_common, _words(error))
    if filekinds.is_dotenv(path):
        return replace(step, summary=summarise_dotenv(before, after, relevance))
    # Whole texts are redacted, since a hunk alone may hold the body of a key without its header.
    texts = [(redactor.text(edit.before or ""), redactor.text(edit.after or "")) for edit in passages]
    hunks = [
        hunk if edit.whole else replace(hunk, line=0)
        for edit, (old, new) in zip(passages, texts, strict=True)
        for hunk in make_hunks(old, new)
    ]
    raw = (passages[0].before or "", passages[0].after or "")
    summary = summarise(path, texts, relevance) or summarise_secret_change(raw, texts[0])
    return replace(step, hunks=tuple(hunks), summary=one_line(summary))


def _words(text: str) -> frozenset[str]:
    """Whole names count too, since `get_config` is made of common words."""
    return telling_words(text) | frozenset(re.findall(r"\b(?:[^\W_]++_|[a-z]++[A-Z])\w+", text[:2000]))


def _words_in_common(words: frozenset[str], text: str) -> int:
    return len(words & _words(text))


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
