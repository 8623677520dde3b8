"""From paths to SQL, and from SQL to Arrow tables."""
