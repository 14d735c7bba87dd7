"""The arguments that a program was given, and the ways in which a row picks paths or names from them."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from agentlearnd.core.text.scanning import regex


@dataclass(frozen=True, slots=True)
class Operand:
    word: str
    follows_option: bool  # so it may be the value of an option that no row lists


@dataclass(frozen=True, slots=True)
class Given:
    operands: tuple[Operand, ...]
    options: tuple[tuple[str, str], ...]  # each with its value, or ""

    def has(self, pattern: str) -> bool:
        """Whether the pattern matches an option, alone or as `option=value`."""
        spellings = (text for name, value in self.options for text in (name, f"{name}={value}"))
        return any(map(regex(pattern).fullmatch, spellings))

    def after(self, subcommand: str) -> "Given | None":
        """Returns what follows the subcommand, or None if another was given.

        A subcommand is one pattern for each word. `...` skips any words, and `$` allows no more.
        """
        rest = list(self.operands)
        skips_any = False
        for pattern in subcommand.split():
            if pattern == "...":
                skips_any = True
                continue
            if pattern == "$":
                return None if rest else Given((), self.options)
            while rest and not regex(pattern).fullmatch(rest[0].word):
                if not skips_any and not rest[0].follows_option:
                    return None
                del rest[0]
            if not rest:
                return None
            del rest[0]
            skips_any = False
        return Given(tuple(rest), self.options)


def sort_words(words: Sequence[str], valued: Collection[str]) -> Given:
    """`valued` are the options that take a value."""
    found: list[Operand] = []
    options: list[tuple[str, str]] = []
    remaining = iter(words)
    follows_option = False
    for word in remaining:
        if word == "--":
            # What follows is operands, or the options of a task that they are passed on to.
            passed_on = list(remaining)
            options += [(later, "") for later in (word, *passed_on) if later.startswith("--")]
            found += [Operand(later, False) for later in passed_on]
        elif not word.startswith("-") or word == "-":
            found.append(Operand(word, follows_option))
            follows_option = False
        else:
            *flags, (name, value) = _spelled_out(word, valued)
            if name in valued and not value:
                value = next(remaining, "")
            options += [*flags, (name, value)]
            follows_option = not value
    return Given(tuple(found), tuple(options))


def _spelled_out(word: str, valued: Collection[str]) -> list[tuple[str, str]]:
    """A word with one dash may be one option or a cluster of letters, so it is read as both."""
    name, _, value = word.partition("=")
    if word.startswith("--") or name in valued or len(word) == 2:
        return [(name, value)]
    letters: list[tuple[str, str]] = []
    for index, letter in enumerate(word[1:], 2):
        if f"-{letter}" in valued:
            return [(name, value), *letters, (f"-{letter}", word[index:])]
        if not letter.isalnum():
            break
        letters.append((f"-{letter}", ""))
    return [*letters, (name, value)]


Pick = Callable[[Given], Sequence[str]]


def nothing(_given: Given) -> list[str]:
    return []


def operands(given: Given) -> list[str]:
    return [operand.word for operand in given.operands]


def first(given: Given) -> list[str]:
    return operands(given)[:1]


def last(given: Given) -> list[str]:
    return operands(given)[-1:]


def second(given: Given) -> list[str]:
    return operands(given)[1:2]


def all_but_first(given: Given) -> list[str]:
    return operands(given)[1:]


def package_names(given: Given) -> list[str]:
    """The operands that name a package and not a folder or file, without their versions."""
    named = [word for word in operands(given) if not re.match(r"[./~]|.*(://|\.(whl|tgz|tar\.gz|deb|rpm)$)", word)]
    return [re.split(r"(?<=\w)[=<>~!@\[:]", word)[0] for word in named]


def sources(given: Given) -> list[str]:
    """What `cp`, `mv` and their like read."""
    return operands(given) if _target_folder(given) else operands(given)[:-1]


def destinations(given: Given) -> list[str]:
    """What `cp`, `mv` and their like write. A last operand that may be a file or a folder is returned as it is."""
    copied, target = sources(given), _target_folder(given) or last(given)
    if not copied:
        return []
    is_folder = _target_folder(given) or len(copied) > 1 or posixpath.basename(target[0]) in ("", ".", "..", "~")
    if not is_folder:
        return list(target)
    return [posixpath.normpath(posixpath.join(target[0], posixpath.basename(path.rstrip("/")))) for path in copied]


def url_names(given: Given) -> list[str]:
    """The names under which downloads are saved."""
    return [posixpath.basename(word.partition("?")[0]) for word in operands(given) if "://" in word]


def path(*paths: str) -> Pick:
    return lambda _given: paths


def value_of(*names: str) -> Pick:
    return lambda given: [value for name, value in given.options if name in names and value]


def either(preferred: Pick, default: Pick) -> Pick:
    return lambda given: preferred(given) or default(given)


def _target_folder(given: Given) -> Sequence[str]:
    return value_of("-t", "--target-directory")(given)
