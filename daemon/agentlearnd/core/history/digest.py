"""The statistics of one session, gathered item by item without keeping any output."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.history.call_kinds import Kinds
from agentlearnd.core.history.loops import MIN_REPEATS, LoopFinder
from agentlearnd.core.history.transcript import Edit, Item, LateExit, Note, Run, Session, ToolCall, Turn
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.terminal import bounded, plain_text

Digest = dict[str, Any]

LARGEST_OUTPUTS = 5
MAX_LABEL_CHARS = 160
KEPT_POINTS, KEPT_ROWS = 200, 30  # of a series and of a list, in a stored digest
_MAX_REMEMBERED = 4096
_WENT_WRONG = ("failed", "timeout", "refused", "no_such_tool")
PATH_ARGUMENTS = ("file_path", "filePath", "path", "dir_path")
_TELLING_ARGUMENTS = ("pattern", *PATH_ARGUMENTS, "url", "query")
_BRIEF = re.compile(r"[^\n\\(]{1,60}")
_PATCHED_FILE = re.compile(r"\*\*\* \w+ File: ([^\n\\]+)")


def origin_of(call: ToolCall | Run) -> str:
    """The same in every copy of a session, and in no other."""
    return f"{call.id[:100]}@{call.at}"


class Wording:
    """Makes captured text fit to show. Agents repeat themselves, so short texts are remembered."""

    def __init__(self, redactor: Redactor) -> None:
        self.redactor = redactor
        self._remembered: dict[str, str] = {}

    def clean(self, raw: str) -> str:
        text = self._remembered.get(raw)
        if text is None:
            text = self.redactor.text(plain_text(raw))
            if len(self._remembered) == _MAX_REMEMBERED:
                self._remembered.clear()
            if len(raw) < 1000:
                self._remembered[raw] = text
        return text

    def line(self, raw: str) -> str:
        return clip(" ".join(self.clean(bounded(raw)).split()), MAX_LABEL_CHARS)

    def call(self, tool: str, arguments: object, command: str) -> str:
        """A command as it is, and any other call as its tool and what it was aimed at."""
        return self.line(command or f"{tool} {aim_of(arguments)}")


def aim_of(arguments: object) -> str:
    """Never a file's content or typed keys, in which a secret may have no shape to know it by."""
    if isinstance(arguments, str):
        patched = _PATCHED_FILE.search(arguments)
        return patched[1] if patched else arguments if _BRIEF.fullmatch(arguments) else ""
    if not isinstance(arguments, dict):
        return ""
    for name in _TELLING_ARGUMENTS:
        if isinstance(aim := arguments.get(name), str):
            return aim
    if patched := _PATCHED_FILE.search(str(arguments.get("command") or arguments.get("patchText") or "")):
        return patched[1]
    scalars = {name: str(value) for name, value in arguments.items() if isinstance(value, str | int)}
    return " ".join(f"{name}={value}" for name, value in scalars.items() if name != "chars" and _BRIEF.fullmatch(value))


class SessionDigest:
    def __init__(self, session: Session, kinds: Kinds, wording: Wording) -> None:
        self.session, self._kinds, self._wording = session, kinds, wording
        self._started_at = self._ended_at = 0.0
        self._turns: list[Turn] = []
        self._call_turns: list[int] = []  # the turn of each call
        self._failed = self._compactions = 0
        self._by_kind: dict[str, list[int]] = {}  # calls and characters of output
        self._largest: list[tuple[int, int, int, str, str, object, str]] = []
        self._shell_calls: list[dict[str, Any]] = []
        self._in_background: dict[str, dict[str, Any]] = {}
        self._edited: dict[str, None] = {}
        self._finder = LoopFinder()
        self._repeated: dict[int, dict[str, Any]] = {}

    @property
    def is_empty(self) -> bool:
        return not (self._turns or self._call_turns or self._shell_calls)

    def feed(self, item: Item) -> None:
        if item.at > self._ended_at:
            self._started_at, self._ended_at = self._started_at or item.at, item.at
        if type(item) is Turn:
            self._turns.append(item)
        elif type(item) is ToolCall:
            self._called(item)
        elif type(item) is Run:
            self._shell_calls.append({"command": self._wording.clean(item.command), "exit_code": item.exit_code})
            if item.exit_code is None:
                self._in_background[item.id] = self._shell_calls[-1]
        elif type(item) is Edit:
            self._edited[item.path] = None
            self._finder.detector.changed()
        elif type(item) is LateExit:
            self._in_background.pop(item.id, {})["exit_code"] = item.exit_code
        elif type(item) is Note and item.kind != "context":
            self._compactions += item.kind == "compaction"
            self._finder.detector.changed()

    def _called(self, call: ToolCall) -> None:
        kind, turn = self._kinds.of(call.tool, call.command), len(self._turns)
        size, failed = len(call.output or ""), call.outcome in _WENT_WRONG
        self._call_turns.append(turn)
        self._failed += failed
        totals = self._by_kind.setdefault(kind, [0, 0])
        totals[0] += 1
        totals[1] += size
        if size > (self._largest[0][0] if len(self._largest) == LARGEST_OUTPUTS else 0):
            keep = heapq.heapreplace if len(self._largest) == LARGEST_OUTPUTS else heapq.heappush
            keep(self._largest, (size, -len(self._call_turns), turn, kind, call.tool, call.arguments, call.command))
        if self._finder.feed(call.key, kind, call.output, failed=failed, turn=turn) == MIN_REPEATS:
            label, tool = self._wording.call(call.tool, call.arguments, call.command), self._wording.line(call.tool)
            self._repeated[call.key] = {
                "call": label,
                "tool": tool,
                "kind": kind,
                "failed": failed,
                "origin": origin_of(call),
            }

    def result(self) -> Digest:
        """All of its text is plain and redacted. Turns count from 1."""
        turns, wording, session = self._turns, self._wording, self.session
        tokens = [turn.input_uncached + turn.cache_read + turn.cache_write + turn.output for turn in turns]
        context = [total - turn.output if turn.shows_context else 0 for total, turn in zip(tokens, turns, strict=True)]
        known = [size for size in context if size] or [0]
        return {
            "id": session.id,
            "harness": session.harness,
            "parent": session.parent,
            "cwd": wording.clean(session.cwd),
            "started_at": self._started_at,
            "ended_at": self._ended_at,
            "model_responses": len(turns),
            "tool_calls": len(self._call_turns),
            "failed_calls": self._failed,
            "calls_by_kind": {kind: totals[0] for kind, totals in self._by_kind.items()},
            "output_chars": sum([totals[1] for totals in self._by_kind.values()]),
            "output_chars_by_kind": {kind: totals[1] for kind, totals in self._by_kind.items()},
            "largest_outputs": [
                {"call": wording.call(tool, arguments, command), "kind": kind, "turn": turn, "chars": size}
                for size, _, turn, kind, tool, arguments, command in sorted(self._largest, reverse=True)
            ],
            "shell_calls": self._shell_calls,
            "edited_files": [wording.clean(path) for path in self._edited],
            "tokens": {
                "input_uncached": sum([turn.input_uncached for turn in turns]),
                "cache_read": sum([turn.cache_read for turn in turns]),
                "cache_write": sum([turn.cache_write for turn in turns]),
                "output": sum([turn.output for turn in turns]),
            },
            "total_tokens": sum(tokens),
            "context": {"first": known[0], "last": known[-1], "peak": max(known), "growth": known[-1] - known[0]},
            "compactions": self._compactions,
            "turns_per_point": 1,
            "tokens_per_turn": tokens,
            "context_per_turn": context,
            "loops": self._repeats(tokens, routine=False) if self._repeated else [],
            "repeats": self._repeats(tokens, routine=True) if self._repeated else [],
        }

    def _repeats(self, tokens: list[int], *, routine: bool) -> list[dict[str, Any]]:
        """The stuck first, then the costliest. The calls of one turn share its tokens."""
        sharers = Counter(self._call_turns)
        loops = [
            {
                **self._repeated[key],
                "repetitions": len(loop.turns),
                "first_turn": loop.turns[0],
                "last_turn": loop.turns[-1],
                "tokens": sum([tokens[turn - 1] // sharers[turn] for turn in loop.turns if turn]),
                "stuck": loop.stuck_repetitions > 0,
                "stuck_repetitions": loop.stuck_repetitions,
                "alternates_with": None if loop.partner is None else self._repeated[loop.partner]["call"],
            }
            for key, loop in self._finder.repeated().items()
            if loop.is_routine == routine
        ]
        return sorted(loops, key=lambda loop: (not loop["stuck"], -loop["tokens"]))


def digests(items: Iterable[Item], kinds: Kinds, wording: Wording) -> list[tuple[Session, Digest]]:
    """One for each session that did anything of its own."""
    gathered: dict[str, SessionDigest] = {}
    session, feed = None, None
    for item in items:
        if item.session is not session or feed is None:
            session = item.session
            if session.id not in gathered:
                gathered[session.id] = SessionDigest(session, kinds, wording)
            feed = gathered[session.id].feed
        feed(item)
    return [(digest.session, digest.result()) for digest in gathered.values() if not digest.is_empty]


def abridged(digest: Digest) -> Digest:
    """Of a bounded size: the latest commands, the worst loops, and series in which a point may span several turns."""
    step = -(-digest["model_responses"] // KEPT_POINTS) or 1
    short = {
        **digest,
        "shell_calls": [
            call
            if len(call["command"]) <= MAX_LABEL_CHARS
            else {**call, "command": clip(call["command"], MAX_LABEL_CHARS)}
            for call in digest["shell_calls"][-KEPT_ROWS:]
        ],
        "edited_files": [clip(path, MAX_LABEL_CHARS) for path in digest["edited_files"][:KEPT_ROWS]],
        "loops": digest["loops"][:KEPT_ROWS],
        "repeats": digest["repeats"][:KEPT_ROWS],
        "turns_per_point": step,
    }
    for name, merge in (("tokens_per_turn", sum), ("context_per_turn", max)) if step > 1 else ():
        short[name] = [merge(digest[name][start : start + step]) for start in range(0, len(digest[name]), step)]
    return short
