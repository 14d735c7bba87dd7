"""`list --failures` and `list --unfixed`."""

import argparse
from collections.abc import Callable
from typing import Any

from agentlearnd.cli.all_projects import Where, report_on_each
from agentlearnd.cli.common import ago, here, print_json
from agentlearnd.cli.listing import SHOWN
from agentlearnd.core.text.terminal import one_line
from agentlearnd_client.autostart import call

Failures = list[dict[str, Any]]
PAGE = 1000


def list_unfixed(args: argparse.Namespace) -> int:
    def read(where: Where) -> Failures:
        return list(call("unfixed", limit=args.limit, **where))

    return _report(args, read, _show_unfixed, "No failure {place} was flaky or left unfixed.")


def list_failures(args: argparse.Namespace) -> int:
    limit = SHOWN if args.limit is None and not args.json else args.limit

    def read(where: Where) -> Failures:
        failures = _stored(where, limit)
        return failures[:limit] if args.json else failures

    return _report(args, read, lambda failures: _show_stored(failures, limit), "No failure is stored {place}.")


def _report(
    args: argparse.Namespace, read: Callable[[Where], Failures], show: Callable[[Failures], None], if_none: str
) -> int:
    if args.all:
        return report_on_each(read, show, if_none=if_none.format(place="in any project"), as_json=args.json)
    failures = read({"cwd": here()})
    if args.json:
        return print_json(failures)
    show(failures)
    if not failures:
        print(if_none.format(place="here"))
    return 0


def _stored(where: Where, wanted: int | None) -> Failures:
    """The pending ones, and then the closed ones, latest first. More than `wanted`, if there are more."""
    pending = [failure | {"reason": "pending"} for failure in call("pending", **where)]
    closed: Failures = []
    while wanted is None or len(closed) <= wanted:
        page = call("diagnoses", limit=PAGE, offset=len(closed), **where)
        closed += page
        if len(page) < PAGE:
            break
    return pending + [failure | {"error": failure["root_cause"]} for failure in closed]


def _show_stored(failures: Failures, limit: int | None) -> None:
    for failure in failures[:limit]:
        print(f"{failure['id']}  {failure['reason'].replace('_', ' ')}: {one_line(failure['error'])}")
        print(f"   in `{one_line(failure['command'])}`, {ago(failure['failed_at'])}")
    if limit is not None and len(failures) > limit:
        print("\nThere are more: raise --limit.")


def _show_unfixed(failures: Failures) -> None:
    for failure in failures:
        print(
            f"{failure['id']}  {failure['times']}x {failure['reason'].replace('_', ' ')}: {one_line(failure['error'])}"
        )
        print(f"   in `{one_line(failure['command'])}`, last {ago(failure['last_at'])}")
