"""A failure paired with its fix, and the evidence for it."""
