"""Each model that is derived from a set of tokens: fitted, saved and opened."""
