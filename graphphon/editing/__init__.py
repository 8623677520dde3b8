"""What changes the graph: imports, annotations, corrections and subsets."""
