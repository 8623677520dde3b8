"""Keeping a store true: nothing derived outlives what it was derived from, unannounced."""
