"""A project's set-up lessons as one ordered list of steps for a fresh clone.

`lessons` picks them, `groundwork` adds what no failure asked for, `merging` and `ordering` make the list, and `states`
says what is done.
"""
