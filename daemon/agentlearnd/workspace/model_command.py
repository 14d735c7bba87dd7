"""Runs the user's model command once: the prompt on stdin, in a folder of its own, for a limited time."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from agentlearnd.core.errors import UserError

MAX_REPLY_BYTES = 1 << 20


def ask_model(
    argv: Sequence[str], prompt: str, timeout: float, variables: Mapping[str, str], files: Mapping[str, str]
) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, **variables, "AGENTLEARND_DISABLE": "1"}
    program = os.path.abspath(os.path.expanduser(argv[0])) if "/" in argv[0] else argv[0]
    with (
        tempfile.TemporaryDirectory(prefix="agentlearnd-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as errors,
    ):
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        try:
            process = subprocess.Popen(
                [program, *argv[1:]],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=errors,
                cwd=folder,
                env={**env, "PWD": folder},
                start_new_session=True,
            )
        except OSError as error:
            raise UserError(f"cannot run the model command {argv[0]}: {error.strerror}") from None
        try:
            process.communicate(prompt.encode(), timeout)
        except subprocess.TimeoutExpired:
            raise UserError(f"the model command gave no answer within {timeout:g} s") from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        printed = [os.pread(file.fileno(), MAX_REPLY_BYTES, 0).decode("utf-8-sig", "replace") for file in (out, errors)]
    return subprocess.CompletedProcess(argv, process.returncode, *printed)
