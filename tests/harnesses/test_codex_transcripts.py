"""What older versions of Codex wrote, and what it compresses."""

import bz2
import gzip
import lzma
from importlib import import_module

import pytest

from agentlearnd.harnesses import packing
from tests.support.transcripts import SAMPLES, digest, write_rows

zstd = import_module(packing.ZSTD)
SEARCH = {"type": "web_search_call", "status": "completed", "action": {"type": "search", "query": "toml"}}


def row(second, kind, **payload):
    return {"timestamp": f"2026-06-01T10:{second // 60:02}:{second % 60:02}Z", "type": kind, "payload": payload}


def usage(second, number):
    info = {"total_token_usage": {"input_tokens": 100 * number}, "last_token_usage": {"input_tokens": 100}}
    return row(second, "event_msg", type="token_count", info=info)


def rollout(folder, name, start, copied, **meta):
    """It copies some responses, and spends 200 tokens."""
    copy = [usage(start, number + 1) for number in range(copied)]
    own = [usage(start + 5, copied + 1), usage(start + 9, copied + 2)]
    write_rows(folder / f"{name}.jsonl", [row(start, "session_meta", id=name, cwd="/app", **meta), *copy, *own])


def test_forks_and_sub_agents_count_only_what_they_spent(tmp_path):
    rollout(tmp_path, "first", 0, 0)
    rollout(tmp_path, "unrelated", 20, 0)
    rollout(tmp_path, "fork", 60, 2, forked_from_id="first")
    rollout(tmp_path, "helper", 120, 4, source={"subagent": {"thread_spawn": {"parent_thread_id": "fork"}}})
    found = {session["id"]: (session["parent"], session["total_tokens"]) for session in digest(tmp_path)[0]}
    assert found == {"first": (None, 200), "unrelated": (None, 200), "fork": (None, 200), "helper": ("fork", 200)}
    assert digest(tmp_path / "helper.jsonl")[0][0]["total_tokens"] == 200


def test_built_in_calls_are_counted_once_and_other_rows_are_unknown(tmp_path):
    shell = {"type": "local_shell_call", "call_id": "c", "action": {"command": ["bash", "-lc", "make"]}}
    result = {"type": "function_call_output", "call_id": "c", "output": "Exit code: 2\nOutput:\nno"}
    rows = [row(1, "response_item", **item) for item in (SEARCH, SEARCH, shell, result)]
    write_rows(tmp_path / "a.jsonl", [row(0, "session_meta", id="a"), *rows, row(2, "response_item", type="novel")])
    write_rows(tmp_path / "b.jsonl", [row(9, "session_meta", id="b", forked_from_id="a"), *rows])
    (found,), tally = digest(tmp_path)
    assert found["calls_by_kind"] == {"web": 2, "build": 1}
    assert (found["shell_calls"], tally.unknown_records) == ([{"command": "make", "exit_code": 2}], 1)


@pytest.mark.parametrize("packer", [zstd, gzip, lzma, bz2])
@pytest.mark.parametrize("agent", ["codex", "claude-code"])
def test_a_compressed_transcript_reads_like_the_plain_one(tmp_path, agent, packer):
    plain = next((SAMPLES / agent).glob("*.jsonl"))
    content = plain.read_bytes()
    (tmp_path / "packed").write_bytes(packer.compress(content[:5000]) + packer.compress(content[5000:]))
    assert digest(tmp_path)[0] == digest(plain)[0]


def test_one_that_cannot_be_unpacked_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "MAX_PACKED_LINE_BYTES", 1 << 18)
    content = next((SAMPLES / "codex").glob("*.jsonl")).read_bytes()
    files = {
        "cut.jsonl.gz": gzip.compress(content)[:-200],
        "cut.jsonl.zst": zstd.compress(content)[:-200],
        "damaged.jsonl.zst": zstd.compress(content)[:4] + bytes(range(200)),
        "huge.jsonl.zst": zstd.compress(b"x" * (1 << 20)),
        "other.jsonl.lz4": b"\x04\x22\x4d\x18\0",
    }
    for name, packed in files.items():
        (tmp_path / name).write_bytes(packed)
    assert sorted(digest(tmp_path)[1].unreadable) == [str(tmp_path / name) for name in files]
