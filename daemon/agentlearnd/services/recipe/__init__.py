"""The recipe for a fresh clone, and what must be noted while people work so that it is whole."""
