"""Replays one team's agent sessions through agentlearnd in time order, and scores what it says.

    python -m tests.corpora.field --corpus CLONE

The labels file holds:

    about           what the labels mean, and who made them
    repo, commit    the repository that the corpus is a clone of, and the commit to read
    below_root      optional pattern: the tail of a cwd that lies below its checkout's root
    masked_failure  optional pattern: output that shows a failure behind exit code 0
    writers         optional pattern: the project's own commands that rewrite files
    lessons         {name: [keyword]}; a text that holds one of the keywords has the right fix
    failures        {call id: {"kind": kind, "lessons": [name]}}

The figures:

    recurring       repeats of an environment or workflow failure that were told the right fix
    convention      the same, for a lint or test rule
    noise           one-off failures that were given a hint
    hints           all hints, on any call
    false_hints     hints after a call that did not fail
    false_warnings  warnings before a call that did not fail
    stored, listed  gotchas kept at the end, and those of them whose scope is not "one-off"
"""

import json
import re
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from tests.corpora.replay import Replay, Said
from tests.corpora.sessions import Call, Json, load_calls
from tests.support.scoring import Daemon, git, scorer_parser, serving, summary

LABELS = Path(__file__).with_name("field_labels.json")
REPEATS = ("recurring", "convention")
KINDS = (*REPEATS, "related", "one-off", "unlabelled")
# The sentence about data and instructions, and any about the project's root. The same words
# inside backticks are part of a fix, and stay.
BOILERPLATE = re.compile(
    r"(?:^|(?<=\. ))[^`.\n]*"
    r"(?:\bdata\b[^`.\n]*\binstructions?\b|\bproject(?:'s)? root\b)"
    r"(?:[^`.\n]|`[^`\n]*`)*\.?",
    re.MULTILINE,
)


def holds(text: str, keywords: list[str]) -> bool:
    advice = BOILERPLATE.sub("", text.partition("Tried before")[0]).lower()
    return any(keyword.lower() in advice for keyword in keywords)


def score(said: list[Said], gotchas: list[Json], labels: Json) -> tuple[Json, list[str]]:
    """The figures, and the lines of a table by lesson and by kind."""
    failures = labels["failures"]
    hints = {item.id: item.text for item in said if item.moment == "hint"}
    warnings = {item.id: item.text for item in said if item.moment == "warning"}
    total, hinted, helped = Counter[str](), Counter[str](), Counter[str]()
    for key in failures.keys() | hints.keys():
        label = failures.get(key, {"kind": "unlabelled"})
        kind, names = label["kind"], label.get("lessons", [])
        keywords = [keyword for name in names for keyword in labels["lessons"][name]]
        right = any(holds(texts.get(key, ""), keywords) for texts in (hints, warnings))
        for row in (kind, f"{kind}: {names[0]}") if kind in REPEATS else (kind,):
            total[row] += 1
            hinted[row] += key in hints
            helped[row] += right
    figures = {
        "recurring": [helped["recurring"], total["recurring"]],
        "convention": [helped["convention"], total["convention"]],
        "noise": [hinted["one-off"], total["one-off"]],
        "hints": len(hints),
        "false_hints": len(hints.keys() - failures.keys()),
        "false_warnings": len(warnings.keys() - failures.keys()),
        "stored": len(gotchas),
        "listed": sum(gotcha.get("scope") != "one-off" for gotcha in gotchas),
    }
    rows = [*sorted(total.keys() - set(KINDS)), *KINDS]
    table = [f"{row:40}{total[row]:9}{hinted[row]:9}{helped[row]:9}" for row in rows]
    return figures, [f"{'':40}{'failures':>9}{'hinted':>9}{'helped':>9}", *table]


def baseline(calls: list[Call], labels: Json) -> Json:
    """For a stub that hints whenever the same command line has failed before: the repeats that it meets, and noise."""
    failed_before, total, hinted = set(), Counter[str](), Counter[str]()
    for call in calls:
        if call.failed:
            kind = labels["failures"][call.id]["kind"]
            total[kind] += 1
            hinted[kind] += call.input["command"] in failed_before
            failed_before.add(call.input["command"])
    kinds = {"recurring_hinted": "recurring", "convention_hinted": "convention", "noise": "one-off"}
    return {name: [hinted[kind], total[kind]] for name, kind in kinds.items()}


def all_gotchas(daemon: Daemon) -> list[Json]:
    projects = [project["id"] for project in daemon.call("projects")]
    found = {gotcha["id"]: gotcha for key in projects for gotcha in daemon.call("gotchas", project=key)}
    return list(found.values())


def main() -> None:
    parser = scorer_parser(__doc__)
    add = parser.add_argument
    add("--corpus", type=Path, required=True, metavar="CLONE", help="a clone of github.com/entireio/cli")
    add("--json", action="store_true", help="print only the figures, as one object")
    add("--dump", type=Path, metavar="FILE", help="save all said and stored (transcript text: never commit it)")
    args = parser.parse_args()
    labels = json.loads(LABELS.read_bytes())
    if git(args.corpus, "cat-file", "-e", labels["commit"], check=False).returncode != 0:
        sys.exit(f"{args.corpus} lacks commit {labels['commit']} of {labels['repo']}")
    calls = load_calls(args.corpus, labels)
    if odd := labels["failures"].keys() ^ {call.id for call in calls if call.failed}:
        sys.exit(f"the labels and the corpus differ by {len(odd)} failures, such as {min(odd)}")
    with serving(args.bin) as daemon:
        replay = Replay(daemon, daemon.scratch)
        for number, call in enumerate(calls):
            replay.play(number, call)
        gotchas = all_gotchas(daemon)
    if args.dump:
        dump = {"said": [asdict(item) for item in replay.said], "gotchas": gotchas}
        args.dump.write_text(json.dumps(dump), encoding="utf-8")
    figures, table = score(replay.said, gotchas, labels)
    trivial = baseline(calls, labels)
    if args.json:
        print(json.dumps({**figures, "same_command_baseline": trivial}))
    else:
        print(*table, summary(figures), f"same-command baseline: {summary(trivial)}", sep="\n")


if __name__ == "__main__":
    main()
