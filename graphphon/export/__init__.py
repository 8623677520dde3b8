"""Tables and graphs to files and to other libraries' objects."""
