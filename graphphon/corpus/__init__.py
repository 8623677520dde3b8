"""`Corpus` and `Selection`, and the measures and models that are derived from them by query."""
