"""A folder of immutable Parquet files, and the manifest that says which of them are the graph."""
