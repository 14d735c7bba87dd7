"""Finds the corrections in sessions that hooks have followed. Their gotchas were learned as they happened."""

from collections.abc import Collection

from agentlearnd.config.places import find_places
from agentlearnd.config.settings import load_settings
from agentlearnd.harnesses.reading import Tally
from agentlearnd.harnesses.transcripts import families, find_files, sources_in
from agentlearnd.services.history.mining.replaying import Replayer
from agentlearnd.services.history.mining.sending import Sender
from agentlearnd_client.connection import Connection

ID_CHARS_IN_PATH = 8  # Every agent that keeps a file for each session puts at least these in its path.


def mine_corrections(daemon: Connection, sessions: Collection[str]) -> None:
    """No other session is read, and no transcript is marked as mined."""
    mined, tally = daemon.call("history.mined"), Tally()
    marks = [session[:ID_CHARS_IN_PATH] for session in sessions]
    files = [file for file in find_files(None, tally) if file.endswith(".db") or any(mark in file for mark in marks)]
    replayer = Replayer(load_settings(find_places().config_file), "", False, mined["pauses"])
    sender = Sender(daemon, mined["settings"])
    for family in families(source for file in files for source in sources_in(file, tally)).values():
        if any(source.session.id in sessions for source in family):
            harvest = replayer.harvest(family, tally)
            sender.add("sessions", harvest.sessions)
            sender.add("findings", harvest.findings)
    sender.finish()
