"""A headless Chromium that reaches nothing but loopback, driven through its debugging pipe."""

import base64
import json
import os
import socket
import subprocess
from itertools import count

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
--disable-component-update --no-proxy-server --remote-debugging-pipe --window-size=1500,800""".split()


class Browser:
    def __init__(self, program, profile, env):
        argv = [
            program,
            *FLAGS,
            f"--user-data-dir={profile}",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        if os.geteuid() == 0:
            argv.append("--no-sandbox")
        self._pipe, theirs = socket.socketpair()
        with theirs:  # It reads descriptor 3 and writes 4.
            argv = ["sh", "-c", 'exec "$@" 3<&0 4<&0 </dev/null >/dev/null 2>&1', "sh", *argv]
            self._process = subprocess.Popen(argv, stdin=theirs, env=env)
        self._pipe.settimeout(120)
        self._ids, self._received, self._page = count(1), b"", {}

    def open(self, url, cookies):
        target = self._call("Target.createTarget", url="about:blank")
        self._page = self._call("Target.attachToTarget", flatten=True, **target)
        for name, value in cookies.items():
            self._call("Network.setCookie", name=name, value=value, url=url)
        self._call("Page.navigate", url=url)

    def screenshot(self):
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])

    def close(self):
        self._pipe.close()
        self._process.terminate()
        self._process.wait()

    def _call(self, method, **params):
        number = next(self._ids)
        self._pipe.sendall(
            json.dumps({"id": number, "method": method, "params": params, **self._page}).encode() + b"\0"
        )
        while True:
            while b"\0" not in self._received:
                chunk = self._pipe.recv(1 << 20)
                assert chunk, "Chromium has ended"
                self._received += chunk
            message, _, self._received = self._received.partition(b"\0")
            if (reply := json.loads(message)).get("id") == number:
                return reply["result"]
