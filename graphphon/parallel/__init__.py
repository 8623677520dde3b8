"""Running work on every core, and showing how far it has come."""
