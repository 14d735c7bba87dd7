"""Open the dashboard: gotchas, failures, agents' sessions and steering, live from the daemon."""

import argparse
import sys

from agentlearnd.cli.common import here
from agentlearnd.core.errors import UserError
from agentlearnd.workspace.identity import identify
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("the dashboard needs a terminal; `agentlearnd list --json` prints the same data")
    call("status")
    from agentlearnd.ui.dashboard import Dashboard
    from agentlearnd.ui.pane import Place

    project = identify(here())
    dashboard = Dashboard(Place(project.id, project.name, project.root))
    dashboard.run()
    return dashboard.return_code or 0
