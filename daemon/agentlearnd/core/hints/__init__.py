"""What is said when a failure returns."""
