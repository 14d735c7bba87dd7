"""Finds the project of a directory. It reads git's files itself: it runs for every report, and may not fork."""

import os
import re

from agentlearnd.core.project import Project, digest, normalise_remote
from agentlearnd.workspace.files import read_text
from agentlearnd.workspace.remotes import real_url

MANIFESTS = (
    "Makefile package.json pyproject.toml setup.py requirements.txt deno.json Cargo.toml go.mod pom.xml build.gradle "
    "build.gradle.kts build.sbt Gemfile composer.json mix.exs CMakeLists.txt meson.build"
).split()
MAX_CONFIG_BYTES = 4 << 20  # Each branch that was ever pushed leaves a section.
_REMOTE = re.compile(r'^[ \t]*\[remote "([^"\n]*)"\][^\[]*?^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)', re.M | re.I)


def identify(directory: str) -> Project:
    """Works for a directory that no longer exists, too."""
    return identify_real(os.path.realpath(directory))


def identify_real(directory: str) -> Project:
    """For a directory whose symlinks are resolved already."""
    folders = [directory]
    while True:
        if common := _git_common_dir(folders[-1]):
            return _git_project(folders[-1], common)
        if folders[-1] == "/":
            break
        folders.append(folders[-1].rpartition("/")[0] or "/")
    root = next((folder for folder in folders if _has_manifest(folder) and not is_too_wide(folder)), directory)
    return Project(id=digest(root), name=os.path.basename(root) or "/", root=root)


def is_too_wide(real_folder: str) -> bool:
    """A stray manifest in one of these would make one project of everything below it. Each may be a symlink."""
    return real_folder in map(os.path.realpath, (os.path.expanduser("~"), "/", "/tmp"))


def _has_manifest(folder: str) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK) for name in MANIFESTS)


def _git_common_dir(folder: str) -> str | None:
    git_dir = f"{folder.rstrip('/')}/.git"
    if not os.access(git_dir, os.F_OK):
        return None
    if os.access(f"{git_dir}/HEAD", os.F_OK):
        return git_dir
    pointer = read_text(git_dir) or ""
    if not pointer.startswith("gitdir:"):
        return None
    git_dir = os.path.join(folder, pointer.removeprefix("gitdir:").strip())
    return os.path.realpath(os.path.join(git_dir, (read_text(f"{git_dir}/commondir") or "").strip()))


def _git_project(root: str, common: str) -> Project:
    # Named after the main checkout, so that `git init` does not change a folder's id.
    home = common.removesuffix("/.git")
    remotes = dict(reversed(_REMOTE.findall(read_text(f"{common}/config", MAX_CONFIG_BYTES) or "")))
    if not remotes:
        return Project(id=digest(home), name=os.path.basename(home), root=root, is_git=True)
    url = remotes.get("origin", remotes[min(remotes)]).strip()
    remote, as_spelled = normalise_remote(real_url(url), home), normalise_remote(url, home)
    former = tuple(digest(place) for place in (home, as_spelled) if place != remote)
    return Project(id=digest(remote), name=os.path.basename(remote), root=root, is_git=True, former_ids=former)
