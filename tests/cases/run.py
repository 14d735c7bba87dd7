"""Runs black-box cases against any build of agentlearnd. Exits 0 when it is right in all of them.

    python -m tests.cases.run [--bin PATH] [--write-misses] [GROUP | GROUP.case ...]

A group is a module, and a case is a public function in it that takes a `support.User`. Needs git, bash and zsh.
"""

import argparse
import inspect
import subprocess
import sys
from pathlib import Path

from tests.cases import generalising, learning, safety, terminals, transcripts
from tests.support.misses import rewrite_misses

KNOWN_MISSES = Path(__file__).with_name("known_misses.txt")
REPOSITORY = Path(__file__).parents[2]
LIMIT_S = 240


def cases_of(group):
    prefix = group.__name__.rpartition(".")[2]
    own = {name: case for name, case in vars(group).items() if inspect.getmodule(case) is group}
    return {f"{prefix}.{name}": case for name, case in own.items() if not name.startswith("_")}


CASES = {
    name: case
    for group in (safety, learning, generalising, terminals, transcripts)
    for name, case in cases_of(group).items()
}


def attempt(binary, name):
    """Returns the traceback of a case that fails, or None. A `User` ends all descendants, so it gets a process."""
    argv = [sys.executable, "-m", "tests.cases.attempt", str(binary), name]
    with subprocess.Popen(argv, cwd=REPOSITORY, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as case:
        try:
            trace = case.communicate(timeout=LIMIT_S)[1]
        except subprocess.TimeoutExpired:
            case.terminate()
            trace = case.communicate()[1]
    return (trace or f"exit code {case.returncode}") if case.returncode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="GROUP | GROUP.case", help="default: all")
    parser.add_argument("--bin", type=Path, default=Path(sys.executable).with_name("agentlearnd"))
    parser.add_argument("--write-misses", action="store_true", help=f"bring {KNOWN_MISSES.name} up to date")
    args = parser.parse_args()
    chosen = [] if args.names else list(CASES)
    for wanted in args.names:
        found = [name for name in CASES if wanted in (name, name.partition(".")[0])]
        chosen += found or parser.error(f"there is no group or case {wanted}")

    missed = []
    for name in chosen:
        if trace := attempt(args.bin.absolute(), name):
            missed.append(name)
            print(f"MISS {name}: {trace.splitlines()[-1][:300]}", flush=True)
    print(f"{len(chosen) - len(missed)}/{len(chosen)} right")
    if args.write_misses:
        rewrite_misses(KNOWN_MISSES, chosen, missed)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
