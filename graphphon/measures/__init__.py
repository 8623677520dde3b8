"""Measuring audio. A measure is one class; `run` gives each the same reuse and reporting."""
