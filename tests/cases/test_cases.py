"""Each black-box case is a test. Those in known_misses.txt are expected to fail."""

import pytest

from tests.cases.run import CASES, KNOWN_MISSES, attempt
from tests.support.misses import read_misses
from tests.support.user import BIN, need

MISSES = read_misses(KNOWN_MISSES)
EXPECTED_TO_FAIL = pytest.mark.xfail(reason="a known miss", strict=True)


@pytest.mark.yardstick
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=EXPECTED_TO_FAIL) if name in MISSES else name for name in CASES]
)
def test_case(name):
    if name.startswith("terminals."):
        need("zsh")
    if trace := attempt(BIN / "agentlearnd", name):
        pytest.fail(f"{CASES[name].__doc__}\n\n{trace}", pytrace=False)


def test_every_known_miss_names_a_case():
    assert not MISSES - set(CASES)
