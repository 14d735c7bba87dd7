"""`--all-projects`, for a report that is made for one project at a time."""

from collections.abc import Callable
from typing import TypeVar

from agentlearnd.cli.common import console, print_json
from agentlearnd.core.text.terminal import one_line
from agentlearnd_client.autostart import call

Report = TypeVar("Report")
# The parameter by which a socket method is told its project: `cwd`, or `project`.
Where = dict[str, str]


def report_on_each(
    read: Callable[[Where], Report],
    show: Callable[[Report], None],
    *,
    has_content: Callable[[Report], bool] = bool,
    if_none: str,
    as_json: bool,
) -> int:
    """The project that was used last comes first, and one with nothing to report is left out."""
    reports = [(project, read({"project": project["id"]})) for project in call("projects")]
    reports = [(project, report) for project, report in reports if has_content(report)]
    if as_json:
        return print_json(
            [
                {"project": project["id"], "project_name": project["name"], "result": report}
                for project, report in reports
            ]
        )
    for index, (project, report) in enumerate(reports):
        if index:
            print()
        console().print(one_line(f"{project['name']} ({project['root']})"), style="bold underline")
        show(report)
    if not reports:
        print(if_none)
    return 0
