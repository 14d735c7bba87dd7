"""Showing, confirming, editing and running steps, wherever they come from. Give these the result of `vetted`."""
