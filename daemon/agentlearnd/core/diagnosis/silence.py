"""Failures that show no error. The call and its exit status stand in for one."""

from dataclasses import replace

from agentlearnd.core.diagnosis.cause import Cause
from agentlearnd.core.diagnosis.identity import fingerprint
from agentlearnd.core.diagnosis.wording import is_progress
from agentlearnd.core.text.scanning import regex

NO_ERROR_SHOWN = "no error is in view"
UNSEEN_OUTPUT = "; its output was not seen"
_SILENT = rf"`.*` exited with (-?\d+|None)(?: and printed nothing| and (?:printed|showed) no error|{UNSEEN_OUTPUT})"


def naming_the_call(cause: Cause | None, call: str, tool: str, exit_code: int | None, output_seen: bool) -> Cause:
    """Returns the cause of a failed call. `call` is its text on one short line."""
    if cause is None:
        ending = " and showed no error" if output_seen else UNSEEN_OUTPUT  # It may have printed one to a file.
        return _silent(f"`{call}` exited with {exit_code}{ending}", tool)
    if cause.error == NO_ERROR_SHOWN and cause.anonymous:
        return replace(cause, error=f"`{call}` failed, and {NO_ERROR_SHOWN}")
    if cause.error == NO_ERROR_SHOWN or (cause.evidence == cause.error and is_progress(cause.error)):
        return _silent(f"`{call}` exited with {exit_code} and printed no error", tool)
    return cause


def silent_fingerprint(error: str, tool: str) -> str:
    """Returns "" for an error that the output did show."""
    found = regex(_SILENT).fullmatch(error)
    return fingerprint(f"'{tool}' silently exits as status{found[1]}") if found else ""


def stands_in(error: str) -> bool:
    """Whether these are our own words for a failure that showed no error. No output holds them."""
    return error.endswith(NO_ERROR_SHOWN) or regex(_SILENT).fullmatch(error) is not None


def _silent(error: str, tool: str) -> Cause:
    return Cause(error=error, fingerprint=silent_fingerprint(error, tool), evidence="", vague=True)
