"""What recall may ask of the database."""

from dataclasses import dataclass

from agentlearnd.core.gotchas.gotcha import Gotcha
from agentlearnd.core.hints.occasion import Sourced
from agentlearnd.store import gotchas, sourced
from agentlearnd.store.connections import Db


@dataclass(frozen=True, slots=True)
class StoredGotchas:
    db: Db
    project: str
    now: float
    borrows: bool = True  # from the user's other projects

    def get(self, gotcha_id: str) -> Gotcha | None:
        return gotchas.get(self.db, gotcha_id)

    def for_failure(self, fingerprint: str) -> list[Gotcha]:
        return gotchas.for_failure(self.db, self.project, fingerprint)

    def opening_like(self, error: str) -> list[Gotcha]:
        return gotchas.opening_like(self.db, self.project, error)

    def with_key(self, key: str) -> list[Gotcha]:
        return gotchas.with_key(self.db, self.project, key)

    def elsewhere(self, fingerprint: str, *keys: str) -> list[Gotcha]:
        if not self.borrows:
            return []
        found = gotchas.elsewhere(self.db, self.project, fingerprint, self.now)
        for key in filter(None, keys):
            found += gotchas.with_key_elsewhere(self.db, self.project, key, self.now)
        return sorted({gotcha.id: gotcha for gotcha in found}.values(), key=lambda gotcha: -gotcha.rank)

    def setting(self, variable: str) -> list[Sourced]:
        return sourced.setting(self.db, self.project, variable)
