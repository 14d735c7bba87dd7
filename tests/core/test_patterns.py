from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlearnd.core.history.patterns import mine, normalise
from agentlearnd.core.learning.closure import Diagnosis


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        ("cannot open /tmp/a1/x.lock.", "cannot open <path>."),
        ("cannot open '~/.cache/x' or \"../b\"", "cannot open '<path>' or \"<path>\""),
        (r"cannot open C:\Users\me\x.txt", "cannot open <path>"),
        ("src/app.py:12:5: bad indent", "<path>: bad indent"),
        ("app.py:12: bad indent", "<path>: bad indent"),
        ("no rule for build/out/x", "no rule for <path>"),
        ("import file:///srv/a.js failed", "import <path> failed"),
        ("GET https://example.test:8443/v1/items/7?x=1 failed", "GET https://example.test:<n><path> failed"),
        ("job 123e4567-E89B-12d3-a456-426614174000 is gone", "job <uuid> is gone"),
        ("job_123e4567-e89b-12d3-a456-426614174000 is gone", "job_<uuid> is gone"),
        ("run 01ARZ3NDEKTSV4RRFFQ69G5FAV is gone", "run <ulid> is gone"),
        ("bad object 4f9c2ab at 0x7ffe12", "bad object <digest> at <digest>"),
        (f"sha256:{sha256(b'').hexdigest()} differs", "sha256:<digest> differs"),
        ("call toolu_01XyZ9kQ2mNp7Rt and call_aBkQzRtYpLmN4wXcVdEs", "call toolu_<id> and call_<id>"),
        ("timed out after 30.5s on worker-3,  try\t2", "timed out after <n>s on worker-<n>, try <n>"),
        ("expired at 2025-01-02T03:04:05.678Z", "expired at <time>"),
        ("error[E0432]: unresolved import on line 7", "error[E0432]: unresolved import on line <n>"),
        ("[Errno 13] Permission denied: '/a/b'", "[Errno 13] Permission denied: '<path>'"),
    ],
)
def test_what_varies_is_masked(cause, expected):
    assert normalise(cause) == expected


@pytest.mark.parametrize(
    "cause",
    [
        "error TS2304: Cannot find name 'Base64UrlEncoder'",
        "ORA-00942: table or view does not exist",
        "SQLSTATE[42P01] and ERROR 1045",
        "HTTP 404, then 503 Service Unavailable, then status: 429",
        "exited with code 137 after signal 9",
        "error 0x80070005 ENOENT",
        "No module named 'google.protobuf' in python3.11",
        "Cannot find module '@scope/pkg' or 'lodash/fp'",
        "I/O error: utf8 x509v3 read/write",
        "fatal error: stdio.h: No such file",
    ],
)
def test_error_codes_and_names_are_kept(cause):
    assert normalise(cause) == cause


def diagnosis(number, cause, kind="policy", status="supported", session="a"):
    times = {"failed_at": float(number), "closed_at": 99.0}
    blank = dict.fromkeys(("project", "evidence", "reason", "fingerprint", "source"), "")
    named = {"id": f"d{number}", "command": f"make {session}", "session": session}
    return Diagnosis(status=status, type=kind, root_cause=cause, failures=2, **times, **blank, **named)


DIAGNOSES = [
    diagnosis(1, "wrote /etc/a", session="b"),
    diagnosis(2, "wrote /etc/b"),
    diagnosis(3, "wrote /etc/c"),
    diagnosis(4, "wrote /etc/d", kind="control_flow"),
    diagnosis(5, "wrote /etc/e", status="inconclusive"),
    diagnosis(6, "got HTTP 404"),
    diagnosis(7, "got HTTP 500"),
]


def test_groups_go_by_type_and_cause_and_leave_the_inconclusive_apart():
    mined = mine(DIAGNOSES)
    assert [pattern.diagnoses for pattern in mined.patterns] == [("d1", "d2", "d3"), ("d4",), ("d6",), ("d7",)]
    assert mined.inconclusive == ("d5",)
    top = mined.patterns[0]
    assert (top.count, top.failures, top.first_at, top.last_at) == (3, 6, 1, 3)
    assert (top.sessions, top.commands) == (("a", "b"), ("make a", "make b"))
    assert top.fingerprint == sha256(b"policy\0wrote <path>").hexdigest()


@given(st.permutations(DIAGNOSES))
def test_the_order_given_does_not_matter(shuffled):
    assert mine(shuffled) == mine(DIAGNOSES)


@given(st.uuids(), st.integers(0, 10**12), st.binary())
def test_any_uuid_number_and_digest_is_masked(uuid, number, content):
    assert normalise(f"{uuid} took {number} at {sha256(content).hexdigest()}") == "<uuid> took <n> at <digest>"
