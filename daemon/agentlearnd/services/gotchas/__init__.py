"""Showing gotchas, and changing them by hand."""
