"""The steps of a fix: what they are, how they read, and which may be run."""
