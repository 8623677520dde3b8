"""Tables to tables: the structure that follows from aligned words and phones."""
