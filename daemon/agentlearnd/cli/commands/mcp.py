"""Serve the Model Context Protocol on stdin and stdout, so that an agent can look up and report gotchas.

`agentlearnd setup` registers it with your coding agents. Give any other client the command `agentlearnd mcp`.
"""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    from agentlearnd.mcp.late_start import skip_abandoned_discovery
    from agentlearnd.mcp.server import build_server

    server = build_server()
    skip_abandoned_discovery()
    server.run("stdio")
    return 0
