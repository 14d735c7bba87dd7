"""Runs one case in this process, and ends all that the case started.

python -m tests.cases.attempt BIN GROUP.case
"""

import signal
import sys

from tests.cases.run import CASES
from tests.cases.support import User


def main(binary, name):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("the case took too long"))
    with User(binary) as user:
        CASES[name](user)


if __name__ == "__main__":
    main(*sys.argv[1:])
