"""The link of an edit."""

import posixpath
import re

from agentlearnd.core import filekinds
from agentlearnd.core.commands import ecosystems
from agentlearnd.core.fixes.patches import changed_lines
from agentlearnd.core.fixes.steps import PatchStep
from agentlearnd.core.learning.links.clues import Clues, Link
from agentlearnd.core.learning.words import share, telling_words

# A blank line, or a comment that is no directive.
_REMARK = re.compile(
    r'\s*((#|///?|--|;+|%|/\*\*?|<!--) (?!.*(noqa|type:|disable|ignore|coding|frozen_|\+build|shellcheck)).*|""".*""")?'
)
# Editors and hosting services read these, and of local tools only linters do.
_FOR_OTHER_READERS = re.compile(r"(^|/)(\.editorconfig|\.mailmap|CODEOWNERS|\.gitlab-ci\.yml|\.github/|\.circleci/)")


def link_of_patch(step: PatchStep, text: str, clues: Clues) -> Link:
    """`text` is the file, or as much of it as is known."""
    path = step.path
    named, is_lint = clues.names_file(path), clues.cause.category == "convention"
    if filekinds.is_prose(path):
        is_printed = clues.is_subject(path) or any(
            name.endswith(posixpath.basename(path)) for name in clues.cause.paths
        )
        return Link.NONE if not named else Link.RELATED if is_printed else Link.FITTING
    removed, added = changed_lines(step.hunks)
    if step.change == "edit" and (removed or added) and all(map(_REMARK.fullmatch, (*removed, *added))):
        return Link.NONE if not named else Link.RELATED if is_lint else clues.by_default
    if not named and (clues.is_foreign(ecosystems.of_file(path)) or (_FOR_OTHER_READERS.search(path) and not is_lint)):
        return Link.NONE
    changed = telling_words(*removed, *added, "" if step.hunks else step.summary)
    if share(changed, clues.subject) or (step.change != "edit" and clues.is_subject(path)):
        return Link.NAMED
    stem = posixpath.basename(path).lstrip(".").partition(".")[0]
    if named or share(telling_words(stem), clues.context):
        return Link.RELATED
    if filekinds.is_settings(path):
        is_the_tools = (
            clues.is_own(ecosystems.of_file(path)) or clues.goal.call.tool in posixpath.basename(path).lower()
        )
        if is_the_tools or share(changed, clues.context) or clues.in_sources(posixpath.basename(path)):
            return Link.RELATED
        return Link.FITTING if step.change == "edit" and not clues.is_transient else Link.POSSIBLE
    if clues.is_transient:
        return Link.NONE
    if share(telling_words(*(hunk.after for hunk in step.hunks)), clues.context) or clues.in_sources(stem):
        return Link.RELATED
    if share(telling_words(text), clues.context):
        return Link.FITTING
    # Where the error names files, one that shares no word with it is someone's other work.
    is_elsewhere = (clues.cause.paths and clues.sources) or (step.change == "create" and not clues.lacks_something)
    return Link.NONE if is_elsewhere or clues.is_unreachable else Link.POSSIBLE
