"""Takes each report through the learner, and stores what it closes."""
