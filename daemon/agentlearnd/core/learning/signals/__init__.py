"""What speaks for and against a change being the fix, and how much.

A change's score is `BASE` and the weights of its signals: the log of the odds that it is part of the fix.
`python -m tests.episodes.fit` fits the weights by logistic regression and writes them here.
"""

from collections.abc import Callable
from dataclasses import dataclass

from agentlearnd.core.learning.candidates import Candidate
from agentlearnd.core.learning.clues import Clues
from agentlearnd.core.learning.signals import circumstances, kinds, ties


@dataclass(frozen=True, slots=True)
class Signal:
    holds: Callable[[Candidate, Clues], bool]
    weight: float
    reason: str


BASE = -1.2

SIGNALS = (
    Signal(ties.was_hinted, 3.0, "it is the fix that was hinted"),
    Signal(ties.names_subject, 0.5, "it names what the error is about"),
    Signal(ties.resembles_subject, 0.1, "it has a word of that name"),
    Signal(ties.is_spelled_out, 1.7, "the output spells it out"),
    Signal(ties.name_is_printed, 2.0, "the output names it"),
    Signal(ties.makes_named_file, 1.0, "it makes, removes or opens up a file that the error names"),
    Signal(ties.edits_named_file, 2.8, "it edits a file that the failure names"),
    Signal(ties.takes_named_file, 0.1, "it works on a file that the failure names"),
    Signal(ties.shares_error_word, 1.6, "it shares a word with the error"),
    Signal(ties.shares_output_word, 0.6, "it shares a word with the rest of the output"),
    Signal(ties.shares_line_word, 0.3, "it shares a word with the failing line"),
    Signal(ties.file_name_is_echoed, 0.9, "its file's name comes up in the failure"),
    Signal(ties.is_used_by_the_code, 1.4, "the failing code refers to it"),
    Signal(ties.shares_code_word, 1.0, "it shares a word with the failing code"),
    Signal(ties.result_holds_error_word, 1.5, "what it wrote or printed has a word of the error"),
    Signal(ties.is_same_tool, 0.7, "it belongs to the tool that failed"),
    Signal(ties.is_same_language, 0.4, "it belongs to the same language"),
    Signal(ties.configures_the_tool, 0.6, "it configures that tool or language"),
    Signal(ties.points_into_the_project, 0.7, "it unsets a variable, or points one into the project"),
    Signal(ties.is_other_language, -2.2, "it belongs to another language"),
    Signal(ties.is_for_another_thing, -1.2, "it deals with another thing than the error names"),
    Signal(kinds.installs_what_may_be_missing, 0.4, "it installs, and software was missing"),
    Signal(kinds.installs_what_is_declared, 0.1, "it installs what the project declares"),
    Signal(kinds.extends_a_search_path, 0.1, "it sets a search path, and something was not found"),
    Signal(kinds.sets_up_the_shell, 1.1, "it sets up the shell"),
    Signal(kinds.reaches_a_server, 1.8, "it starts or points at a server, and one did not answer"),
    Signal(kinds.frees_what_is_taken, 2.7, "it frees something, and something was in use"),
    Signal(kinds.grants_what_is_denied, 0.7, "it changes permissions, and something was denied"),
    Signal(kinds.mends_the_repository, 1.1, "it works on the repository, where the fault was"),
    Signal(kinds.formats_for_style, 0.9, "it formats, and the complaint was about style"),
    Signal(kinds.clears_old_products, 2.2, "it clears old products, and a build failed"),
    Signal(kinds.edits_code_at_fault, 0.9, "it edits code, where the fault was"),
    Signal(kinds.builds_the_schema, 0.8, "it builds a schema, and a table was missing"),
    Signal(kinds.runs_a_task_for_what_is_missing, 0.1, "a task may make what was missing"),
    Signal(kinds.sets_up_what_is_missing, 0.1, "it generates or sets up, and something was missing or stale"),
    Signal(kinds.is_a_task_of_the_project, 1.2, "it is a script or task of the project"),
    Signal(kinds.steers_tools, 2.0, "it sets a variable that many tools read"),
    Signal(kinds.edits_a_setting, 0.1, "it edits a setting"),
    Signal(kinds.edits_code, -1.6, "edits to code are mostly other work"),
    Signal(kinds.only_shows_more, -2.0, "it only turns on more output"),
    Signal(kinds.changes_only_comments, -1.6, "it changes only comments"),
    Signal(kinds.only_formats, -2.0, "it only formats"),
    Signal(kinds.cleans, -2.2, "cleaning is a reflex after any error"),
    Signal(kinds.installs_by_name, -1.3, "packages are installed for many reasons"),
    Signal(kinds.starts_a_service, -0.6, "servers are started for many reasons"),
    Signal(kinds.is_other_repository_work, -0.7, "it is routine work on the repository"),
    Signal(kinds.makes_a_spare_copy, -1.0, "it makes a spare copy"),
    Signal(circumstances.is_the_only_change, 1.3, "nothing else was changed"),
    Signal(circumstances.is_tied_by_nothing, -1.8, "nothing ties it to the failure"),
    Signal(circumstances.was_tried_in_vain, -4.2, "the same failure came after it"),
    Signal(circumstances.is_from_another_terminal, -0.1, "it was done in another terminal"),
    Signal(circumstances.may_have_changed_nothing, -0.8, "it was not seen to change anything"),
    Signal(circumstances.only_looks_into_it, -1.0, "it seems only to look into the failure"),
    Signal(circumstances.printed_only_data, -0.6, "it printed data, and no word of work done"),
    Signal(circumstances.had_nothing_to_do, -0.7, "it said that there was nothing to do"),
    Signal(circumstances.may_be_a_product, -1.5, "the passing run may have written it"),
    Signal(circumstances.came_with_a_changed_line, -3.9, "the command line was changed too"),
    Signal(circumstances.may_be_luck, -0.1, "such a failure often passes by itself"),
    Signal(circumstances.is_beside_an_edit_of_the_code, -1.9, "the code at fault was edited too"),
    Signal(circumstances.is_outshone, -2.4, "another change is tied to the error directly"),
)


def signals_of(change: Candidate, clues: Clues) -> list[Signal]:
    return [signal for signal in SIGNALS if signal.holds(change, clues)]
