"""List what agents should know here: proven and pinned gotchas, and corrections.

--apply writes them between markers in AGENTS.md, and in CLAUDE.md, CLAUDE.local.md and
GEMINI.md where those exist and do not import AGENTS.md.
--mine learns from your agents' past transcripts.
"""

import argparse
from pathlib import Path
from typing import Any

from agentlearnd.cli.all_projects import Where, report_on_each
from agentlearnd.cli.common import add_all_projects_flag, add_json_flag, here, print_json
from agentlearnd.cli.screen import add_full_flag, fitted
from agentlearnd.core.gotchas.evidence import MIN_PROVEN_OCCURRENCES
from agentlearnd.core.sharing.lasting import lesson_line
from agentlearnd.core.sharing.memory import memory_lines, memory_text
from agentlearnd.core.text.wording import counted
from agentlearnd.workspace import memory_files
from agentlearnd.workspace.identity import identify
from agentlearnd_client.autostart import call

SHOWN_LEARNINGS = 5
SHOWN_CORRECTIONS = 4
SHOWN_REMOVALS = 2
NO_LEARNINGS = f"Nothing is proven yet: a fix must have worked {MIN_PROVEN_OCCURRENCES} times, or be pinned."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="write the proven gotchas to the memory files")
    parser.add_argument("--dry-run", action="store_true", help="show the diff that --apply would make")
    parser.add_argument(
        "--mine", nargs="?", const="", metavar="PATH", help="learn from transcripts; by default, from every agent's"
    )
    add_full_flag(parser, "everything, uncut")
    add_all_projects_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.mine is not None:
        if args.apply or args.dry_run:
            args.usage_error("--mine cannot be combined with --apply or --dry-run")
        from agentlearnd.cli.mining import run_mining

        return run_mining(args.mine or None, as_json=args.json)
    if args.all:
        if args.apply or args.dry_run:
            args.usage_error("--all-projects only lists: run --apply or --dry-run in each project")
        return report_on_each(
            _read_own,
            lambda known: _show(known, args.full),
            has_content=lambda known: any(known[part] for part in ("learnings", "corrections", "remove")),
            if_none=NO_LEARNINGS,
            as_json=args.json,
        )
    known = _read({"cwd": here()})
    if args.apply or args.dry_run:
        return _apply(known, args)
    if args.json:
        return print_json(known)
    _show(known, args.full)
    return 0


def _read(where: Where) -> dict[str, Any]:
    return {"learnings": call("learnings", **where), **call("corrections", **where)}


def _read_own(where: Where) -> dict[str, Any]:
    """Without the universal ones, which stand under the projects that taught them."""
    known = _read(where)
    return known | {"learnings": [gotcha for gotcha in known["learnings"] if not gotcha["universal"]]}


def _show(known: dict[str, Any], full: bool) -> None:
    learnings = known["learnings"] if full else known["learnings"][:SHOWN_LEARNINGS]
    if not learnings:
        print(NO_LEARNINGS)
    for gotcha in learnings:
        print(fitted(gotcha["error"], whole=full), fitted(gotcha["fix"], "  fix: ", whole=full, lines=2), sep="\n")
        if full:
            flags = [flag for flag in ("pinned", "universal") if gotcha[flag]]
            facts = filter(None, [gotcha["track_record"], f"{gotcha['confidence']:.0%} confidence", *flags])
            print(f"  {gotcha['id']}: {', '.join(facts)}")
    corrections = [
        found["correction"] + ("" if found["recurring"] else " (seen once)") for found in known["corrections"]
    ]
    removals = [found["advice"] for found in known["remove"]]
    left_out = len(known["learnings"]) - len(learnings)
    left_out += _section("Corrections for agents, the most pressing first", corrections, SHOWN_CORRECTIONS, full)
    left_out += _section("Context that has never helped", removals, SHOWN_REMOVALS, full)
    notes = [f"`--full` shows these uncut, and {left_out:,} more."] if left_out else []
    if memory_lines(known["learnings"], known["advice"]):
        notes.append("`agentlearnd memory --apply` writes the lasting ones to AGENTS.md.")
    if notes:
        print("", *notes, sep="\n")


def _section(title: str, lines: list[str], limit: int, full: bool) -> int:
    """Returns how many lines were left out."""
    shown = lines if full else lines[:limit]
    if shown:
        print(f"\n{title}:", *(fitted(line, "  - ", whole=full) for line in shown), sep="\n")
    return len(lines) - len(shown)


def _apply(known: dict[str, Any], args: argparse.Namespace) -> int:
    root, lines = Path(identify(here()).root), memory_lines(known["learnings"], known["advice"])
    lasting = set(map(lesson_line, known["learnings"])) - {""}
    left_out = len(lasting) + len(known["advice"]) - len(lines)
    edits = memory_files.plan(root, memory_text(lines))
    changes = [edit for edit in edits if edit.changes]
    for edit in () if args.dry_run else changes:
        edit.apply()
    if args.json:
        files = [{"path": str(edit.path), "changed": edit.changes, "diff": edit.diff(edit.path.name)} for edit in edits]
        return print_json({"dry_run": args.dry_run, "written": len(lines), "left_out": left_out, "files": files})
    for edit in changes:
        has_block = memory_files.MARKERS.find(edit.after or "")
        did = f"Wrote {counted(len(lines), 'learning')} to" if has_block else "Removed our section from"
        print(edit.diff(edit.path.name) if args.dry_run else f"{did} {edit.path}")
    if not changes:
        print(
            "The memory files are up to date."
            if lines
            else "There are no lasting learnings yet, so nothing was written."
        )
    if left_out:
        print(f"{left_out} more did not fit. Hooks still offer them when their errors come up.")
    for reader, name in memory_files.unreached(root).items() if lines else ():
        print(f"For {reader}: echo @./AGENTS.md > {name}")
    return 0
