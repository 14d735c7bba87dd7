"""List this project's learnings: gotchas seen at least twice with 50% confidence, pinned ones, and advice for agents.

--apply writes them between markers in AGENTS.md, and in CLAUDE.local.md and GEMINI.md where those exist.
--mine learns from your agents' past transcripts.
"""

import argparse
from pathlib import Path
from typing import Any

from agentlearnd.cli.common import add_json_flag, here, print_json
from agentlearnd.core.gotchas.evidence import MIN_PROVEN_OCCURRENCES
from agentlearnd.core.sharing.memory import memory_lines, memory_text
from agentlearnd.core.text.terminal import one_line
from agentlearnd.core.text.wording import counted
from agentlearnd.workspace import memory_files
from agentlearnd.workspace.identity import identify
from agentlearnd_client.autostart import call


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="write the learnings to the memory files")
    parser.add_argument("--dry-run", action="store_true", help="show the diff that --apply would make")
    parser.add_argument(
        "--mine", nargs="?", const="", metavar="PATH", help="learn from transcripts; by default, from every agent's"
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.mine is not None:
        if args.apply or args.dry_run:
            args.usage_error("--mine cannot be combined with --apply or --dry-run")
        from agentlearnd.cli.mining import run_mining

        return run_mining(args.mine or None, as_json=args.json)
    known = {"learnings": call("learnings", cwd=here()), **call("corrections", cwd=here())}
    if args.apply or args.dry_run:
        return _apply(known, args)
    if args.json:
        return print_json(known)
    _show(known)
    return 0


def _show(known: dict[str, Any]) -> None:
    if not known["learnings"]:
        print(
            f"No learnings yet: a gotcha becomes one when its fix has worked {MIN_PROVEN_OCCURRENCES} "
            "times, or is pinned."
        )
    for gotcha in known["learnings"]:
        flags = [flag for flag in ("pinned", "universal") if gotcha[flag]]
        facts = filter(None, [gotcha["track_record"], f"{gotcha['confidence']:.0%} confidence", *flags])
        print(f"{one_line(gotcha['error'])}\n  fix: {one_line(gotcha['fix'])}\n  {gotcha['id']}: {', '.join(facts)}")
    corrections = [found["correction"] + " (seen once)" * (not found["recurring"]) for found in known["corrections"]]
    sections = {
        "Corrections for agents, the most pressing first": corrections,
        "Context that has never helped": [found["advice"] for found in known["remove"]],
    }
    for title, lines in sections.items():
        if lines:
            print(f"\n{title}:", *(f"  - {one_line(line)}" for line in lines), sep="\n")
    if known["learnings"] or _recurring(known):
        print("\n`agentlearnd learn --apply` writes the proven ones to AGENTS.md.")


def _recurring(known: dict[str, Any]) -> list[str]:
    return [found["correction"] for found in known["corrections"] if found["recurring"]]


def _apply(known: dict[str, Any], args: argparse.Namespace) -> int:
    lines = memory_lines(known["learnings"], _recurring(known))
    left_out = len(known["learnings"]) + len(_recurring(known)) - len(lines)
    edits = memory_files.plan(Path(identify(here()).root), memory_text(lines))
    changes = [edit for edit in edits if edit.changes]
    for edit in () if args.dry_run else changes:
        edit.apply()
    if args.json:
        files = [{"path": str(edit.path), "changed": edit.changes, "diff": edit.diff(edit.path.name)} for edit in edits]
        return print_json({"dry_run": args.dry_run, "written": len(lines), "left_out": left_out, "files": files})
    did = f"Wrote {counted(len(lines), 'learning')} to" if lines else "Removed our section from"
    for edit in changes:
        print(edit.diff(edit.path.name) if args.dry_run else f"{did} {edit.path}")
    if not changes:
        print("The memory files are up to date." if lines else "There are no learnings yet, so nothing was written.")
    if left_out:
        print(f"{left_out} more did not fit. Hooks still offer them when their errors come up.")
    return 0
