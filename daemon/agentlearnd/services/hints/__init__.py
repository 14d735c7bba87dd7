"""Recalls the fix for a failure, and records what came of it."""
