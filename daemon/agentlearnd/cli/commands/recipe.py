"""Show the steps that set up a fresh clone of this project, and which of them are done here.

They come from your own gotchas and from those of a team that you trust. --apply runs what is not done, under the rules
of `fix`: it shows the steps and asks, and a destructive step or a teammate's needs a typed yes even with --yes.
"""

import argparse
import os
from typing import Any

from rich.text import Text

from agentlearnd.cli.common import add_json_flag, console, here, print_json, say
from agentlearnd.core.fixes.rendering import clip
from agentlearnd.core.recipe.markdown import as_markdown
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd_client.autostart import call

MAX_ERROR_CHARS = 120
_STYLES = {"done": "green", "todo": "yellow", "unknown": "dim"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="run the steps that are not done")
    parser.add_argument("-y", "--yes", action="store_true", help="with --apply: do not ask, where that is safe")
    parser.add_argument("--markdown", action="store_true", help="print a section for a README")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.apply + args.markdown + args.json > 1:
        args.usage_error("give only one of --apply, --markdown and --json")
    if args.yes and not args.apply:
        args.usage_error("--yes goes with --apply")
    recipe = call("recipe", cwd=here(), env=dict(os.environ))
    if args.json:
        return print_json(recipe)
    if not recipe["steps"]:
        say(_why_empty())
        return int(args.apply)
    if args.apply:
        from agentlearnd.cli.applying_recipe import apply

        return apply(recipe, args.yes)
    if args.markdown:
        print(as_markdown(recipe))
    else:
        _show(recipe)
    return 0


def _why_empty() -> str:
    shared = call("trust", cwd=here())
    if shared["gotchas"] and not shared["trusted"]:
        return f"no recipe yet; `agentlearnd trust` takes the {counted(len(shared['gotchas']), 'gotcha')} shared here"
    return "no recipe yet: no failure has been seen to need a set-up step in this project"


def _show(recipe: dict[str, Any]) -> None:
    out, steps = console(), recipe["steps"]
    for number, step in enumerate(steps, 1):
        state = (f"{step['state']:9}", _STYLES[step["state"]])
        remark = (f"  (by hand: {step['by_hand']})" if step["by_hand"] else "", "yellow")
        out.print(Text.assemble(f"{number:3}. ", state, (step["text"], "bold"), remark), soft_wrap=True)
        reasons = [f"prevents: {clip(one_line(each['error']), MAX_ERROR_CHARS)}" for each in step["prevents"]]
        for reason in reasons or ["was part of a set-up that worked"]:
            out.print(Text(f"{'':14}{reason}", "dim"), soft_wrap=True)
    out.print()
    if recipe["purpose"]:
        out.print(Text.assemble("Learned for: ", (recipe["purpose"]["text"], "bold")), soft_wrap=True)
    left = sum(step["state"] != "done" for step in steps)
    out.print(f"`agentlearnd recipe --apply` takes the {counted(left, 'step')} not done." if left else "All is done.")
