"""Ask a model where an agent's session wasted tokens.

A redacted digest of the session goes to the command in `[analyst] command`: by default Claude Haiku, through `claude`,
at your expense. Without a model command the hints come from rules, and nothing is sent.
"""

import argparse
from typing import Any

from agentlearnd.cli.common import add_json_flag, here, print_json
from agentlearnd.core.errors import UserError
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", nargs="?", help="an id or a prefix (default: the latest here)")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--print", action="store_true", help="show the prompt, and call no model")
    instead.add_argument("--apply", action="store_true", help="set the suggested limits for `agent start`")
    instead.add_argument("--list", action="store_true", help="show this project's earlier analyses")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.list:
        earlier = [found for found in call("analyses", cwd=here()) if found["session"].startswith(args.session or "")]
        if args.json:
            return print_json(earlier)
        print("\n\n".join(map(_describe, earlier)) or "No analyses yet.")
        return 0

    from agentlearnd.services.history import analyst

    request = analyst.prepare(here(), args.session)
    if args.print:
        if args.json:
            return print_json({"session": request.digest["id"], "prompt": request.prompt})
        print(request.prompt, end="")
        return 0
    result = analyst.analyze(request, apply=args.apply)
    if args.json:
        print_json(result)
    if result["error"]:
        raise UserError(result["error"])
    if not args.json:
        print(_describe(result))
        if result["limits"]:
            print(
                "These limits are now set." if result["applied"] else f"Set them with `{_command(result['limits'])}`."
            )
    return 0


def _describe(analysis: dict[str, Any]) -> str:
    if analysis["state"] != "done":
        return f"Session {analysis['session']}: {analysis['error'] or 'still running'}"
    cost = "" if analysis["cost_usd"] is None else f", which cost ${analysis['cost_usd']:.4f}"
    source = f"the model's hints{cost}" if analysis["source"] == "model" else "rule-based hints (no model command)"
    lines = [f"Session {analysis['session']}: {source}"]
    lines += [f"  {n}. {hint}" for n, hint in enumerate(analysis["hints"], 1)] or ["  Nothing stands out."]
    if analysis["limits"]:
        lines.append("Suggested limits: " + ", ".join(f"{name} = {n}" for name, n in analysis["limits"].items()))
    return "\n".join(lines)


def _command(limits: dict[str, int]) -> str:
    return "agentlearnd agent limits " + " ".join(f"--{name.replace('_', '-')} {n}" for name, n in limits.items())
