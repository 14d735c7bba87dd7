"""Replays recorded stories against agentlearnd and scores the hints that it gives.

    python -m tests.stories.score [-v] [FOLDER_OR_FILE ...]

Each story gets a daemon of its own, so nothing learned in one reaches another. Its file changes are made for real; its
commands are not run, only reported. See README.md.
"""

import json
import re
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tests.support.misses import rewrite_misses
from tests.support.scoring import MAX_FIX_CHARS, Daemon, git, json_files, scorer_parser, serving, summary

Json = dict[str, Any]

STORIES = Path(__file__).parent
KNOWN_MISSES = STORIES / "known_misses.txt"
MEASURES = ("helped", "held_back", "stories")
# File times are coarse. This much on each side shows whether a change came during a command or between two.
PAUSE_S = 0.035
DISK_FIELDS = ("writes", "executable", "git")
UNQUOTE = str.maketrans("", "", "\"'`")


@dataclass(frozen=True)
class Check:
    """One expectation, and what the daemon made of it."""

    number: int
    step: Json
    fix: str | None

    @property
    def measure(self) -> str:
        return "helped" if self.step["expect"].get("says") else "held_back"

    @property
    def fault(self) -> str | None:
        return find_fault(self.fix, self.step["expect"])

    @property
    def misleads(self) -> bool:
        return self.fix is not None and self.fault is not None


@dataclass(frozen=True)
class Outcome:
    name: str
    kind: str
    checks: list[Check]

    @property
    def is_right(self) -> bool:
        return all(check.fault is None for check in self.checks)

    def without_hints(self) -> "Outcome":
        return replace(self, checks=[replace(check, fix=None) for check in self.checks])


def position(phrase: str | list[str], text: str) -> int | None:
    """Where `text` first holds the phrase, or any of a list of them, as whole words."""
    choices = [phrase] if isinstance(phrase, str) else phrase
    found = re.search("|".join(rf"(?<!\w){re.escape(choice)}(?!\w)" for choice in choices), text)
    return found.start() if found else None


def find_fault(fix: str | None, expect: Json) -> str | None:
    """Say how a hint's text, or its absence, falls short; None if it does not."""
    says = expect.get("says", [])
    if fix is None:
        return "no hint" if says else None
    if expect.get("silent"):
        return "should be silent"
    if len(fix) > MAX_FIX_CHARS:
        return "too long"
    fix = fix.translate(UNQUOTE)
    for phrase in expect.get("never", []):
        if position(phrase, fix) is not None:
            return f"says {phrase!r}"
    starts = []
    for phrase in says:
        if (start := position(phrase, fix)) is None:
            return f"lacks {phrase!r}"
        starts.append(start)
    for phrase in expect.get("not_first", []):
        if position(phrase, fix[: min(starts)]) is not None:
            return f"leads with {phrase!r}"
    return None


class Replay:
    """One story's folders on disk, and the reports sent about them."""

    def __init__(self, daemon: Daemon, root: Path) -> None:
        self._daemon, self._root = daemon, root

    def play(self, steps: list[Json]) -> Iterator[Check]:
        for number, step in enumerate(steps):
            started_at = time.time()
            if any(field in step for field in DISK_FIELDS):
                time.sleep(PAUSE_S)
                self._change_disk(step)
                time.sleep(PAUSE_S)
            if "run" in step:
                fix = self._report(step, started_at)
                if "expect" in step:
                    yield Check(number, step, fix)

    def _report(self, step: Json, started_at: float) -> str | None:
        """Report one recorded command and return the text of the hint, if any."""
        cwd, finished_at = self._root / step["cwd"], time.time()
        hint = self._daemon.report(
            cwd,
            command=self._placed(step["run"]),
            exit_code=step["exit"],
            output=self._placed(step["output"]),
            session=step["session"],
            env={name: value and self._placed(value) for name, value in step.get("env", {}).items()},
            duration_ms=(finished_at - started_at) * 1000,
            finished_at=finished_at,
        )
        return hint["fix"].replace(str(self._root), "{root}") if hint else None

    def _change_disk(self, step: Json) -> None:
        for name, text in step.get("writes", {}).items():
            self._write(name, text)
        for name, executable in step.get("executable", {}).items():
            (self._root / name).chmod(0o755 if executable else 0o644)
        for name, change in step.get("git", {}).items():
            self._change_repository(self._root / name, change)

    def _write(self, name: str, text: str | None) -> None:
        path = self._root / name
        if name.endswith("/"):
            if text is None:
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.mkdir(parents=True, exist_ok=True)
        elif text is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self._placed(text).encode())

    def _change_repository(self, folder: Path, change: Json) -> None:
        if "origin" in change:
            git(folder, "init", "-q", "--template=", "-b", change["branch"])
            git(folder, "remote", "add", "origin", change["origin"])
        elif "branch" in change:
            git(folder, "checkout", "-q", "-B", change["branch"])
        if change.get("commit"):
            git(folder, "add", "-A")
            git(folder, "commit", "-q", "--allow-empty", "-m", "work")

    def _placed(self, text: str) -> str:
        return text.replace("{root}", str(self._root))


def judge(binary: Path, path: Path) -> Outcome:
    story = json.loads(path.read_bytes())
    with serving(binary) as daemon:
        checks = list(Replay(daemon, daemon.scratch / "src").play(story["steps"]))
    return Outcome(path.stem, story["kind"], checks)


def tally(outcomes: list[Outcome]) -> Json:
    """Give [count, out of] for each measure, and for the hints that were wrong."""
    checks = [check for outcome in outcomes for check in outcome.checks]
    marks: dict[str, list[bool]] = {measure: [] for measure in MEASURES}
    for check in checks:
        marks[check.measure].append(check.fault is None)
    marks["stories"] = [outcome.is_right for outcome in outcomes]
    marks["wrong_hints"] = [check.misleads for check in checks]
    return {measure: [sum(values), len(values)] for measure, values in marks.items()}


def misses(outcome: Outcome) -> Iterator[str]:
    for check in outcome.checks:
        if check.fault:
            yield f"MISS {outcome.name} step {check.number} `{check.step['run']}`: {check.fault}"
            if check.fix is not None:
                yield f"     hint: {check.fix!r}"
            yield f"     why:  {check.step['expect']['why']}"


def main() -> None:
    parser = scorer_parser(__doc__)
    parser.add_argument("stories", nargs="*", type=Path, default=[STORIES], help="default: all")
    parser.add_argument("--write-misses", action="store_true", help=f"bring {KNOWN_MISSES.name} up to date")
    parser.add_argument("--jobs", type=int, default=2, help="how many stories to replay at once")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every miss")
    parser.add_argument("--json", action="store_true", help="print the scores as JSON")
    args = parser.parse_args()
    paths = json_files(args.stories)
    if not paths:
        parser.error("no stories found")
    with ThreadPoolExecutor(args.jobs) as pool:
        outcomes = list(pool.map(partial(judge, args.bin), paths))
    if args.write_misses:
        wrong = [outcome.name for outcome in outcomes if not outcome.is_right]
        rewrite_misses(KNOWN_MISSES, [outcome.name for outcome in outcomes], wrong)

    kinds = sorted({outcome.kind for outcome in outcomes})
    scores = {kind: tally([outcome for outcome in outcomes if outcome.kind == kind]) for kind in kinds}
    scores["all"] = tally(outcomes)
    scores["never_hinting"] = tally([outcome.without_hints() for outcome in outcomes])
    missed = [line for outcome in outcomes for line in misses(outcome)] if args.verbose else []
    if args.json:
        print(json.dumps({**scores, "misses": missed} if args.verbose else scores))
        return
    for line in missed:
        print(line)
    for kind, score in scores.items():
        print(f"{kind:<15}{summary(score)}")


if __name__ == "__main__":
    main()
