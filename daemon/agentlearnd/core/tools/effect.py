"""What a command does to the world."""

from enum import StrEnum


class Effect(StrEnum):
    LOOK = "look"  # neither a fault nor a fix
    QUERY = "query"  # can fail in earnest, and changes nothing: `docker ps`, `curl`
    CHECK = "check"  # a query that tests or lints whatever it is pointed at
    SHELL = "shell"  # changes the shell itself: `cd`, `export`, `source`
    EDIT = "edit"  # a means of editing files; the edit is the change
    LEAVE = "leave"  # swaps the code for other code: switch, stash, reset, pull
    FILES = "files"  # `mkdir`, `chmod`, `cp`
    CLEAN = "clean"
    INSTALL = "install"
    SETUP = "setup"  # generates, migrates, starts, configures
    UNKNOWN = "unknown"
