"""What labels mean: pauses, words, and the stress, tone and features of phones."""
