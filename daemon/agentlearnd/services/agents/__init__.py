"""Coding agents as their hooks show them. `dispatch` takes each hook through the other modules."""
