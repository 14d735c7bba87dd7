"""Turns the output of a command that does not end into failures and passes.

A watcher works in *rounds*, and an error before it is up belongs to the round: a later round without one is its pass.
An error of a server that is up belongs to a *request*. A restart says nothing about that; the same request does.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from agentlearnd.core.diagnosis import diagnose, shows_error, verdict_of
from agentlearnd.core.diagnosis.cause import Cause, Fault
from agentlearnd.core.diagnosis.harmless import Harmless
from agentlearnd.core.events import Verdict
from agentlearnd.core.learning.round_signs import Signs, last_restart, signs_in
from agentlearnd.core.redaction import Redactor
from agentlearnd.core.text.scanning import regex
from agentlearnd.core.text.terminal import plain_text

# How long a round must stay clean: after it says that it went well, that it is up, or neither.
SETTLED_S, UP_S, SILENT_S = 0.7, 1.5, 3.0
# A server that crashes within this time of its start has failed to start.
START_UP_S = 5.0
# Past this many failed requests within this time, only familiar errors are taken up.
MAX_REQUESTS, STORM_S = 8, 300
_CLEARS_THE_SCREEN = r"\x1bc|\x1b\[2J"


@dataclass(frozen=True, slots=True, kw_only=True)
class Piece:
    """Output within one round. `text` is plain, and not redacted."""

    text: str
    begins_round: bool
    signs: Signs
    verdict: Verdict
    cause: Cause | None  # if it shows an error


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    text: str
    cause: Cause
    began_at: float
    at: float
    request: str = ""  # names the request; empty for a round


@dataclass(frozen=True, slots=True, kw_only=True)
class Pass:
    began_at: float
    at: float
    request: str = ""
    due_at: float  # An error before then takes it back.
    is_stated: bool = True  # The output said so, and was not merely free of errors.


@dataclass(slots=True)
class _Round:
    began_at: float
    failure: Failure | None = None
    is_in_doubt: bool = False  # Some of its output was not seen.
    is_up: bool = False
    begins_work: bool = False
    has_ended: bool = False
    test_files: frozenset[str] = frozenset()


def pieces_of(raw: str, root: str, redactor: Redactor, harmless: Harmless) -> list[Piece]:
    """The end of one round and the start of the last, or a single piece."""

    def piece(text: str, begins_round: bool) -> Piece:
        verdict = verdict_of(text, harmless=harmless)
        has_error = verdict is Verdict.FAILED or (verdict is Verdict.UNKNOWN and shows_error(text, harmless))
        cause = diagnose(text, root=root, redactor=redactor, harmless=harmless) if has_error else None
        return Piece(text=text, begins_round=begins_round, signs=signs_in(text), verdict=verdict, cause=cause)

    *cleared, visible = map(plain_text, regex(_CLEARS_THE_SCREEN).split(raw))
    earlier, begins_round = "\n".join(cleared), bool(cleared)
    if (start := last_restart(visible)) is not None:
        earlier, visible, begins_round = earlier + visible[:start], visible[start:], True
    last = piece(visible, begins_round)
    return [piece(earlier, False), last] if earlier.strip() else [last]


def _shows_a_round(piece: Piece) -> bool:
    """After a watcher has said that it waits, these show a round that it did not announce."""
    signs = piece.signs
    return signs.is_up or signs.ends_well or signs.begins_work or piece.verdict is not Verdict.UNKNOWN


class Rounds:
    """Follows one running command."""

    def __init__(self, started_at: float, *, stays_up: bool, failed_before: bool) -> None:
        """`failed_before`: an earlier run of the same command has left an error pending."""
        self.stays_up = stays_up  # Until its line or its output shows this, it may be an ordinary command.
        self.passes: dict[str, Pass] = {}  # by request; each counts if it is still here when it is due
        self.latest_error: Failure | None = None  # also one that is not taken for a failure
        self._failed_before = failed_before
        self._has_rounds = False
        self._round = _Round(started_at)
        self._failed_round: _Round | None = None
        self._requests: dict[str, Failure] = {}

    @property
    def has_failed(self) -> bool:
        """Whether its last round did, or the one after it has yet to prove clean."""
        return self._failed_round is not None

    @property
    def awaits_pass(self) -> bool:
        return self.has_failed or self._failed_before or bool(self._requests)

    @property
    def error_in_service(self) -> Failure | None:
        """The latest error, unless it came from a watcher's round, which no client brings about."""
        error = self.latest_error
        return error if error and (error.request or not self._has_rounds) else None

    def read(self, piece: Piece, began_at: float, at: float, is_familiar: Callable[[Cause], bool]) -> Failure | None:
        """`is_familiar` says whether a cause has made a command fail before."""
        signs = piece.signs
        self._has_rounds |= signs.waits or last_restart(piece.text) is not None
        self.stays_up |= signs.is_up or self._has_rounds
        if piece.begins_round or (self._round.has_ended and _shows_a_round(piece)):
            self._round = _Round(began_at)
            self.passes.pop("", None)
        now = self._round
        now.is_up |= signs.is_up
        now.begins_work |= signs.begins_work
        now.has_ended |= signs.waits and (piece.cause is not None or now.failure is not None)
        now.test_files |= signs.test_files
        failure = self._failure(piece, piece.cause, at, is_familiar) if piece.cause else None
        self._note_served(signs, at, has_error=piece.cause is not None)
        if self.stays_up and not now.failure and not now.is_in_doubt:
            self._note_clean_round(piece, at)
        return failure

    def missed_output(self) -> None:
        self._round.is_in_doubt = True
        self.passes.clear()

    def settle(self, passed: Pass) -> None:
        del self.passes[passed.request]
        if passed.request:
            self._requests.pop(passed.request, None)
        else:
            self._failed_round, self._failed_before = None, False

    def _failure(self, piece: Piece, cause: Cause, at: float, is_familiar: Callable[[Cause], bool]) -> Failure | None:
        now, signs = self._round, piece.signs
        error = Failure(text=piece.text, cause=cause, began_at=now.began_at, at=at)
        refused = [request for request, went_well in signs.requests.items() if not went_well]
        if self._is_of_a_request(piece, cause, at):
            error = replace(error, began_at=at, request=refused[-1] if refused else cause.fingerprint)
        if not cause.vague:
            self.latest_error = error
        is_plain = piece.verdict is Verdict.FAILED or bool(refused) or signs.waits
        is_telling = bool(error.request) and cause.fault not in (Fault.OTHER, Fault.TRANSIENT)
        if not self.stays_up or not (is_plain or is_telling or is_familiar(cause)):
            return None
        if error.request:
            is_one_of_many = self._is_in_a_storm(at) and error.request not in self._requests and not is_familiar(cause)
            return None if cause.vague or is_one_of_many else self._failed_request(error)
        self.passes.pop("", None)
        if now.failure and (cause.vague or not now.failure.cause.vague):
            return None
        now.failure, self._failed_round = error, now
        return error

    def _is_of_a_request(self, piece: Piece, cause: Cause, at: float) -> bool:
        now = self._round
        failed = self._failed_round and self._failed_round.failure
        if not now.is_up or cause.fault is Fault.ASSERTION:
            return False
        if failed and failed.cause.fingerprint == cause.fingerprint:  # It came up, and repeats why it could not load.
            return False
        return not (piece.signs.waits and at - now.began_at < START_UP_S)

    def _is_in_a_storm(self, at: float) -> bool:
        return sum(at - failure.at < STORM_S for failure in self._requests.values()) >= MAX_REQUESTS

    def _failed_request(self, failure: Failure) -> Failure:
        self.passes.pop(failure.request, None)
        self._requests = dict([*self._requests.items(), (failure.request, failure)][-MAX_REQUESTS:])
        return failure

    def _note_served(self, signs: Signs, at: float, has_error: bool) -> None:
        for request, failure in self._requests.items():
            if request in signs.requests:
                went_well, wait = signs.requests[request], 0.0
            else:
                # A server that logs no requests can only tell that the browser loads its code again.
                is_reloaded = signs.reloads_page or any(name in failure.text for name in signs.replaced_modules)
                went_well, wait = is_reloaded and not has_error and request == failure.cause.fingerprint, SILENT_S
            if went_well:
                self.passes[request] = Pass(began_at=at, at=at, request=request, due_at=at + wait, is_stated=not wait)

    def _note_clean_round(self, piece: Piece, at: float) -> None:
        now, known = self._round, self.passes.get("")
        ends_well = piece.signs.ends_well or piece.verdict is Verdict.PASSED
        wait = self._time_to_prove_clean(ends_well)
        if wait is None and known and not known.is_stated:
            del self.passes[""]
        elif wait is not None and (known is None or at + wait < known.due_at):
            self.passes[""] = Pass(began_at=now.began_at, at=at, due_at=at + wait, is_stated=ends_well or now.is_up)

    def _time_to_prove_clean(self, ends_well: bool) -> float | None:
        """None while waiting would prove nothing."""
        now, failed = self._round, self._failed_round
        if failed is None or failed.failure is None:
            return SETTLED_S if self._failed_before and ends_well else None
        if now.test_files and failed.test_files and now.test_files.isdisjoint(failed.test_files):
            return None  # It ran other tests.
        if ends_well:
            return SETTLED_S
        time_to_fail = failed.failure.at - failed.began_at
        if now.is_up:
            return UP_S + time_to_fail
        return None if now.begins_work else SILENT_S + 2 * time_to_fail
