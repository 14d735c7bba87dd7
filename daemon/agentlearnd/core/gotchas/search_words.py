"""The plain words by which people look for a failure, whatever its tool calls it."""

from agentlearnd.core.diagnosis.cause import Fault, Thing

_FAULTS = {
    Fault.MISSING: "is missing, not found, not installed",
    Fault.UNREACHABLE: "is unreachable, down, cannot connect, connection refused",
    Fault.IN_USE: "is already in use, busy, taken",
    Fault.DENIED: "permission denied, not allowed, access",
    Fault.USAGE: "wrong usage, unknown",
    Fault.VERSION: "wrong version, too old, outdated, stale",
    Fault.ASSERTION: "assertion",
    Fault.STYLE: "lint, style",
    Fault.TRANSIENT: "timeout, timed out",
}
_THINGS = {
    Thing.PROGRAM: "program, command",
    Thing.PACKAGE: "package, module, library",
    Thing.FILE: "file, folder, directory",
    Thing.VARIABLE: "environment variable",
    Thing.OPTION: "option, flag",
    Thing.OTHER: "",
}


def search_words(fault: Fault, thing: Thing) -> str:
    return f"{_THINGS.get(thing, thing.value)} {_FAULTS.get(fault, '')}"
