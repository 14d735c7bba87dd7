"""The ways in which a session went wrong, decided from its events and never from a word in the text."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from agentlearnd.core.commands import Call, Effect, parse_line
from agentlearnd.core.fixes.rendering import render_fix
from agentlearnd.core.history.corrections import Finding
from agentlearnd.core.history.digest import Digest, Wording, origin_of
from agentlearnd.core.history.loops import MIN_REPEATS
from agentlearnd.core.history.transcript import Edit, Item, Note, Run, ToolCall
from agentlearnd.core.learning.closure import Closure

NOT_FOUND_STATUS = 127
REPLACED_WITHIN = 3  # commands after the one that failed
MAX_CONTEXTS = 50
_NAMES = re.compile(r"`([^`\n]{3,100})`|(?<![\w/.-])([\w./-]{1,100}\w\.[a-z]{2,5})\b")


@dataclass(slots=True)
class _Miss:
    """A failed command, while another program may yet take its place."""

    run: Run
    call: Call
    chances: int = REPLACED_WITHIN


class FindingWatcher:
    """Follows a session and its sub-agents."""

    def __init__(self, wording: Wording, large_output_chars: int, large_context_tokens: int) -> None:
        self._wording, self._large_output, self._large_context = wording, large_output_chars, large_context_tokens
        self._found: dict[tuple[str, str, str], Finding] = {}
        self._miss: _Miss | None = None
        self._missing: dict[str, Finding] = {}  # programs that were not found, and have not run since
        self._contexts: dict[tuple[str, str], tuple[list[str], Finding]] = {}  # unused so far, with what each names

    def feed(self, item: Item) -> None:
        if type(item) is ToolCall:
            self._called(item)
        elif type(item) is Run:
            if item.outcome != "ok" or self._miss or self._missing:
                self._ran(item)
        elif type(item) is Edit:
            self._miss = None  # Whatever passes next may owe it to the edit.
        elif type(item) is Note and item.kind == "context":
            self._supplied(item)

    def closed(self, closure: Closure) -> None:
        if closure.failures >= MIN_REPEATS:
            origin = closure.call_ids[0] if closure.call_ids else closure.session
            fix = render_fix(closure.steps) if closure.reason == "fixed" else ""
            found = Finding(type="stuck_on_error", subject=closure.cause.error, session=closure.session, origin=origin)
            self._add(replace(found, times=closure.failures, detail=self._wording.line(closure.command), fix=fix))

    def findings(self, digests: list[Digest], roots: Collection[str] = ()) -> list[Finding]:
        """Call it once, at the end. Paths are given from the checkouts' `roots`, so that all worktrees agree."""
        for digest in digests:
            session = digest["id"]
            for loop in digest["loops"]:
                partner = loop["alternates_with"] or ""
                if loop["stuck"] and (not partner or ("loop", partner, session) not in self._found):
                    times, tokens = loop["stuck_repetitions"], loop["tokens"] * loop["stuck_repetitions"]
                    found = Finding(
                        type="loop", subject=loop["call"], session=session, origin=loop["origin"], times=times
                    )
                    self._add(replace(found, amount=tokens // loop["repetitions"], detail=partner))
            if (peak := digest["context"]["peak"]) >= self._large_context:
                self._add(Finding(type="excessive_tokens", subject="", session=session, origin=session, amount=peak))
        as_typed, self._found = self._found, {}
        for found in as_typed.values():
            self._add(replace(found, subject=_from_root(found.subject, roots), detail=_from_root(found.detail, roots)))
        return [*self._found.values(), *self._missing.values(), *(found for _, found in self._contexts.values())]

    def _add(self, finding: Finding) -> None:
        key = (finding.type, finding.subject, finding.session)
        self._found[key] = _merged(self._found.get(key), finding)

    def _called(self, call: ToolCall) -> None:
        session = call.session.id
        if call.outcome == "no_such_tool":
            self._add(
                Finding(
                    type="wrong_tool", subject=self._wording.line(call.tool), session=session, origin=origin_of(call)
                )
            )
        elif call.output and len(call.output) >= self._large_output:
            label = self._wording.call(call.tool, call.arguments, call.command)
            self._add(
                Finding(
                    type="excessive_tokens",
                    subject=label,
                    session=session,
                    origin=origin_of(call),
                    amount=len(call.output),
                )
            )
        if self._contexts:
            aim = call.command or str(call.arguments)
            for key, (names, found) in list(self._contexts.items()):
                if any(name in aim for name in names):
                    del self._contexts[key]
                    self._add(replace(found, type="context_used"))

    def _ran(self, run: Run) -> None:
        session = run.session.id
        if run.outcome == "timeout":
            label, seconds = self._wording.line(run.command), round(min(max(run.at - run.started_at, 0), 1e9))
            self._add(Finding(type="timeout", subject=label, session=session, origin=origin_of(run), amount=seconds))
        if run.outcome not in ("ok", "failed"):
            return
        call, miss = parse_line(run.command).main, self._miss
        program = _program(call)
        if run.outcome == "failed":
            self._miss = _Miss(run, call)
        if run.exit_code == NOT_FOUND_STATUS and f"{program}: " in run.output[-1000:]:
            found = Finding(
                type="wrong_tool", subject=self._wording.line(program), session=session, origin=origin_of(run)
            )
            self._missing[program] = _merged(self._missing.get(program), found)
        else:
            self._missing.pop(program, None)
        if run.outcome == "failed" or miss is None:
            return
        miss.chances -= 1
        if _takes_the_place_of(call, miss):
            self._missing.pop(_program(miss.call), None)
            wrong, right = self._wording.line(miss.call.text), self._wording.line(call.text)
            self._add(
                Finding(type="wrong_tool", subject=wrong, session=session, origin=origin_of(miss.run), detail=right)
            )
            self._miss = None
        elif not miss.chances or call.effect not in (Effect.LOOK, Effect.QUERY):
            self._miss = None

    def _supplied(self, note: Note) -> None:
        # Our own hints are judged by their sequels. Text that names nothing leaves no trace when it is followed.
        names = [found[1] or found[2] for found in _NAMES.finditer(note.text, 0, 10_000)]
        if names and "agentlearnd" not in note.text and len(self._contexts) < MAX_CONTEXTS:
            key = (note.session.id, self._wording.line(note.text))
            found = Finding(type="context_unused", subject=key[1], session=key[0], origin=key[0], amount=len(note.text))
            self._contexts[key] = (names, _merged(self._contexts[key][1] if key in self._contexts else None, found))


def _from_root(text: str, roots: Collection[str]) -> str:
    for root in sorted(set(roots) - {"/"}, key=len, reverse=True):
        text = re.sub(rf"(?<![\w./-]){re.escape(root)}/(?=[\w.])", "", text.removeprefix(f"cd {root} && "))
    return text


def _merged(earlier: Finding | None, later: Finding) -> Finding:
    if earlier is None:
        return later
    return replace(
        later, origin=earlier.origin, times=earlier.times + later.times, amount=max(earlier.amount, later.amount)
    )


def _program(call: Call) -> str:
    return next((word for word in call.text.split() if "=" not in word), "")


def _takes_the_place_of(call: Call, miss: _Miss) -> bool:
    """The same job, given to another program."""
    failed, was_missing = miss.call, miss.run.exit_code == NOT_FOUND_STATUS
    if _program(call) == _program(failed) or call.effect is not failed.effect:
        return False
    if was_missing and (call.tool, call.script, call.words) == (failed.tool, failed.script, failed.words):
        return True
    arguments = call.text.split()[1:]
    is_work = call.effect not in (Effect.LOOK, Effect.FILES, Effect.SHELL, Effect.CLEAN)
    return bool(arguments) and arguments == failed.text.split()[1:] and (was_missing or is_work)
