"""Help for a failure that was never seen in quite this form.

A guesser yields offers for an occasion. Its gotcha has an id and evidence of its own, and is stored when it is first
shown, if not before.
"""

from collections.abc import Callable, Iterable

from agentlearnd.core.guesses import borrowing, conventions, patterns, pointers, replacements
from agentlearnd.core.hints.occasion import Known, Occasion, Offer

Guesser = Callable[[Occasion, Known], Iterable[Offer]]

# The surest first. The first one that has anything to say is heard.
GUESSERS: tuple[Guesser, ...] = (
    replacements.of_a_strayed_path,
    replacements.of_an_unquoted_pattern,
    pointers.to_environment,
    replacements.of_a_rejected_word,
    replacements.of_a_local_program,
    pointers.to_sourced_file,
    pointers.to_declared_install,
    pointers.to_unseen_failure,
    pointers.to_fixer,
    patterns.guess,
    conventions.guess,
    borrowing.proven_in_two_projects,
    borrowing.about_the_machine,
)
