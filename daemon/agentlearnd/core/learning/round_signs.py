"""What watchers and servers print about their own progress, whatever the tool. None of it says what an error is."""

from dataclasses import dataclass

from agentlearnd.core.commands import Call, Effect
from agentlearnd.core.commands.footprint import footprint_of
from agentlearnd.core.project import digest
from agentlearnd.core.text.scanning import compiled, regex, scannable
from agentlearnd.core.tools import Role, has_role

# Time stamps, and tags such as `[nodemon]` or `web-1 |`.
_OPENING = r"^[^\w\[\n]*(?:\[[^\]\n]{1,40}\] *|[\w.-]{1,30} +\| *|[\d:/.T-]{5,30}(?: [AP]M)? +|[A-Z]{4,7}:? +)*[^\w\n]*"
_RESTARTS = _OPENING + (
    r"(?i:restarting\b|re-?running\b|rerun |(?:\d+ )?(?:file )?changes? detected|detected change|rebuilding\b"
    r"|recompiling\b|(?:\S+ ){0,8}(?:changed|changes)\b.*\breloading)"
)
_IS_UP = (
    r"(?i:\b(?:listening|(?:running|serving|started|ready|up)(?: [\w-]+){0,3} (?:on|at):? +(?:port\b|http|[\w.]*:?\d)"
    r"|server (?:is )?(?:started|running|ready)|ready in \d|startup complete|development server at))"
)
_BEGINS_WORK = (
    _OPENING + r"(?i:test session starts|running:|runs? |(?:.*starting )?(?:\w+ )?compil(?:ing|ation)|building)"
)
_ENDS_WELL = (
    r"(?i:\b(?:found (?:0|no) errors|no (?:errors|issues) found|completed running|clean exit|compiled successfully"
    r"|built in \d|exit status:? 0\b))"
)
_WAITS = r"(?i:\b(?:(?:waiting|watching) for (?:file )?changes|failed running '|app crashed|watch usage|watch mode))"
_RELOADS_A_PAGE = r"(?i:\b(?:page reload|dependencies changed\. reloading))"
_REPLACES_A_MODULE = r"hmr update (\S+)"
_REQUEST = r'\b((?:GET|POST|PUT|PATCH|DELETE) /[^\s"]*)(?: HTTP/[\d.]+)?"? +([1-5])\d\d\b'
_TEST_FILE = r"[\w-]+[._](?:test|spec)\.\w+|\btest_\w+\.py"
_PORT = r"(?i:(?:\bport[ =]|-p |localhost:|[\d]\.\d{1,3}:|::\]?:))(\d{2,5})\b"
_WATCH_WORD = r"(?:^|[\s:-])(?:watch\w*|reload|hot)(?![\w./])"
_SERVE_WORD = r"\b(?:serve|server|runserver|start|dev|up)\b"


@dataclass(frozen=True, slots=True, kw_only=True)
class Signs:
    is_up: bool  # a server takes requests
    begins_work: bool  # that has an end, as a test run has
    ends_well: bool
    waits: bool  # a watcher has ended a round
    reloads_page: bool
    replaced_modules: tuple[str, ...]
    requests: dict[str, bool]  # each by a digest, since a path can hold a secret, and whether it last went well
    test_files: frozenset[str]


def signs_in(text: str) -> Signs:
    data = scannable(text)

    def has(pattern: str) -> bool:
        return compiled(pattern).search(data) is not None

    requests: dict[str, bool] = {}
    for request, status in compiled(_REQUEST).findall(data):
        if status != b"4":
            requests.pop(key := digest(request.decode()), None)
            requests[key] = status != b"5"
    return Signs(
        is_up=bool(requests) or has(_IS_UP),
        begins_work=has(_BEGINS_WORK),
        ends_well=has(_ENDS_WELL),
        waits=has(_WAITS),
        reloads_page=has(_RELOADS_A_PAGE),
        replaced_modules=tuple(name.decode().rpartition("/")[2] for name in compiled(_REPLACES_A_MODULE).findall(data)),
        requests=requests,
        test_files=frozenset(name.decode() for name in compiled(_TEST_FILE).findall(data)),
    )


def last_restart(text: str) -> int | None:
    """Where the last line begins on which a watcher announces another round."""
    starts = [found.start() for found in compiled(_RESTARTS).finditer(scannable(text))]
    return int(starts[-1]) if starts else None


def ports_in(text: str) -> set[str]:
    return {port.decode() for port in compiled(_PORT).findall(scannable(text))}


def asks_to_watch(call: Call) -> bool:
    return has_role(call.tool, Role.WATCHER) or regex(_WATCH_WORD).search(call.text) is not None


def asks_to_serve(call: Call) -> bool:
    says_so = footprint_of(call).starts_service or regex(_SERVE_WORD).search(call.text) is not None
    return says_so and may_stay_up(call)


def may_be_a_client(call: Call) -> bool:
    """Whether it is a request, a test or a script."""
    return call.role == "work" and (call.effect in (Effect.QUERY, Effect.CHECK, Effect.UNKNOWN) or bool(call.script))


def may_stay_up(call: Call) -> bool:
    return call.role == "work" and call.effect in (Effect.SETUP, Effect.UNKNOWN)
