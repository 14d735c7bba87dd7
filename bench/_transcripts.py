"""A history of any size, made of the samples with fresh ids and project folders."""

import math
import re
import uuid

from tests.support.transcripts import SAMPLE_NAMES, SAMPLE_ROOT, SAMPLES

PROJECTS = 20
_UUID = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?=(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_SHORT_ID = re.compile(r'"id":"[0-9a-f]{8}(?=")')
_ID = re.compile(r'(?<=["/-])(toolu_|call_|msg_|resp_|aed3e3|[a-z_]+?__)(?=\w*\d)')


def _templates():
    """Each JSON Lines sample's files, as names and texts with a NUL in each id, where a copy puts its tag."""
    for name in SAMPLE_NAMES:
        folder = SAMPLES / name
        for path in folder.rglob("*.jsonl") if folder.name == "subagent" else folder.glob("*.jsonl"):
            relative = str(path.relative_to(folder)).replace("events.jsonl", "\0/events.jsonl")
            texts = (f"{name.replace('/', '-')}/chats/{relative}", _SHORT_ID.sub("\\g<0>\0", path.read_text()))
            yield [_ID.sub("\\1\0", _UUID.sub("\\g<0>\0", text)) for text in texts]


def write_history(folder, projects, megabytes):
    templates = list(_templates())
    for number in range(math.ceil(megabytes * 1e6 / sum(len(text) for _, text in templates))):
        tag, root = uuid.uuid4().hex[:8], f"{projects}/app{number % PROJECTS}"
        for name, text in templates:
            path = folder / f"app{number % PROJECTS}" / name.replace("\0", tag).replace("session-", f"session-{tag}-")
            path.parent.mkdir(parents=True, exist_ok=True)
            if name.startswith("gemini") and number < PROJECTS:
                (folder / f"app{number % PROJECTS}" / name.partition("/")[0] / ".project_root").write_text(root)
            path.write_text(text.replace("\0", tag).replace(SAMPLE_ROOT, root))
    return folder
