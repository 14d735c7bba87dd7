"""What agents' transcripts show: statistics, loops and waste."""
