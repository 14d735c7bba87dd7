"""How sure a hint sounds. That follows its evidence."""

from agentlearnd.core.gotchas.gotcha import Gotcha, Kind

# From this many successes on, with few failures, a fix is stated as a fact.
SURE_FROM = 3

_GUESSES: dict[Kind, str] = {
    "fix": "a guess, as its output was not seen last time",
    "pattern": "a guess, from how errors like this were fixed",
    "pointer": "a guess, from what was done here before",
    "borrowed": "a guess, from another project of yours",
    "replacement": "a guess, from what worked in place of a line like this",
    "convention": "a guess, from how this rule was met here before",
}


def opening_of(gotcha: Gotcha, *, universal: bool = False, is_alternative: bool = False) -> str:
    """The words before a hint's fix."""
    if gotcha.basis == "guess":
        return _GUESSES[gotcha.kind]
    if is_alternative:
        return "another time this was fixed by"
    if universal:
        return "in your other projects this was fixed by"
    if gotcha.origin == "team":
        return "your team fixed this by"
    if not gotcha.occurrences:
        return "the fix noted for this is"
    if gotcha.occurrences >= SURE_FROM * (1 + gotcha.failed):
        return "this is fixed by"
    return "last time this was fixed by"
