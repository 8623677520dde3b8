"""The public objects. They document and delegate."""
