"""Run the daemon in the foreground. Other commands start it by themselves when they need it."""

import argparse
import os


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--background", action="store_true", help="log to a file, as when a hook starts the daemon")


def run(args: argparse.Namespace) -> int:
    from agentlearnd.config.places import find_places
    from agentlearnd.server.instance import HANDOVER, Instance
    from agentlearnd.server.lean import import_libraries
    from agentlearnd_client.system import close_inherited

    os.umask(0o077)
    if args.background and HANDOVER not in os.environ:
        # Whatever started us may wait for a pipe to close, or for a lock of its own to be let go.
        close_inherited()
    # Listening comes before the slow imports, so that early reports wait in the backlog and are not lost.
    instance = Instance(find_places())
    os.chdir("/")
    try:
        import_libraries()
        import uvloop

        from agentlearnd.server.daemon import serve
        from agentlearnd.server.logs import start_logging

        start_logging(instance.places.log if args.background else None)
        if uvloop.run(serve(instance)):
            instance.hand_over(["--background"] if args.background else [])
    finally:
        instance.release()
    # The config watcher sleeps in native code, and would abort the process if it woke during interpreter shutdown.
    os._exit(0)
