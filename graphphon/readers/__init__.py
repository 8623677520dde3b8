"""Files to tables. Nothing here knows of the store."""
