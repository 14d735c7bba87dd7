"""Learns from transcripts. Parsing would stall the daemon, so all of this runs in another process."""
