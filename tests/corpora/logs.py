"""Scores how often the error that agentlearnd picks lies in the chunk that a person labelled as why a build failed.

    python -m tests.corpora.logs --data CLONE [--whole] [--misses]

The data is LogChunks (Brandt et al., MSR 2020), read in place from a clone of github.com/lacinoire/master-thesis.
The product sees one command's output, so each Travis log is cut to the failed command that holds the chunk (to the
first failed command, or not at all, if none does), and Travis's own lines go. `--whole` gives whole logs instead.
Every method gets the same text and names one line, whose text must be in the chunk. The product's error is traced to
the line that shares most word pairs with it. Each error is also added as a gotcha of its repository, to see which later
logs get a hint; "same" and "unlike" there go by the chunks' words, and are no human label.
It scores half of the repositories. The other half judges releases, so do not read it or tune on it.
"""

import hashlib
import html
import re
import subprocess
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from agentlearnd.core.diagnosis.silence import NO_ERROR_SHOWN
from tests.support.scoring import git, scorer_parser, serving

LABELS, LOGS = "tool/example-sets/BuildFailureReason", "tool/samples"
MAX_SENT = 900_000
UNLIKE = 0.3
ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\n]*\x07|[()].)?")
FAILED = re.compile(r'The command ".*?" (?:failed and )?exited with ([1-9]\d*)', re.S)
TRAVIS = re.compile(r"travis_(?:time|fold):[^\r\n]*\r?(?:\x1b\[0K)?")
VERDICT = re.compile(
    r'^.*(?:The command ".*(?:exited with \d|failed)|Done\. Your build exited|Your build has been stopped).*$', re.M
)


def git_text(data, *args):
    return git(data, *args).stdout.decode(errors="replace")


def examples(data):
    for file in git_text(data, "ls-tree", "-r", "-z", "--name-only", "HEAD", LABELS).split("\0")[:-1]:
        labels = git_text(data, "show", f"HEAD:{file}")  # It holds escapes, so it is not XML.
        for path, chunk in re.findall(r"<InputPath>(.*?)</InputPath>.*?<Output>(.*?)</Output>", labels, re.S):
            yield html.unescape(path), html.unescape(chunk)


def words(text):
    return re.findall(r"\w+", ESCAPE.sub("", text))


def lines_of(text):
    return [line for line in re.split(r"[\r\n]+", ESCAPE.sub("", text)) if re.search(r"\w", line)]


def flat(text):
    return f" {' '.join(words(text))} "


def holds(text, chunk):
    longest = max(lines_of(chunk), key=len, default="")
    return longest.strip() in ESCAPE.sub("", text) or flat(longest).strip() in flat(text)


def failed_command(log, chunk):
    """(output, exit code)"""
    found = []
    for section in log.split("travis_time:start:")[1:]:
        output, _, after = section.partition("travis_time:end:")
        if failed := FAILED.search(after[:20000]):
            found.append((output.partition("\n")[2], int(failed[1])))
    return next(
        (one for one in found if holds(one[0], chunk)), found[0] if found and not holds(log, chunk) else (log, 1)
    )


def traced(error, lines):
    """The line that an error was mostly made of. What follows ` · ` is an aside, and earns nothing."""
    if NO_ERROR_SHOWN in error:  # These words are the product's own, and meet the log's only by chance.
        return ""
    own = words(error.partition(" · ")[0])
    pairs, long = set(pairwise(["", *own, ""])), sorted(dict.fromkeys(own), key=len)[-6:]
    near = (line for line in dict.fromkeys(lines) if any(word in line for word in long))
    return max(near, key=lambda line: (len(pairs & set(pairwise(["", *words(line), ""]))), -len(line)), default="")


def in_chunk(line, chunk):
    edges = lines_of(chunk)[:1] + lines_of(chunk)[-1:]  # A chunk may begin or end inside a line.
    is_edge = any(len(words(edge)) > 2 and flat(edge) in flat(line) for edge in edges)
    return bool(words(line)) and (flat(line) in flat(chunk) or is_edge)


def likeness(one, other):
    one, other = ({word for word in words(chunk) if not re.search(r"\d", word)} for chunk in (one, other))
    return len(one & other) / max(len(one | other), 1)


def baselines(lines):
    errors = [line for line in lines if "error" in line.lower()]
    loud = [line for line in lines if re.search(r"\b(?:error|fail(?:ed|ure)?|fatal)\b|Error\b|Exception\b", line, re.I)]
    last = lines[-1] if lines else ""
    return {
        "last line": last,
        'first line with "error"': (errors or [last])[0],
        'last line with "error"': (errors or [last])[-1],
        "first error/fail/fatal word": (loud or [last])[0],
        "last error/fail/fatal word": (loud or [last])[-1],
    }


def product(daemon, cwd, number, output, exit_code):
    """Returns the error that the daemon picks, and whether it hinted an earlier log's fix."""
    cwd.mkdir(exist_ok=True)
    if len(output) > MAX_SENT:
        output = output[: MAX_SENT // 4] + "\n...\n" + output[-MAX_SENT // 2 :]
    hint = daemon.report(cwd, command="./ci.sh", exit_code=exit_code, output=output, session=f"s{number}")
    error = daemon.call("why", cwd=str(cwd)).get("error") or ""
    if error and not hint:
        daemon.call("add", cwd=str(cwd), error=error, fix=f"see log {number}")
    return error, hint is not None


def failed_builds(data, whole, left_out):
    """Yields (path, chunk, output, exit code) for the open half of the repositories, and counts what it leaves out."""
    for path, chunk in examples(data):
        if hashlib.sha256(path.split("/")[1].encode()).digest()[0] % 2:
            continue
        try:
            log = git_text(data, "show", f"HEAD:{LOGS}/{path}")
        except subprocess.CalledProcessError:
            left_out["not in the clone"] += 1
            continue
        output, exit_code = (log, 1) if whole else failed_command(log, chunk)
        output = TRAVIS.sub("", output if whole else VERDICT.sub("", output))
        if words(chunk) and holds(output, chunk):
            yield path, chunk, output, exit_code
        else:
            left_out["chunk not in the output"] += 1


def novelty(chunk, earlier):
    """Whether a chunk is the "same" as an earlier one of its repository, "unlike" them all, or neither."""
    closest = max((likeness(chunk, other) for other in earlier), default=UNLIKE)
    if closest == 1:
        return "same"
    return "unlike" if closest < UNLIKE else "neither"


def main():
    parser = scorer_parser(__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="CLONE")
    parser.add_argument("--whole", action="store_true", help="give whole logs")
    parser.add_argument("--misses", action="store_true", help="print every miss (log text: never commit it)")
    args = parser.parse_args()
    if not git(args.data, "ls-tree", "HEAD", LABELS, check=False).stdout:
        parser.error(f"{args.data} is no clone of lacinoire/master-thesis")
    hits, met, hinted, left_out, seen = Counter(), Counter(), Counter(), Counter(), defaultdict(list)
    with serving(args.bin) as daemon:
        for number, (path, chunk, output, exit_code) in enumerate(failed_builds(args.data, args.whole, left_out)):
            lines, repository = lines_of(output), path.split("/")[1]
            error, got_hint = product(daemon, daemon.scratch / "home" / repository, number, output, exit_code)
            answers = {"agentlearnd": traced(error, lines), **baselines(lines)}
            right = {name: int(in_chunk(line, chunk)) for name, line in answers.items()}
            hits.update(right)
            hits["a random line"] += min(len(lines_of(chunk)) / len(lines), 1)
            kind = novelty(chunk, seen[repository])
            seen[repository].append(chunk)
            met[kind] += 1
            hinted[kind] += got_hint
            if args.misses and not right["agentlearnd"]:
                print(f"{path}\n  said:  {error[:200]}\n  chunk: {' | '.join(lines_of(chunk))[:200]}")
    for name, count in hits.items():
        print(f"{name:30} {count:4.0f} of {met.total()}  {count / met.total():6.1%}")
    print(f"the same chunk as an earlier log's: hinted in {hinted['same']} of {met['same']}")
    print(f"a chunk unlike every earlier one: hinted all the same in {hinted['unlike']} of {met['unlike']}")
    print(f"left out: {dict(left_out)}")


if __name__ == "__main__":
    main()
