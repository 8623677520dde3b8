"""From audio and transcripts to word and phone grids, by an aligner that others wrote."""
