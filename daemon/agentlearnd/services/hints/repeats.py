"""What each session was told, so that it does not hear a hint again while it can still see it.

A hint is *offered* in a reply, and is *said* only once its client has shown it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from agentlearnd.core.fixes.steps import Step
from agentlearnd.services.app import App
from agentlearnd.services.recent import Recent

# A hint is in sight for this many more commands of its session, or for this long.
IN_SIGHT_COMMANDS = 3
IN_SIGHT_S = 1800
MAX_SESSIONS = 500
MAX_FAILURES = 32
MAX_OFFERS = 8

Failure = tuple[str, str]  # the checkout's root, and the cause's fingerprint
Fix = tuple[Step, ...]


@dataclass(frozen=True, slots=True)
class Unconfirmed:
    failure: Failure
    fix: Fix
    at: float
    on_shown: Callable[[], object]


@dataclass(frozen=True, slots=True)
class _Said:
    fix: Fix
    at: float
    command_number: int


@dataclass(slots=True)
class _Session:
    commands: int = 0
    offers: Recent[int, Unconfirmed] = field(default_factory=lambda: Recent(MAX_OFFERS))
    said: Recent[Failure, list[_Said]] = field(default_factory=lambda: Recent(MAX_FAILURES))

    def withdraw(self, failure: Failure, until: float) -> None:
        for hint_id, offer in list(self.offers.items()):
            if offer.failure == failure and offer.at <= until:
                del self.offers[hint_id]


class Repeats:
    def __init__(self, app: App) -> None:
        self._sessions: Recent[str, _Session] = Recent(MAX_SESSIONS)

    def count_command(self, session: str) -> None:
        if known := self._sessions.get(session):
            known.commands += 1

    def scrolled_away(self, session: str) -> None:
        """So much has been printed that no hint is in sight."""
        if known := self._sessions.get(session):
            known.commands += IN_SIGHT_COMMANDS

    def offer(self, session: str, hint_id: int, offer: Unconfirmed) -> None:
        self._sessions.fetch(session, _Session).offers[hint_id] = offer

    def is_offered(self, session: str, hint_id: int) -> bool:
        known = self._sessions.get(session)
        return known is not None and hint_id in known.offers

    def shown(self, session: str, hint_id: int) -> None:
        """Does nothing for a hint that is unknown, or was confirmed before."""
        known = self._sessions.get(session)
        if known is None or (offer := known.offers.pop(hint_id, None)) is None:
            return
        others = [said for said in known.said.get(offer.failure, []) if said.fix != offer.fix]
        known.said[offer.failure] = [*others, _Said(offer.fix, offer.at, known.commands)]
        known.withdraw(offer.failure, offer.at)
        offer.on_shown()

    def said(self, session: str, failure: Failure) -> list[Fix]:
        """Every fix that the session was shown since this failure was last closed, oldest first."""
        known = self._sessions.get(session)
        return [said.fix for said in known.said.get(failure, [])] if known else []

    def in_sight(self, session: str, failure: Failure, now: float) -> list[Fix]:
        """Those of them that are among the session's last few commands."""
        known = self._sessions.get(session)
        if known is None:
            return []
        return [
            said.fix
            for said in known.said.get(failure, [])
            if known.commands - said.command_number <= IN_SIGHT_COMMANDS and abs(now - said.at) <= IN_SIGHT_S
        ]

    def closed(self, failure: Failure, at: float) -> None:
        """The failure's return will be news. A hint given after `at` was already for that return."""
        for known in self._sessions.values():
            known.withdraw(failure, at)
            if later := [said for said in known.said.pop(failure, []) if said.at > at]:
                known.said[failure] = later
