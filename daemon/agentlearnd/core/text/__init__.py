"""Captured text: making it plain, scanning it and quoting it."""
