"""One line of output without its frame: timestamps, boxes, service names and log levels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import orjson

from agentlearnd.core.text.scanning import compiled, regex, scannable
from agentlearnd.core.text.terminal import MAX_LINE_CHARS, clipped
from agentlearnd.core.text.volatile import TIME

# What a runner of services, image builds, CI steps or tasks puts before every line of another program.
_RELAYED = (
    r"(?:[a-z][\w.-]{0,60}[-_.]\d+ +\||#\d+ \d+\.\d+|[\w@/-]{1,60}:(?:build|test|lint|dev|typecheck)[\w:-]*:"
    r"|\[[a-z][\w-]*(?::[a-z][\w-]*)+\]|[^\t\n]{1,80}\t[^\t\n]{1,80}\t\d{4}-\d\d-\d\dT[\d:.]+Z)(?: |$)"
)
# These are a runner's only when one of them begins two lines that are close together.
_TASK = (
    r"(?:\[(?!(?i:err|fatal|warn|info|note|notice|debug|trace|crit|emerg|alert|fail|ok\b|pass|skip))"
    r"(?:[A-Za-z@][\w@/.:-]{0,40}|\d\d?)\]"
    r"|[a-z][\w.-]{2,40} +(?:>|\|(?!.* \| ))|[\w.@/-]{1,60} (?:build|test|lint|dev|typecheck)[\w:-]*:|@[\w-]+/[\w.-]+:)"
)
_STAMP = r"(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z(?: |$)"
_FRAME = (
    rf"(?:\s*(?:(?P<time>(?:\d+:[A-Z] |[A-Z], )?[\[(]?{TIME}(?: #\d+| \d{{4}}(?=\]))?[\])]?(?::| [-|#*](?= ))?)"
    r"|(?P<glog>[IWEF])(?:\d{4} [\d:.]+)? +\d+ \S+\]|pid=\d+|==\d+=="
    r"|\[ *[\d.]+s?\]:?|\d+#\d+:|\[[\w:,./-]+ @ (?:0x)?[0-9a-f]+\]"  # process ids, clocks, addresses
    r"|remote:"
    r"|(?P<cross>[×✖✗✘❌⨯💥🚨]\ufe0f?)|[│┃║╷╵╭╰├┌└╔╚][─━═▶]*|(?:=+>|\*{2,3}|!{2,3}|--|#|>>>)(?= )|= note:(?= \S+: )"
    r"|\^[-^]*(?= [A-Z]+\d)"
    r"|(?P<letter>(?<=  )x)(?= [A-Z])|[`|]->(?= )"  # the same cross and arrow, where Unicode is off
    r")(?: |$)|==\d+==|\.(?:[.A-Zsx]*\.)?(?=PHP |[A-Z][a-z]+ error))*"  # the last: a test runner's dots
)
_LEVELS = (
    "error|err|erro|fatal|fata|ftl|critical|crit|emerg|alert|severe|warning|warn|wrn|info|inf|notice|note|debug|dbg"
    "|trace"
)
_LEVEL = (
    rf"\s*(?:\[[\w .:/-]{{1,40}}\] |[\w.-]+ - |[\w.-]+: (?=\[))??"
    rf"(?:\[ ?(?i:({_LEVELS}|failed|fail)) *\]:?"
    rf"|({_LEVELS.upper()})(?:\[\d+\]|:[\w.]+:(?=\S)| +[-|](?= )| -- \w*:|:|(?= |$))"
    rf"|(?:npm|yarn|pnpm) (?i:({_LEVELS}))!?|(E)(?=  |$)"
    r"|([DIWE])/[\w.-]{2,40}(?: *\( *\d+\))?(?::| -)(?= ))(?: |\b|$)"
)
_FIELD = r'(\w+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))'
_LEVEL_FIELDS = ("level", "lvl", "severity", "levelname", "@level", "log.level")
_MESSAGE_FIELDS = ("msg", "message", "@message", "event", "error", "err", "exception", "reason", "cause", "detail")


class Kind(Enum):
    BLANK = auto()  # or a rule, or an underline
    TRACE = auto()  # a stack frame or a bare location
    ECHO = auto()  # source, a command or progress, shown back
    ADVICE = auto()
    WARNING = auto()
    PROSE = auto()


_KINDS = {
    Kind.BLANK: r"[\W_]*$|[A-Za-z0-9+/=]{40,}$",
    Kind.TRACE: (
        r"at (?:\S+$|.*(?:[:(]\d+|\)$|line \d+))|from \S+:\d|File \".*\", line \d|(?:-->|❯|@|┌─|╭─) ?\S|#\d+ +\S"
        r"|\.\.\. \d+ |(?:at|by) 0x"
        r"|\S+:\d+(?::\d+)?:?(?: in .*| \+0x\w+| \w+Error| \(\w+\)| [\w.]+/\d+)?$"
        r"|(?:on|in|In) (?:\S+ )?line \d+|In file included"
        r"|\S+: [Ii]n (?:\w+ )?function"
        r"|(?i:(?:stack ?)?(?:traceback|backtrace|trace)|call ?stack|require stack|calls)\b[^:]*:"
        r"|in (?:function|call from) |\S+\.\w+ \d+:\d+  |goroutine \d|\[C\]: in"
        r"|\d+: +(?:0x|\S+::)|\(\w+ [\d.]+\) \S+:\d+"
    ),
    Kind.ECHO: (
        r"(?:> *)?\d* *[|│](?: |$)|\d+(?::|  ) +\S|\d+: (?:\w+ [\"{=]|\})|[>$] (?![A-Z][a-z]+ )|\+|@@ "
        r"|(?!\^-* fail)[~^]+(?: |-|$)|LINE \d+:|\d{3}[-+] "
        r"|(?:\S*/)?(?:cc|gcc|g\+\+|c\+\+|clang\S*|ld|ar|rustc|javac) +-|: && "
        r"|(?:raise|throw|return|def|except|import|echo|if) "
        r"|(?:(?i:checking)|Looking for|Performing Test|Compiling|Downloading|Collecting"
        r"|Requirement already) (?!.*rror)"
        r"|(?!.*(?i:error|time ?out|timed|exceed|fail)).*: \d+ ?ms$"  # a test's timing
        r"|(?:✓|✔|√|ok\s|PASS|--- (?:PASS|SKIP)|(?:SKIP(?:PED)?|XFAIL)\b|=== [A-Z]+|RUNS|Subtest)"
        r"|.*(?:\.\.\. ?(?:ok|yes|no|done)| (?:PASSED|XFAIL)\b.*|(?::|  ) *(?:OK|PASS)(?: \([\d.]+ ?m?s\))?"
        r"|found: (?:YES|NO).*)$"
    ),
    Kind.ADVICE: (
        r"(?!.*\[[A-Z]+\d+\]$)(?:\S+: |= )?(?i:hint|help|tip|usage|note|suggestion|for (?:more|further|help|a full"
        r"|details|lists?)"
        r"|see|try|(?:[a-z]+ ERROR )?run|re-?run"
        r"|did you|perhaps|maybe|consider|use|you (?:can|may|might|could|should)|to (?:see|fix|get|debug|learn)"
        r"|if (?:you|this)"
        r"|info Visit|please (?:make sure|see|report|refer|check|read)|make sure|learn more|more info\w*|read more"
        r"|a (?:complete|full) log|output from these|report (?:\w+ ){0,4}(?:errors?|bugs?|issues?|this))[: ]"
        r"|https?://\S+(?:$| -)|-{1,2}\w[\w-]*(?:, --\S+)?(?: \S+)?  +\w"
    ),
    Kind.WARNING: (
        r"(?:\S+ ){0,3}?\s*(?:\(node:\d+\) )?(?:\[\w+\] )?(?:\w*[Ww]arning|WARNING|[Dd]eprecated|DEPRECATION|[Nn]otice"
        r"|W)"
        r"(?: ?\[[\w-]+\]| [A-Z]+\d+| \(\w+\))?(?::|  )|(?:\w+ )?[Ww]arning\b|⚠"
    ),
}
_KIND = "|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _KINDS.items())


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    raw: str
    text: str  # without frame or level
    indent: int
    kind: Kind
    level: str  # "fatal", "error", "warning", "info" or ""
    is_logged: bool  # it came with a time


class Output:
    """Lines are read only when they are asked for."""

    def __init__(self, text: str) -> None:
        text = _unrelayed(text)
        self.data = scannable(text)
        self.raw = text.split("\n")
        self._read: dict[int, Line] = {}

    def __len__(self) -> int:
        return len(self.raw)

    def __getitem__(self, number: int) -> Line:
        if number not in self._read:
            self._read[number] = _read_line(number, clipped(self.raw[number], MAX_LINE_CHARS))
        return self._read[number]

    def lines_with(self, pattern: str) -> Iterator[int]:
        """The numbers of the lines in which RE2 finds it."""
        number = start = position = 0
        while found := compiled(pattern).search(self.data, position):
            last = max(found.end() - 1, found.start())
            last -= self.data[last : last + 1] == b"\n" and last > found.start()
            number += self.data.count(b"\n", start, last)
            yield number
            start, position = last, self.data.find(b"\n", last) + 1
            if not position:
                return

    def rewrite_around(self, number: int, reach: int, rewrite: Callable[[str], str]) -> None:
        """`rewrite` gets those lines as one text, and must keep their count."""
        start = max(number - reach, 0)
        old = "\n".join(clipped(raw, MAX_LINE_CHARS) for raw in self.raw[start : number + reach])
        if (new := rewrite(old)) != old:
            self.raw[start : number + reach] = new.split("\n")
            self._read.clear()

    def after(self, line: Line, count: int) -> Iterator[Line]:
        return (self[number] for number in range(line.number + 1, min(line.number + 1 + count, len(self))))

    def before(self, line: Line, count: int) -> Iterator[Line]:
        """Nearest first."""
        return (self[number] for number in range(line.number - 1, max(line.number - 1 - count, -1), -1))


def _unrelayed(text: str) -> str:
    """A time counts as a relay's, not as a log's, when no log level follows it."""
    ends = f"\n{text}" if len(text) <= 4096 else f"\n{text[:2048]}\n{text[-2048:]}"  # A line break is quick to find.
    if regex(rf"(?m)\n{_RELAYED}").search(ends):
        text = regex(rf"(?m)^{_RELAYED}").sub("", text)
        ends = regex(rf"(?m)^{_RELAYED}").sub("", ends)
    if regex(rf"(?m)\n({_TASK}) .*\n(?:.*\n){{0,3}}\1(?: |$)").search(ends):
        text = regex(rf"(?m)^{_TASK}(?: |$)").sub("", text)
    if regex(_STAMP).match(text) and not regex(rf"{_STAMP} *\[?(?:INFO|WARN|DEBUG)").search(ends):
        text = regex(_STAMP).sub("", text)
    return text


def _read_line(number: int, raw: str) -> Line:
    frame = regex(_FRAME).match(raw)
    assert frame  # all of it is optional
    rest, level = raw[frame.end() :], frame["glog"] or ("error" if frame["cross"] or frame["letter"] else "")
    is_logged = bool(frame["time"] or frame["glog"])
    if record := _record(rest):
        rest, level, is_logged = record[0], record[1] or level, True
    elif found := regex(_LEVEL).match(rest):
        rest, level = rest[found.end() :], found[found.lastindex or 0]
        rest = regex(r"^(?:\d+#\d+: |\d+ --- \[[^\]]*\] \S+ +: )").sub("", rest)
    text = rest.strip().rstrip("│┃║").rstrip()
    level = _level(level)
    shape = regex(_KIND).match(text, 0, 400)
    kind = Kind[shape.lastgroup or ""] if shape else Kind.WARNING if level == "warning" else Kind.PROSE
    return Line(number, raw, text, len(rest.expandtabs(4)) - len(rest.expandtabs(4).lstrip()), kind, level, is_logged)


def _level(name: str) -> str:
    name = name.lower()
    if name.startswith("fail"):
        return "error"
    if name.startswith(("f", "c", "em", "a", "p")):
        return "fatal"
    return {"": "", "e": "error", "s": "error", "w": "warning"}.get(name[:1], "info")


def _record(text: str) -> tuple[str, str] | None:
    """The message and level of a structured log record, in JSON or as key=value pairs."""
    if text.startswith('{"'):
        try:
            fields = orjson.loads(text)
        except orjson.JSONDecodeError:
            return None
    elif ("level=" in text or "lvl=" in text) and regex(r"\w+=").match(text):
        fields = {key: quoted.replace('\\"', '"') or bare for key, quoted, bare in regex(_FIELD).findall(text)}
    else:
        return None
    values = (fields.get(name) for name in _MESSAGE_FIELDS)
    parts = [part.get("message") if isinstance(part, dict) else part for part in values]
    message = ": ".join(dict.fromkeys(part for part in parts if part and isinstance(part, str)))
    level = str(next(filter(None, map(fields.get, _LEVEL_FIELDS)), ""))
    level = {"40": "warning", "50": "error", "60": "fatal"}.get(level, level)
    return (message.split("\n")[0], level or ("error" if fields.get("error") else "")) if message else None
