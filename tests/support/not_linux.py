"""Appended to a copy of the client's `__init__`, which all our processes import: takes the Linux-only calls away."""


def _leave_linux():
    import _socket
    import fcntl
    import os
    import sys
    import time

    from agentlearnd_client import system

    system.IS_LINUX = False
    os.environ["AGENTLEARND_PORTABLE"] = "1"
    for module, names in (
        (os, ("pidfd_open", "pipe2", "eventfd", "memfd_create", "O_PATH", "O_TMPFILE")),
        (fcntl, ("F_OFD_SETLK", "F_SETPIPE_SZ")),
        (_socket, ("SO_PEERCRED", "MSG_NOSIGNAL")),
        (time, ("CLOCK_BOOTTIME",)),
    ):
        for name in names:
            vars(module).pop(name, None)

    def refuse(event, args):
        if event == "ctypes.dlsym" and args[1] in ("prctl", "malloc_trim"):
            raise AttributeError(args[1])
        if event in ("open", "os.listdir") and str(args[0]).startswith("/proc"):
            frame = sys._getframe()
            while frame and not frame.f_globals.get("__name__", "").startswith("psutil"):
                frame = frame.f_back
            if frame is None:  # psutil has other ways on other systems.
                raise FileNotFoundError(args[0])

    sys.addaudithook(refuse)


_leave_linux()
