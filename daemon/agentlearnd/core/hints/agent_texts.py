"""What an agent is told. Captured text is always quoted; only the user's own words are not."""

from collections.abc import Mapping, Sequence
from typing import Any

from agentlearnd.core.sharing.lasting import lesson_line
from agentlearnd.core.steering.receipts import Command
from agentlearnd.core.text.quoting import DATA_NOTICE, fenced, quoted

View = Mapping[str, Any]  # a gotcha as the socket gives it

MAX_BRIEFING_GOTCHAS = 7
MAX_BRIEFING_CHARS = 2500
MAX_CORRECTIONS = 3
MAX_CORRECTION_CHARS = 450
MAX_DIFF_CHARS = 600
MAX_TRIED = 4


def hint(gotcha: View, root: str | None) -> str:
    """`root` is the project's, for an agent that is working elsewhere."""
    lines = [f"agentlearnd: {gotcha['opening']}{_record(gotcha)}: {quoted(gotcha['fix'])}"]
    lines += [f"Also: {quoted(fix)}" for fix in gotcha.get("further", ())]
    if 0 < len(gotcha["diff"]) <= MAX_DIFF_CHARS:
        lines.append(fenced(gotcha["diff"]))
    if root:
        lines.append(f"It is spelled as from the project's root, {quoted(root)}.")
    if gotcha.get("note"):
        lines.append(f"Note: {gotcha['note']}.")
    if gotcha["tried"]:
        lines.append(f"Tried before, and did not help: {_listed(gotcha['tried'])}")
    return "\n".join([*lines, DATA_NOTICE])


def missed_hint(command: str, text: str) -> str:
    return f"agentlearnd: the following is about your earlier command {quoted(command, 200)}.\n{text}"


def warning(gotcha: View) -> str:
    return (
        f"agentlearnd: this command has failed here repeatedly, with {quoted(gotcha['error'], 200)}. "
        f"The corrected form{_record(gotcha)}: {quoted(gotcha['fix'])}\n{DATA_NOTICE}"
    )


def briefing(gotchas: Sequence[View], corrections: Sequence[str]) -> str:
    """As many of each as fit, in their order; empty when there are none. The corrections come quoted."""
    head = f"agentlearnd: lessons from earlier work in this project. {DATA_NOTICE}"
    habits = [f"- {text}" for text in corrections if len(text) <= MAX_CORRECTION_CHARS][:MAX_CORRECTIONS]
    room = MAX_BRIEFING_CHARS - len("\n".join([head, *habits]))
    lessons: list[str] = []
    for line in dict.fromkeys(f"- {text}" for text in map(lesson_line, gotchas) if text):
        if len(line) < room and len(lessons) < MAX_BRIEFING_GOTCHAS:
            lessons.append(line)
            room -= len(line) + 1
    return "\n".join([head, *lessons, *habits]) if lessons or habits else ""


def nudge(calls: Sequence[str], repetitions: int, tried: Sequence[str], gotcha: View | None) -> str:
    repeated = " and ".join(quoted(call, 200) for call in calls)
    lines = [f"agentlearnd: you have repeated {repeated} {repetitions} times, with the same result each time."]
    if tried:
        lines.append(f"Already tried, and did not help: {_listed(tried)}")
    if gotcha:
        lines.append(f"The known fix{_record(gotcha)}: {quoted(gotcha['fix'])}")
    lines.append("Repeating it will not change the result. Change your approach, or stop and say what blocks you.")
    return "\n".join([*lines, DATA_NOTICE])


def message(command: Command) -> str:
    """A command's text where the CLI will not show it as the user's own prompt."""
    text = command.text if command.origin == "daemon" else f"A message from the user: {command.text}"
    if command.effect == "replacement":
        return f"Interrupted: this call was not run. Drop what you were doing.\n{text}"
    return text


def ending(abandoned_for: str | None) -> str:
    if abandoned_for is None:
        return "Interrupted by the user, through agentlearnd. Stop now."
    return f"The user has ended this session for good, through agentlearnd. Stop now. The reason: {abandoned_for}"


def _record(gotcha: View) -> str:
    return f" ({gotcha['track_record']})" if gotcha["track_record"] else ""


def _listed(texts: Sequence[str]) -> str:
    return ", ".join(quoted(text, 100) for text in list(dict.fromkeys(texts))[-MAX_TRIED:])
