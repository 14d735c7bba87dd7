"""Text that differs from one run to the next while the run means the same: times, durations, ids and addresses."""

from agentlearnd.core.text.scanning import regex

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = (
    rf"(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[-/ ](?:{_MONTH}|\d\d)[-/ ]\d{{4}}"
    rf"|(?:[A-Z][a-z]{{2}},? )?{_MONTH} +\d\d?,?(?: \d{{4}})?)"
)
TIME = rf"(?:{_DATE}[T _:])?\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d| (?:UTC|GMT|[AP]M|[A-Z]{{1,2}}[SD]T)\b)?"
STAMP = r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*(?:Z|[+-]\d\d:?\d\d)?"

# Where two kinds match at one place, the first counts.
KINDS = {
    "time": rf"{TIME}|{STAMP}|\b\d{{4}}-\d\d-\d\d(?:[T_]\d\d_\d\d[\d_]*Z?)?\b",
    "uuid": r"(?<![A-Za-z0-9])(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b",
    "address": r"\b0x(?![8cC][0-9a-fA-F]{7}\b)[0-9a-fA-F]{5,}",  # but not a Windows status
    "digest": r"(?<![A-Za-z0-9])(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b|\b[0-9A-F]{12,}\b",
    "duration": r"(?<![\w.])\d+(?:\.\d+)? ?(?:[mnµu]?s|secs?|seconds?|milliseconds?|minutes?)\b|\b\d+m[\d.]+s"
    r"|\b\d\d?:\d\d\.\d+\b(?!\.)|(?i:\b(?:duration|elapsed)\w*[:=]? *\d+(?:\.\d+)?(?: ?m?s\b)?)",
    "id": r"(?i:\b(?:pid|pgid|process|thread|seed|job|worker)[ :=#]+\d[\w/-]*"
    r"|\b(?:request|trace|session|chunk)[ _-]?id[ :=#]+\w*\d[\w-]*)"
    r"|(?<=\w)\[\d{3,}\]|(?<=' )\(\d{3,}\)|\(node:\d+\)|<\d+\.\d+\.\d+>",
    "port": r"(?:(?<=:)|(?<=port )|(?<=port=)|(?<=', ))(?:3[3-9]|[45]\d|6[0-5])\d{3}\b",  # one that the system chose
}
VOLATILE = "|".join(KINDS.values())
_TEMPORARY = r"""/(?:tmp|var/folders)/[^\s'":]+"""


def steady(line: str) -> str:
    """Returns the line without its volatile parts and temporary paths."""
    return regex(f"{VOLATILE}|{_TEMPORARY}").sub("", line)
