"""Signal processing on arrays. Nothing here knows of the store."""
