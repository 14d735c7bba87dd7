"""Picks the transcripts to read: those that changed since they were mined, and the rest of their families."""

import os
from dataclasses import dataclass, field

from agentlearnd.core.project import digest
from agentlearnd.harnesses.reading import Source, Tally
from agentlearnd.harnesses.transcripts import agent_folders, families, family_of, find_files, sources_in

Stamp = tuple[str, str, str]  # a key, the state that it was mined in, and its family
_NO_FAMILY = "-"
_LEFT_OPEN = "+"  # ends the stamp of a transcript whose failures were not closed, as it may have gone on


@dataclass(slots=True)
class Plan:
    unchanged: int = 0  # transcripts that need no reading
    families: list[tuple[list[Source], list[Stamp]]] = field(default_factory=list)
    # Files that hold no transcript, and databases, which count as mined once all their sessions are.
    other_stamps: dict[str, Stamp] = field(default_factory=dict)
    own_folders: tuple[str, ...] = ("/",)  # each with a slash at its end

    def are_own(self, sources: list[Source]) -> bool:
        """Whether this user's own agents wrote them."""
        return all(source.path.startswith(self.own_folders) for source in sources)


def plan(path: str | None, mined: str, tally: Tally, following: bool) -> Plan:
    """`mined` is what `store.sessions.stamps` gives."""
    known = {key: (stamp, family) for key, stamp, family in map(str.split, mined.splitlines())}
    files, named = find_files(path, tally), path is not None and not os.path.isdir(path)
    mark = _LEFT_OPEN if following else ""

    def is_mined(key: str, stamp: str) -> bool:
        return key in known and known[key][0] in (stamp, stamp + mark)

    keys = {file: digest(file) for file in files}
    found = {file: sources_in(file, tally, named=named) for file in files if not is_mined(keys[file], files[file])}
    result = Plan()
    if path is not None:
        result.own_folders = tuple(f"{os.path.realpath(folder)}/" for folder in agent_folders())
    for file, sources in found.items():
        if not (sources and not sources[0].version) and not tally.unreadable.get(file) and (sources or not named):
            result.other_stamps[file] = (keys[file], files[file] + mark, digest(file) if sources else _NO_FAMILY)

    def stamp_of(source: Source) -> Stamp:
        key = digest(source.path, source.session.id) if source.version else keys[source.path]
        return key, source.version or files[source.path], digest(family_of(source))

    changed = {stamp[2] for sources in found.values() for stamp in map(stamp_of, sources) if not is_mined(*stamp[:2])}
    for file in files.keys() - found.keys():
        if (family := known[keys[file]][1]) in changed:
            found[file] = sources_in(file, tally)
        else:
            result.unchanged += family != _NO_FAMILY
    for sources in families(source for file in files for source in found.get(file, ())).values():
        stamps = [(key, stamp + mark, family) for key, stamp, family in map(stamp_of, sources)]
        if stamps[0][2] in changed:
            result.families.append((sources, stamps))
        else:
            result.unchanged += len(sources)
    return result
