"""Mining, digesting and analysing agents' transcripts."""
